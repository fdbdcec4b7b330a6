"""From decision logs to estimates and reports."""
