"""Puts a replication package together."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from time import perf_counter

from analysis.logs.manifest import SESSIONS_FILE, describe_tables
from analysis.logs.read import read_sources
from analysis.logs.reading import Reading
from analysis.logs.sources import Sources
from analysis.logs.spreadsheet import write_frame
from analysis.package import code, documents, reproduce
from analysis.package.anonymous import Anonymous, anonymise
from analysis.package.reproduce import DATA, RESULTS, SETTINGS, make_results
from analysis.pipeline import primary_among
from analysis.statistics.formulas import columns_in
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
    primary: str | tuple[str, str] | None = None,
    rules: Sequence[Path] = (),
    reading: Reading | None = None,
) -> Anonymous:
    """Writes a folder, or an archive if `out` ends in .zip. A failure leaves nothing behind."""
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise InputError(f"{out} is already there. Name a new or an empty folder, or a new .zip.")
    sources = read_sources(*paths, reading=reading)
    # Audited before anything is relabelled, so that an error names the researcher's own line.
    labels = [set(sources.log(game)["treatment"].unique()) for game in sources.games]
    study = anonymise(sources, keep, drop)
    _check_formulas(formulas, study)
    scripts = {f"rules/{number}_{file.name}": file for number, file in enumerate(rules, 1)}
    settings = {
        "format": _FORMAT,
        "analyses": list(sources.modules.values()),
        "formulas": list(formulas),
        "keep_interrupted": keep_interrupted,
        "primary": primary_among(primary, sources.primary, labels),
        "rules": list(scripts),
    }
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent) as scratch:
        package = Path(scratch) / (out.stem or "package")
        _write(package / SETTINGS, _json(settings))
        for name, file in scripts.items():
            (package / name).parent.mkdir(exist_ok=True)
            shutil.copyfile(file, package / name)
        _write_data(package / DATA, study, sources)
        _write_results(package, study, sum(map(len, sources.skipped.values())))
        _write_code(package, [reproduce.__name__, *sources.modules.values()], rules)
        if out.suffix.lower() == ".zip":
            Path(shutil.make_archive(str(package), "zip", scratch, package.name)).rename(out)
        else:
            shutil.copytree(package, out, dirs_exist_ok=True)
    return study


def _check_formulas(formulas: Sequence[str], study: Anonymous) -> None:
    withheld = [
        name for name in study.withheld if all(name not in t for t in study.tables.values())
    ]
    for formula in formulas:
        for name in columns_in(formula, withheld):
            raise InputError(
                f"The formula {formula!r} uses the column {name}, which the package leaves out. "
                f"If it identifies nobody, add --keep {name}."
            )


def _write_data(folder: Path, study: Anonymous, sources: Sources) -> None:
    """A sessions.json describes what no code in the package does."""
    folder.mkdir()
    published = {}
    for book, table in study.tables.items():
        write_frame(folder / book.file, table)
        columns = tuple(column for column in book.columns if any(map(column.matches, table)))
        published[book] = replace(book, columns=columns)
    logs = {g.name: published[g.codebook] for g in sources.games if g.name not in sources.modules}
    apps = {name: published[book] for name, book in sources.apps.items()}
    labels = {name for each in sources.manifests for name in each.labels} - set(study.withheld)
    plan = {"primary_contrast": sources.primary, "exclude_flags": sources.exclude_flags}
    about = describe_tables(logs, apps) | {"labels": sorted(labels), "plan": plan}
    _write(folder / SESSIONS_FILE, _json(about))


def _write_results(package: Path, study: Anonymous, skipped_games: int) -> None:
    began = perf_counter()
    analysis = make_results(package, package / RESULTS)
    _write(
        package / "README.md",
        documents.readme(study, analysis, perf_counter() - began, skipped_games),
    )
    _write(package / "codebook.md", documents.codebook(study))
    designs = {}
    for label, session in study.sessions.items():
        designs[label] = {"config": session["config"], "design": session["design"]}
        _write(package / "texts" / f"{label}.md", documents.texts(session["texts"]))
    if designs:
        _write(package / "design.json", _json({"format": _FORMAT, "sessions": designs}))


def _write_code(package: Path, modules: Sequence[str], rules: Sequence[Path]) -> None:
    requirements = code.bundle(modules, rules, package / "code")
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
