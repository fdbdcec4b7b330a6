"""oTree's entry point. The session configs are those of design/presets.toml and ./study.toml."""

from lab.otree_settings import *  # noqa: F403
from lab.otree_settings import SESSION_CONFIGS as SESSION_CONFIGS
