"""The running sessions: admission, lobby, match and clock. Knows nothing of the transport."""
