"""Simulated subjects who use a real server, through its pages and sockets."""
