"""The bidding games."""
