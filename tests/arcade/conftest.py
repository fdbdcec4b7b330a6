import re

import pytest

from tests.arcade.visitors import play_server


@pytest.fixture(scope="module")
def arcade_server(tmp_path_factory):
    with play_server(tmp_path_factory.mktemp("arcade")) as running:
        yield running
    assert not re.search(r'File ".*[/\\]lab[/\\]', running.log.read_text("utf-8"))
