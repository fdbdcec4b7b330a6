"""The researcher's side of a deploy, with a stand-in for ssh. benchmarks/deploy.py has a server."""

import os
import subprocess
import sys
import tarfile
import zipfile

import pytest

from lab.deploy import parcel, status, steps
from lab.record import whereabouts
from lab.simulated.server import client
from lab.study.secrets import study_secrets
from tests.jrg.studies import paid, played
from tests.support.commands import jrg

pytestmark = pytest.mark.skipif(os.name == "nt", reason="The stand-in for ssh is a shell script.")


@pytest.fixture
def deploy(tmp_path, monkeypatch, capsys):
    """Runs the command against a server that says these lines. Returns its error and parcel."""
    played(tmp_path / "study", ["1", "2"]).store.close()
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    def run(*lines, status=1, target="root@203.0.113.7"):
        script = "\n".join(f"echo '{line}'" for line in lines)
        (tmp_path / "ssh").write_text(
            f'#!/bin/sh\n[ "$1" = -G ] && exit\ncat >"{tmp_path}/sent"\n{script}\nexit {status}'
        )
        (tmp_path / "ssh").chmod(0o755)
        error = jrg(capsys, "deploy", "--study", tmp_path / "study", "--", target)[2]
        if not (tmp_path / "sent").exists():
            return error, set()
        with tarfile.open(tmp_path / "sent") as sent:
            return error, set(sent.getnames())

    return run


def test_a_failed_first_deploy_names_its_step_and_leaves_the_study_here(deploy, tmp_path, capsys):
    assert "firewall lets port 22 in" in deploy(status=255)[0]
    assert "sudo asks for no password" in deploy()[0]
    error, sent = deploy("STEP Installing jrg", "FAILED The disk is full.")
    assert 'The step "Installing jrg" failed. The disk is full.' in error
    assert {"host.sh", "own/study.toml", "data/record.sqlite3", "data/secrets.json"} <= sent
    assert len(paid(capsys, tmp_path / "study")[0]) == 2


@pytest.mark.parametrize(
    ("lines", "refusal"),
    [(["STEP Installing"], "may already be"), (["STEP Starting", "ARRIVED"], "lives at https://")],
)
def test_once_the_server_may_have_it_this_copy_stands_back(
    deploy, tmp_path, capsys, lines, refusal
):
    assert "The line dropped" in deploy(*lines)[0]
    assert whereabouts.read(tmp_path / "study").domain == "203-0-113-7.sslip.io"
    for command in (["serve", "--port", 0], ["pay"], ["export", "--out", tmp_path], ["backup"]):
        code, _, error = jrg(capsys, *command, "--study", tmp_path / "study")
        assert (code, refusal in error) == (2, True)
    assert not any("data/" in name for name in deploy(target="root@203.0.113.9")[1])
    assert ("data/record.sqlite3" in deploy()[1]) == ("ARRIVED" not in lines)


@pytest.mark.parametrize("target", ["-oProxyCommand=x", "root@a b", "root@host;ls", "root@host"])
def test_what_names_no_machine_or_site_is_refused_before_anything_is_sent(deploy, target):
    error, sent = deploy(target=target)
    assert not sent and ("names no machine" in error or "--domain" in error)


def test_a_closed_port_is_named(monkeypatch):
    def closed(*_, **__):
        raise steps.URLError(TimeoutError())

    monkeypatch.setattr(steps, "urlopen", closed)
    with pytest.raises(steps.InputError, match="let TCP ports 80 and 443 in"):
        steps._check_page("https://study.example.org")


def test_the_parcel_holds_this_very_code(tmp_path):
    parcel.pack(tmp_path, tmp_path / "parcel", {}, with_data=False)
    with tarfile.open(tmp_path / "parcel") as sent:
        (wheel,) = (name for name in sent.getnames() if name.endswith(".whl"))
        zipfile.ZipFile(sent.extractfile(wheel)).extractall(tmp_path / "code")
        subprocess.run(["bash", "-n"], input=sent.extractfile("host.sh").read(), check=True)
    code = "import jrg.cli, lab.texts; print(lab.texts.__file__)"
    found = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path / "code")
    assert str(tmp_path / "code") in found.decode()
    for name in ("lab/texts/common.toml", "jrg_commit/texts.toml", "payout/Earnings.html"):
        assert (tmp_path / "code" / name).exists()


def test_the_server_tells_who_is_taking_part(own_server):
    def people():
        return status.ask(own_server.url, study_secrets(own_server.study).rest_key)["people"]

    _, urls = own_server.create_session("commit", 2, goal=10)
    assert people() == 0
    page = client().get(urls[0]).url
    assert people() == 1
    client().post(page, {"consent": "no"})
    assert people() == 0
