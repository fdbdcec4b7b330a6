"""Stopping a command at one of its writes, as a kill would."""

import os
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

from lab.record.store import Store

_WRITES = ((os, "replace"), (os, "fsync"), (Store, "append"), (Store, "keep_ledger_copy"))


class Stopped(BaseException):
    """No handler of the product's catches it."""


class Fuse:
    def __init__(self, writes):
        self.left, self.blown = writes, False

    def write(self):
        self.left -= 1
        if self.left < 0:
            self.blown = True
            raise Stopped


@contextmanager
def stopped_after(writes):
    """Lets that many renames, flushes and commits through, and ends the block at the next."""
    fuse = Fuse(writes)

    def counted(function):
        def write(*arguments):
            fuse.write()
            return function(*arguments)

        return write

    with ExitStack() as patches:
        for owner, name in _WRITES:
            patches.enter_context(patch.object(owner, name, counted(getattr(owner, name))))
        try:
            yield fuse
        except Stopped:
            return
