"""A study's generated passwords and keys."""

import json
import os
import secrets
from pathlib import Path
from typing import NamedTuple

from lab.files import write_whole
from solver.errors import InputError

SECRETS_FILE = "secrets.json"
ADMIN_USERNAME = "admin"


class Secrets(NamedTuple):
    admin_password: str
    rest_key: str
    secret_key: str


def study_secrets(folder: Path) -> Secrets:
    """Made on first use. oTree's own environment variables take precedence unless empty."""
    path = folder / SECRETS_FILE
    if not path.exists():
        made = Secrets(secrets.token_urlsafe(12), secrets.token_hex(24), secrets.token_hex(32))
        write_whole(path, json.dumps(made._asdict(), indent=2) + "\n", mode=0o600)
    try:
        stored = Secrets(**json.loads(path.read_text(encoding="utf-8-sig")))
    except (TypeError, ValueError):
        stored = None
    if stored is None or not all(value and isinstance(value, str) for value in stored):
        raise InputError(f"{path} is damaged or has an empty entry. Delete it to get new secrets.")
    return stored._replace(
        admin_password=os.environ.get("OTREE_ADMIN_PASSWORD") or stored.admin_password,
        rest_key=os.environ.get("OTREE_REST_KEY") or stored.rest_key,
    )
