"""Running oTree's production server on a study, in this process."""

import asyncio
import errno
import gc
import logging
import mimetypes
import os
import socket
import sqlite3
import sys
from collections.abc import Callable
from contextlib import closing
from importlib import import_module
from pathlib import Path
from typing import Any

import psutil
import uvicorn

from design import Design
from design.configs import own_names
from lab.record.store import Store, postgres_url
from lab.study.app_settings import apps_to_load
from lab.study.connections import SocketProtocol, allow_many_sockets, new_event_loop
from lab.study.folder import OTREE_FILE, lock_study, make_study
from lab.study.rooms import otree_rooms
from lab.study.session_configs import study_designs
from lab.texts import check_texts
from solver.errors import InputError

_ENOUGH_OPEN_FILES = 6000
_COLLECTION_THRESHOLDS = (50_000, 2, 100)
"""With 2,000 subjects, a search for unused memory takes up to a third of a second. These make
such searches rare."""


def serve(study: Path, host: str, port: int, announce: Callable[[int], None]) -> None:
    """Serves until Ctrl-C. `announce` gets the port once everything has been checked."""
    study = study.resolve()
    make_study(study)
    with lock_study(study), closing(listen(host, port)) as listener:
        apps = _check(study)
        _start_otree(study, apps)
        from lab.web.runtime import hall

        with closing(hall()):
            run("otree.asgi:app", listener, lambda: announce(listener.getsockname()[1]))
    if hall().computers.solving:
        # Python would wait for the solver's thread. All is stored, and its cache writes are atomic.
        sys.stdout.flush()
        os._exit(0)


def network_addresses() -> list[str]:
    """This computer's addresses on its local networks."""
    return [
        address.address
        for addresses in psutil.net_if_addrs().values()
        for address in addresses
        if address.family == socket.AF_INET and not address.address.startswith("127.")
    ]


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(f"Port {port} is in use. Choose another with --port.") from None
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}") from None
    # Connections inherit this. Without it, small messages can wait 40 ms for one another.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def check_settings(study: Path) -> list[Design]:
    """Finds a bad setting or text. Returns the designs that the study can run."""
    designs = study_designs(study)
    for name, problem in designs.left_out.items():
        print(f"The session config {name!r} is left out. {problem}", file=sys.stderr)
    for name, (_, design) in designs.usable.items():
        for sentence in design.idle_settings(own_names(name, study)):
            print(f"In the session config {name!r}: {sentence}", file=sys.stderr)
    otree_rooms(study)
    check_texts(usable := [design for _, design in designs.usable.values()], study)
    return usable


def _check(study: Path) -> list[str]:
    """Finds a bad setting, text or database before oTree starts. Returns the apps in use."""
    designs = check_settings(study)
    _check_otree_file(study / OTREE_FILE)
    with closing(Store.of_study(study, writer=True)) as store:
        stored = [
            event.data["design"].get("app_sequence", ()) for event in store.of_kind("created")
        ]
    configured = [design.app_sequence for design in designs]
    in_use = [app for apps in (*configured, *stored) for app in apps]
    loaded = apps_to_load(study, in_use)
    for app in sorted(set(in_use) - set(loaded)):
        print(f"The app {app} has gone, so its sessions' pages cannot open.", file=sys.stderr)
    return loaded


def _check_otree_file(path: Path) -> None:
    if path.exists() and not postgres_url():
        try:
            with closing(sqlite3.connect(path)) as connection:
                (verdict,) = connection.execute("PRAGMA quick_check(1)").fetchone()
        except sqlite3.Error as error:
            verdict = str(error)
        if verdict != "ok":
            raise InputError(f"{path} is damaged ({verdict}). Put a backup back with jrg restore.")


def _start_otree(study: Path, apps: list[str]) -> None:
    os.chdir(study)
    os.environ["OTREE_PRODUCTION"] = "1"
    for name in ("OTREE_IN_MEMORY", "OTREE_EPHEMERAL", "OTREE_SKIP_CSRF"):
        os.environ.pop(name, None)
    if not os.environ.get("DATABASE_URL"):
        os.environ.pop("DATABASE_URL", None)
    # oTree would put the folder first, where a researcher's analysis.py would hide a package.
    sys.path.append(str(Path.cwd()))
    sys.modules["settings"] = import_module("lab.otree_settings")
    from lab.web.otree_startup import set_up

    set_up(apps)


def run(app: Any, listener: socket.socket, announce: Callable[[], None]) -> None:
    """Serves an ASGI app, or the one that a text such as "otree.asgi:app" names, until Ctrl-C."""
    if (limit := allow_many_sockets()) and limit < _ENOUGH_OPEN_FILES:
        print(
            f"This system allows {limit} open files, enough for about {limit // 3} subjects at "
            "once. For more, raise the hard limit (ulimit -Hn).",
            file=sys.stderr,
        )
    _fix_media_types()
    logging.getLogger().setLevel(logging.WARNING)
    # A browser that is gone before its socket has closed is no fault of the server's.
    logging.getLogger("websockets.server").addFilter(
        lambda record: record.msg != "closing handshake failed"
    )
    # No access log: it would hold addresses and platform ids.
    config = uvicorn.Config(
        app, log_config=None, log_level="warning", access_log=False, ws=SocketProtocol
    )
    config.load()
    # Collections stall every table, and would otherwise go over all that is loaded by now.
    gc.freeze()
    gc.set_threshold(*_COLLECTION_THRESHOLDS)
    announce()
    asyncio.set_event_loop(loop := new_event_loop())
    loop.run_until_complete(uvicorn.Server(config).serve(sockets=[listener]))


def _fix_media_types() -> None:
    """Windows' registry may call a script plain text, and browsers then refuse to run it."""
    built_in = mimetypes.MimeTypes().types_map[True]
    scripts = dict.fromkeys((".js", ".mjs"), "text/javascript")
    for suffix, media_type in (built_in | scripts).items():
        mimetypes.add_type(media_type, suffix)
