"""The append-only record of a study, and the state that replaying it gives."""
