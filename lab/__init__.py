"""What the apps share: the lobby, the live match, its clock and store, and page assets."""
