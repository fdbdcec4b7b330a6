"""What the server takes from one subject, and how large a session can be."""

LONGEST_MESSAGE = 1024
MESSAGES_A_SECOND = 30
LONGEST_BURST = 2 * MESSAGES_A_SECOND
MOST_TABS = 4
LARGEST_REQUEST = 1_000_000
MOST_PLACES = 5000
MOST_FIELDS = 5000
APP_FAULT = "jrg-app-fault"
"""The header of a reply that says that a study's own app has failed."""
