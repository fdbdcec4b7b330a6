import sysconfig
import warnings
from pathlib import Path

from tests.support.commands import jrg


def test_python_remarks_on_a_researchers_code_and_not_on_a_librarys(capsys, tmp_path):
    library = Path(sysconfig.get_path("purelib")) / "old_library.py"
    with warnings.catch_warnings():
        jrg(capsys, "--version")
        for path in (library, tmp_path / "my_rules.py"):
            compile("aim = 20\nheld = aim is 20", str(path), "exec")
    assert capsys.readouterr().err.count('"is" with') == 1
