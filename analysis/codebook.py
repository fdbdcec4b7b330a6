"""The released address of `design.codebook`."""

from design.codebook import *  # noqa: F403
