"""A stand-in for a freshly rented server: Debian, booted on a network of two machines.

That network leads nowhere else. The packages are downloaded beforehand, and Pebble, Let's
Encrypt's server for tests, signs the certificate. It needs root, and Debian's debootstrap,
systemd-container, iproute2, openssh-client, openssl and pebble.
"""

import json
import os
import shutil
import socket
import ssl
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.request import urlopen

from analysis.package.code import pins

HOST, LAPTOP = "203.0.113.7", "203.0.113.8"
NAME = "203-0-113-7.sslip.io"
HOST_NETWORK, LAPTOP_NETWORK = "jrg-host", "jrg-laptop"


def run(*command: object) -> str:
    return subprocess.check_output(list(map(str, command)), text=True)


def wait_until(ready: Callable[[], object], seconds: float = 180) -> None:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError):
            if ready():
                return
        time.sleep(0.3)
    raise TimeoutError(ready)


def make_image(image: Path) -> None:
    """Debian with ssh alone. What a deploy installs waits in the caches of apt and pip."""
    base = "--include=systemd,systemd-sysv,dbus,openssh-server,iproute2,sudo"
    run("debootstrap", "--variant=minbase", base, "bookworm", image)
    run("chroot", image, "apt-get", "update")
    wanted = ("python3-venv", "caddy", "curl", "ufw")
    run("chroot", image, "apt-get", "install", "-dy", "--no-install-recommends", *wanted)
    download = (sys.executable, "-m", "pip", "download", "--dest", image / "srv/libraries")
    run(*download, "--prefer-binary", *pins(["jrg"]), "setuptools", "wheel")
    (image / "etc/pip.conf").write_text("[global]\nno-index = true\nfind-links = /srv/libraries\n")
    (image / "etc/resolv.conf").write_text("")
    run("chroot", image, "useradd", "--create-home", "--password=*", "researcher")
    (image / "etc/sudoers.d/researcher").write_text("researcher ALL=(ALL) NOPASSWD: ALL\n")


@contextmanager
def network() -> Iterator[None]:
    with ExitStack() as undo:
        for name in (HOST_NETWORK, LAPTOP_NETWORK):
            run("ip", "netns", "add", name)
            undo.callback(run, "ip", "netns", "delete", name)
        ends = ("netns", HOST_NETWORK, "type", "veth", "peer", "wire", "netns", LAPTOP_NETWORK)
        run("ip", "link", "add", "wire", *ends)
        for name, address in ((HOST_NETWORK, HOST), (LAPTOP_NETWORK, LAPTOP)):
            run("ip", "-n", name, "address", "add", f"{address}/24", "dev", "wire")
            for link in ("wire", "lo"):
                run("ip", "-n", name, "link", "set", link, "up")
        (names := Path("/etc/netns", LAPTOP_NETWORK)).mkdir(parents=True)
        undo.callback(shutil.rmtree, names)
        (names / "hosts").write_text(f"127.0.0.1 localhost\n{HOST} {NAME}\n")
        (names / "resolv.conf").write_text("")
        yield


class RentedHost:
    """Use it from the laptop's side of the network. `environment` is the laptop's."""

    def __init__(self, image: Path, folder: Path) -> None:
        self.root, self.folder = folder / "root", folder
        self.target = f"researcher@{HOST}"
        run("cp", "-a", image, self.root)
        run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / "key")
        (self.root / "home/researcher/.ssh").mkdir()
        shutil.copy(folder / "key.pub", self.root / "home/researcher/.ssh/authorized_keys")
        options = f"-i {folder}/key -o UserKnownHostsFile={folder}/known -o LogLevel=error"
        self._ssh = folder / "ssh"
        self._ssh.write_text(
            f'#!/bin/sh\nexec {shutil.which("ssh")} {options} -o StrictHostKeyChecking=no "$@"\n'
        )
        self._ssh.chmod(0o755)
        self.environment = {
            "PATH": f"{folder}:{os.environ['PATH']}",
            "SSL_CERT_FILE": str(folder / "authority.pem"),
        }

    def __enter__(self) -> "RentedHost":
        self._authority = self._start_authority()
        self.boot()
        return self

    def __exit__(self, *_: object) -> None:
        self.shut_down()
        self._authority.kill()

    def boot(self) -> None:
        inside = ["nsenter", "--target", os.environ["JRG_OUTSIDE"], "--mount", "systemd-nspawn"]
        self._machine = subprocess.Popen(
            [
                *inside,
                *("-D", str(self.root), "--boot", "--register=no", "--keep-unit"),
                *(
                    "--resolv-conf=off",
                    "--console=passive",
                    "--hostname=localhost",
                    "--capability=CAP_NET_ADMIN",
                ),
                f"--network-namespace-path=/run/netns/{HOST_NETWORK}",
            ],
            env=os.environ | {"SYSTEMD_NSPAWN_UNIFIED_HIERARCHY": "1"},
            stdout=subprocess.DEVNULL,
        )
        wait_until(lambda: is_open(22))

    def shut_down(self) -> None:
        self._machine.terminate()
        self._machine.wait()

    def as_root(self, command: str) -> str:
        return run(self._ssh, self.target, f"sudo sh -c '{command}'")

    def _start_authority(self) -> subprocess.Popen[bytes]:
        certificate, key = self.folder / "pebble.pem", self.folder / "pebble.key"
        names = ("-subj", "/CN=pebble", "-addext", f"subjectAltName=IP:{LAPTOP}")
        run(
            "openssl",
            "req",
            "-x509",
            "-noenc",
            "-newkey",
            "ec",
            "-pkeyopt",
            "group:P-256",
            *names,
            "-out",
            certificate,
            "-keyout",
            key,
        )
        listening = {"listenAddress": ":14000", "managementListenAddress": ":15000"}
        files = {"certificate": str(certificate), "privateKey": str(key)}
        config = self.folder / "pebble.json"
        config.write_text(
            json.dumps({"pebble": listening | files | {"httpPort": 80, "tlsPort": 443}})
        )
        authority = subprocess.Popen(
            ["pebble", "-config", config],
            env=os.environ | {"PEBBLE_VA_NOSLEEP": "1", "PEBBLE_WFE_NONCEREJECT": "0"},
            stdout=subprocess.DEVNULL,
        )
        trust = ssl.create_default_context(cafile=certificate)
        wait_until(
            lambda: (self.folder / "authority.pem").write_bytes(
                urlopen(f"https://{LAPTOP}:15000/roots/0", context=trust).read()
            )
        )
        shutil.copy(certificate, self.root / "etc/pebble.pem")
        (options := self.root / "etc/caddy/options").mkdir(parents=True)
        (options / "pebble").write_text(
            f"acme_ca https://{LAPTOP}:14000/dir\nacme_ca_root /etc/pebble.pem\n"
        )
        return authority


def is_open(port: int) -> bool:
    with suppress(OSError), socket.create_connection((HOST, port), timeout=1):
        return True
    return False
