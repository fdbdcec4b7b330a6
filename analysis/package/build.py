"""Puts a replication package together."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from time import perf_counter

from analysis.logs.read import read_sources
from analysis.logs.spreadsheet import write_frame
from analysis.package import code, documents
from analysis.package.anonymous import Anonymous, anonymise, read_sessions
from analysis.package.reproduce import RESULTS, SETTINGS, make_results
from analysis.statistics.regression import columns_in
from solver.errors import InputError

_FORMAT = 1


def build_package(
    paths: Sequence[Path],
    out: Path,
    *,
    formulas: Sequence[str] = (),
    keep_interrupted: bool = False,
    keep: Sequence[str] = (),
    drop: Sequence[str] = (),
) -> Anonymous:
    """Writes a folder, or an archive if `out` ends in .zip. A failure leaves nothing behind."""
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise InputError(f"{out} is already there. Name a new or an empty folder, or a new .zip.")
    sources = read_sources(*paths)
    # Audited before anything is relabelled, so that an error names the researcher's own line.
    for game in sources.games:
        sources.log(game)
    study = anonymise(sources, read_sessions(paths), keep, drop)
    _check_formulas(formulas, study.withheld)
    settings = {"format": _FORMAT, "formulas": list(formulas), "keep_interrupted": keep_interrupted}
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent) as scratch:
        package = Path(scratch) / (out.stem or "package")
        _write(package / SETTINGS, _json(settings))
        _fill(package, study)
        if out.suffix.lower() == ".zip":
            Path(shutil.make_archive(str(package), "zip", scratch, package.name)).rename(out)
        else:
            shutil.copytree(package, out, dirs_exist_ok=True)
    return study


def _check_formulas(formulas: Sequence[str], withheld: Sequence[str]) -> None:
    for formula in formulas:
        for name in columns_in(formula, withheld):
            raise InputError(
                f"The formula {formula!r} uses the column {name}, which the package leaves out. "
                f"If it identifies nobody, add --keep {name}."
            )


def _fill(package: Path, study: Anonymous) -> None:
    (package / "data").mkdir()
    for book, table in study.tables.items():
        write_frame(package / "data" / book.file, table)
    began = perf_counter()
    analysis = make_results(package, package / RESULTS)
    _write(package / "README.md", documents.readme(study, analysis, perf_counter() - began))
    _write(package / "codebook.md", documents.codebook(study))
    designs = {}
    for label, session in study.sessions.items():
        designs[label] = {"config": session["config"], "design": session["design"]}
        _write(package / "texts" / f"{label}.md", documents.texts(session["texts"]))
    if designs:
        _write(package / "design.json", _json({"format": _FORMAT, "sessions": designs}))
    code.copy_source(package / "code")
    requirements = code.pinned_requirements(package / "code")
    _write(package / "requirements.txt", "\n".join(requirements) + "\n")
    shutil.copyfile(Path(__file__).with_name("rebuild.py"), package / "rebuild.py")
    _write(package / "SHA256SUMS", _checksums(package))


def _checksums(package: Path) -> str:
    """Hidden files go first, since repositories drop them and they would then be missed."""
    for hidden in list(package.rglob(".*")):
        hidden.unlink()
    files = sorted(path for path in package.rglob("*") if path.is_file())
    return "".join(
        f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.relative_to(package).as_posix()}\n"
        for file in files
    )


def _json(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="\n")
