"""The bidding games' log, and what it shows of bids and moves."""
