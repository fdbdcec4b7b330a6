"""The examples and tables in the coin game's manual, and in the guide that builds on it."""

import re
from pathlib import Path

from analysis import read_log
from design import load_design
from lab.study.folder import make_study
from lab.texts import resolve

DOCS = Path(__file__).parents[2] / "docs"
MANUAL, GUIDE = ((DOCS / name).read_text("utf-8") for name in ("coins.md", "extending.md"))


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


def test_the_manuals_log_is_read(tmp_path):
    (tmp_path / "paper.csv").write_text(*blocks(MANUAL, "csv"))
    assert read_log(tmp_path / "paper.csv")["score"].tolist() == [0, 0, 5, 2]


def test_the_guides_treatment(tmp_path):
    make_study(tmp_path)
    for name, block in zip(
        ("study.toml", "texts/coin_game.toml"), blocks(GUIDE, "toml")[:2], strict=True
    ):
        with (tmp_path / name).open("a", encoding="utf-8") as file:
            file.write(block)
    design = load_design("stakes", tmp_path)
    steep, flat = (resolve(design, design.treatment(name), tmp_path) for name in ("steep", "flat"))
    assert "made up" in flat["instructions"] and "made up" not in steep["instructions"]
    assert flat["quiz"]["difference"]["answer"] == 78 and "difference" not in steep["quiz"]
