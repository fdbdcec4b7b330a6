"""Putting a study on a rented server: one parcel goes there by ssh, and `host.sh` installs it."""
