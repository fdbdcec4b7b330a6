import time


def eventually(holds, seconds=60):
    """Waits for a condition, and returns its value."""
    deadline = time.monotonic() + seconds
    while not (value := holds()):
        assert time.monotonic() < deadline, "It never came to pass."
        time.sleep(0.05)
    return value
