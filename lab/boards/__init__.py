"""Board views that more than one app shares."""
