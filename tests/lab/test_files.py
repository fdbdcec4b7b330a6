import sys
from itertools import count
from types import SimpleNamespace

import pytest

from lab.files import write_whole
from lab.study.folder import make_study
from lab.study.secrets import study_secrets
from tests.lab.histories.stops import stopped_after


def test_an_interrupted_first_start_is_completed_by_the_next(tmp_path):
    def settings(study):
        return {path.name: path.read_bytes() for path in study.rglob("*.toml")}

    make_study(tmp_path / "whole")
    for writes in count():
        study = tmp_path / str(writes)
        with stopped_after(writes) as fuse:
            make_study(study)
            study_secrets(study)
        make_study(study)
        assert settings(study) == settings(tmp_path / "whole")
        assert study_secrets(study).admin_password
        if not fuse.blown:
            break
    assert writes > 10
    assert sys.platform == "win32" or (study / "secrets.json").stat().st_mode & 0o077 == 0


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot open a folder.")
def test_on_macos_the_file_and_then_its_new_name_are_flushed_to_the_drive(tmp_path, monkeypatch):
    path, flushed = tmp_path / "ledger.json", []
    fcntl = SimpleNamespace(
        F_FULLFSYNC=51, fcntl=lambda _, job: flushed.append((job, path.exists()))
    )
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setitem(sys.modules, "fcntl", fcntl)
    write_whole(path, "{}")
    assert flushed == [(51, False), (51, True)]
