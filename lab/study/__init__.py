"""A study's folder, and what is done to it from outside the server."""
