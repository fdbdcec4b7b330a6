"""`jrg play`: the games for fun, on the lab's live match, with no login and nothing kept."""
