"""One thin module for each command: a function `command`, or a Typer group `app`."""
