"""A module that lies beside the apps, as shared code does in an oTree project."""

BOX = 7.5
