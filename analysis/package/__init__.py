"""Replication packages: anonymous data, the exact code, and one command to rebuild results."""
