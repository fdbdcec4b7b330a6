"""Starts oTree in a folder that holds no apps. With otree_internals, all that is past its API."""

import otree.common
import otree.main


def set_up() -> None:
    # oTree would tell an app's style by reading ./APP/__init__.py, and so need copies of the apps.
    otree.common.is_noself = lambda app: True
    otree.main.setup()
