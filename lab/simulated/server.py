"""A private `jrg serve` on loopback, for pilots, benchmarks and tests."""

import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

import psutil
import requests

from lab.record.session import Session
from lab.record.store import Event, Store
from lab.study.connections import allow_many_sockets
from lab.study.secrets import ADMIN_USERNAME, study_secrets
from solver.errors import InputError, JrgError

_START_SECONDS = 180
# The caller's own database and oTree settings must never reach a private server.
_PRIVATE = ("DATABASE_URL", "OTREE_", "JRG_SIMULATION_SEED", "JRG_APP_BOTS")


class CreatedSession(NamedTuple):
    code: str
    start_urls: list[str]


def client() -> requests.Session:
    http = requests.Session()
    # A proxy from the environment has no route to this machine's loopback.
    http.trust_env = False
    return http


class PrivateServer:
    def __init__(
        self,
        study: Path,
        environment: Mapping[str, str] | None = None,
        command: Sequence[str] | None = None,
    ) -> None:
        """`command` replaces `jrg serve`. It runs in the study's folder, and "{port}" is filled."""
        # The simulated subjects' ends of the sockets are in this process.
        allow_many_sockets()
        self.study = study
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(_PRIVATE)}
        self.environment = inherited | {"PYTHONIOENCODING": "utf-8"} | dict(environment or {})
        with closing(socket.create_server(("127.0.0.1", 0))) as probe:
            self.port: int = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        serve = [sys.executable, "-P", "-m", "jrg", "serve", "--study", ".", "--port", "{port}"]
        self._command = [part.replace("{port}", str(self.port)) for part in command or serve]
        self.log = study / "server.log"
        self.process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        self.study.mkdir(parents=True, exist_ok=True)
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self._command, cwd=self.study, env=self.environment, stdout=log, stderr=log
            )
        deadline = time.monotonic() + _START_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                client().get(f"{self.url}/static/robots.txt", timeout=_START_SECONDS)
            except requests.ConnectionError:
                time.sleep(0.05)
            else:
                return
        raise JrgError(f"The server did not start:\n{self.log.read_text('utf-8', 'replace')}")

    def stop(self) -> None:
        if self.process:
            self.process.terminate()
            try:
                self.process.wait(10)
            except subprocess.TimeoutExpired:
                self.kill()

    def kill(self, with_children: bool = False) -> None:
        """oTree's own commands leave workers behind, unless `with_children`."""
        if self.process and self.process.poll() is None:
            for child in psutil.Process(self.process.pid).children(True) if with_children else ():
                with suppress(psutil.NoSuchProcess):
                    child.kill()
            self.process.kill()
            self.process.wait()

    def last_error(self) -> str:
        """The last line of the latest traceback in the server's log, if there is one."""
        log = self.log.read_text("utf-8", "replace")
        errors = re.findall(r"^[\w.]*(?:Error|Exception)\b.*", log, re.MULTILINE)
        return f"The server said: {errors[-1]}" if errors else ""

    def rest(self, method: str, path: str, **payload: Any) -> requests.Response:
        key = {"otree-rest-key": study_secrets(self.study).rest_key}
        return client().request(method, self.url + path, json=payload, headers=key, timeout=600)

    def admin(self) -> requests.Session:
        """A client that is logged in to the admin site."""
        http = client()
        token = re.findall(r'name="csrftoken" value="(\d+)"', http.get(f"{self.url}/login").text)
        password = study_secrets(self.study).admin_password
        form = {"username": ADMIN_USERNAME, "password": password, "csrftoken": token[0]}
        http.post(f"{self.url}/login", form).raise_for_status()
        return http

    def create_session(
        self, config: str, participants: int, room: str | None = None, **changes: Any
    ) -> CreatedSession:
        created = self.rest(
            "POST",
            "/api/sessions",
            session_config_name=config,
            num_participants=participants,
            modified_session_config_fields=changes,
            room_name=room,
        )
        if not created.ok:
            raise InputError(created.text)
        code = created.json()["code"]
        people = self.rest("POST", f"/api/get_session/{code}").json()["participants"]
        urls = [f"{self.url}/InitializeParticipant/{person['code']}" for person in people]
        return CreatedSession(code, urls)

    def events(self, session: str) -> list[Event]:
        with closing(self.store()) as store:
            return store.events(session)

    def recorded(self, session: str) -> Session:
        return Session.replay(self.events(session), self.study)

    def store(self) -> Store:
        return Store.at(self.study, self.environment.get("DATABASE_URL"))
