"""The researcher's side of a deploy: send the parcel, follow the server, and check the result."""

import ipaddress
import json
import re
import secrets
import shutil
import socket
import ssl
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.error import HTTPError, URLError
from urllib.request import urlopen

from websockets.exceptions import WebSocketException

from design.configs import STUDY_FILE
from lab.deploy import parcel, status
from lab.record import whereabouts
from lab.record.store import postgres_url
from lab.record.whereabouts import DEPLOYED_FILE, Whereabouts
from lab.study.folder import lock_study, make_study
from lab.study.payments.copies import check_up_to_date
from lab.study.payments.ledger import ledger_file
from lab.study.secrets import Secrets, study_secrets
from lab.study.server import check_settings
from solver.errors import InputError

Say = Callable[[str], None]

_TARGET = re.compile(r"(\w[\w.-]*@)?[\w:][\w.:-]*", re.ASCII)
_DOMAIN = re.compile(r"([a-z0-9]([a-z0-9-]*[a-z0-9])?\.)+[a-z][a-z0-9-]*")
_NAMES_FOR_ADDRESSES = "sslip.io"
_CERTIFICATE_SECONDS = 90
_SSH_FAILED = 255
# One call of ssh does it all, so that it asks for a password at most once.
_UNPACK_AND_RUN = """sh -c 'set -e; d=$(mktemp -d -p /var/tmp); trap "rm -rf $d" EXIT
tar -xzmf - --no-same-owner -C $d; test $(id -u) = 0 || as="sudo -n"
$as bash $d/host.sh ${SSH_CONNECTION##* } </dev/null'"""


class Deployed(NamedTuple):
    address: str
    link: str
    """It opens the home page, and logs in once."""
    password: str


def deploy(study: Path, target: str, domain: str | None, now: bool, say: Say) -> Deployed:
    """Puts the study on the machine, or updates it. With `now`, even while people play."""
    _check_can_start(study, target)
    make_study(study)
    with lock_study(study), TemporaryDirectory() as scratch:
        say("Checking the study")
        check_settings(study)
        before = whereabouts.read(study)
        if before is None:
            check_up_to_date(study, ledger_file(study))
            study_secrets(study)
        kept = before.domain if before and before.target == target else None
        name = _checked(domain or kept or _name_of(target))
        where = Whereabouts(before.study if before else secrets.token_hex(8), target, name, True)
        facts = {"study": where.study, "domain": name, DEPLOYED_FILE: whereabouts.as_json(where)}
        archive = Path(scratch, "parcel.tar.gz")
        with_data = before is None or (not before.arrived and before.target == target)
        parcel.pack(study, archive, facts | ({"now": ""} if now else {}), with_data)
        say(f"Sending it to {target}")
        keys = _install(study, archive, where, say)
    address = f"https://{name}"
    say(f"Checking {address} from here")
    _check_page(address)
    try:
        link = status.ask(address, keys.rest_key)["link"]
    except (OSError, WebSocketException) as error:
        raise InputError(
            f"{address} serves pages, but no websocket reached it from here ({error}). Games need "
            "one. Try from another network, and turn off any proxy in front of the server."
        ) from None
    return Deployed(address, address + link, keys.admin_password)


def _check_can_start(study: Path, target: str) -> None:
    if not _TARGET.fullmatch(target):
        raise InputError(f"{target!r} names no machine. Write it as for ssh: root@203.0.113.7")
    if not shutil.which("ssh"):
        raise InputError("There is no ssh on this computer. Install OpenSSH's client.")
    if postgres_url():
        raise InputError("jrg deploy keeps a study in SQLite, but DATABASE_URL is set.")
    if not (study / STUDY_FILE).exists():
        raise InputError(f"{study} has no {STUDY_FILE}. Name the study with --study.")


def _name_of(target: str) -> str:
    """The machine's own name, or else one that a public service makes from its address."""
    told = subprocess.run(["ssh", "-G", "--", target], capture_output=True, text=True).stdout
    host = next(iter(re.findall(r"(?m)^hostname (.+)$", told)), target.rpartition("@")[2])
    try:
        address = ipaddress.ip_address(host).exploded
    except ValueError:
        return host
    return f"{re.sub('[.:]', '-', address)}.{_NAMES_FOR_ADDRESSES}"


def _checked(domain: str) -> str:
    name = domain.lower().removeprefix("https://").removesuffix("/")
    if not _DOMAIN.fullmatch(name):
        raise InputError(
            f"{domain!r} is no name for a web site. Give the machine's address, or a name such as "
            "--domain study.example.org."
        )
    return name


def _install(study: Path, archive: Path, where: Whereabouts, say: Say) -> Secrets:
    """`host.sh` writes a word and a text on each line. All else is the output of its commands."""
    command = ["ssh", "-T", "-o", "ConnectTimeout=30", "-o", "ServerAliveInterval=30", "--"]
    heard: dict[str, str] = {}
    first = whereabouts.read(study) is None
    if first:
        # Should the line drop, the server may go on. So this copy stands back beforehand.
        whereabouts.write(study, where._replace(arrived=False))
    with (
        archive.open("rb") as sent,
        subprocess.Popen(
            [*command, where.target, _UNPACK_AND_RUN],
            stdin=sent,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        ) as ssh,
    ):
        for line in ssh.stdout or ():
            word, _, text = line.rstrip().partition(" ")
            heard[word] = text
            if word == "STEP":
                say(text)
            elif word == "ARRIVED":
                whereabouts.write(study, where)
    if first and "ARRIVED" not in heard and ("FAILED" in heard or "STEP" not in heard):
        (study / DEPLOYED_FILE).unlink()
    if "SECRETS" in heard:
        return Secrets(**json.loads(heard["SECRETS"]))
    if "FAILED" in heard:
        raise InputError(f'The step "{heard["STEP"]}" failed. {heard["FAILED"]}')
    if "STEP" in heard:
        raise InputError(f'The line dropped at "{heard["STEP"]}". Run the same command again.')
    if ssh.returncode == _SSH_FAILED:
        raise InputError(
            f"ssh did not get into {where.target}, for the reason above. Check the address, that "
            "the machine has your ssh key, and that its firewall lets port 22 in."
        )
    raise InputError(
        f"{where.target} could not start the installation, for the reason above. Log in as root, "
        "or as a user whom sudo asks for no password."
    )


def _check_page(address: str) -> None:
    """Caddy gets its certificate only now, which can take a minute."""
    deadline = time.monotonic() + _CERTIFICATE_SECONDS
    while True:
        try:
            with urlopen(f"{address}/login", timeout=15):
                return
        except OSError as error:
            cause = error.reason if type(error) is URLError else error
            if time.monotonic() > deadline or not isinstance(cause, ssl.SSLError | HTTPError):
                raise InputError(
                    f"The study runs on the server, but {address} does not open ({cause}). "
                    f"{_remedy(cause)} Then run the same command again."
                ) from None
            time.sleep(2)


def _remedy(cause: object) -> str:
    ports = "In your provider's firewall, let TCP ports 80 and 443 in."
    if isinstance(cause, ssl.SSLError):
        return f"It has no certificate yet. {ports} If they are open, give a --domain of your own."
    if isinstance(cause, socket.gaierror):
        return "That name is not found. Point it at the machine, or give another --domain."
    return ports if isinstance(cause, TimeoutError | ConnectionError) else "Check the --domain."
