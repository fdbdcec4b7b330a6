"""The manual's links, its reference page, and the game that its guide builds."""

import doctest
import inspect
import re
import runpy
from contextlib import chdir
from pathlib import Path

import pytest

from lab.contract import check_game

ROOT = Path(__file__).parents[2]
REFERENCE = runpy.run_path(str(ROOT / "docs" / "make_reference.py"))
PUBLIC = {
    f"{module}.{name}": value
    for module, names in REFERENCE["public_names"]().items()
    for name, value in names.items()
    if callable(value)
}


def test_the_reference_is_current():
    assert (ROOT / "docs" / "reference.md").read_text("utf-8") == REFERENCE["page"]()


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_name_documents_its_parameters(name):
    value = PUBLIC[name]
    assert value.__doc__
    for parameter in re.findall(r"\w+", REFERENCE["_signature"](value)):
        assert re.search(rf"\b{parameter}\b", inspect.getdoc(value)), parameter


@pytest.mark.parametrize("name", [n for n in PUBLIC if n.startswith(("design", "lab"))])
def test_a_public_names_example_runs(name):
    value = PUBLIC[name]
    names = dict(vars(inspect.getmodule(value)))
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(value), names, name, None, 0)
    with chdir(ROOT):
        assert doctest.DocTestRunner().run(example).failed == 0


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *ROOT.glob("docs/*.md")], ids=lambda p: p.name
)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(((?!http)[^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        file = page.parent / target if target else page
        assert file.exists(), target
        headings = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.M) if anchor else []
        slugs = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
        assert not anchor or anchor in slugs, f"{target}#{anchor}"


def test_the_guides_game_keeps_the_contract(tmp_path):
    guide = (ROOT / "docs" / "extending.md").read_text("utf-8")
    files = re.findall(r"^### [^\n]*`(nearest/\S+)`\n.*?```\w+\n(.*?)```", guide, re.M | re.S)
    for name, content in files:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content, "utf-8")
    assert len(files) == 3 and check_game("nearest", tmp_path) >= 18
