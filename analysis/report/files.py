"""Writes a report: one page that needs no other file, and its parts for a paper."""

import io
import shutil
import warnings
from base64 import b64encode
from pathlib import Path

import pandas as pd

from analysis.logs.spreadsheet import write_frame
from analysis.report import plots
from analysis.report.datasets import write_dataset
from analysis.report.document import SIMULATED, Report, ReportFigure
from analysis.report.latex import latex

PAGE = "report.html"
_MANIFEST = ".written"


def write_report(report: Report, out: Path) -> Path:
    """Returns the page. Beside it go tables/, figures/, data/ and scripts/."""
    for folder in ("tables", "figures", "data"):
        (out / folder).mkdir(parents=True, exist_ok=True)
    written = []
    for table in report.tables:
        csv, tex = (out / "tables" / f"{table.name}.{kind}" for kind in ("csv", "tex"))
        _write_numbers(csv, table.frame, report.simulated)
        tex.write_text(latex(table, report.simulated), encoding="utf-8")
        written += [csv, tex]
    images = {}
    for figure in report.figures:
        written.append(out / "figures" / f"{figure.name}.pdf")
        images[figure.name] = _draw(figure, report.simulated, written[-1])
        if figure.data is not None:
            written.append(written[-1].with_suffix(".csv"))
            _write_numbers(written[-1], figure.data, report.simulated)
    for dataset in report.datasets:
        written += write_dataset(dataset, out / "data")
    for script in report.scripts:
        # One that is there already may hold a researcher's edits.
        if not (copy := out / "scripts" / script.name).exists():
            copy.parent.mkdir(exist_ok=True)
            shutil.copyfile(script, copy)
    (out / PAGE).write_text(_page(report, images), encoding="utf-8")
    _remove_stale(out, written)
    return out / PAGE


def _write_numbers(path: Path, frame: pd.DataFrame, simulated: bool) -> None:
    write_frame(path, frame.assign(simulated=1) if simulated else frame)


def _draw(figure: ReportFigure, simulated: bool, pdf: Path) -> str:
    """Saves the PDF, and returns the same picture as SVG in base 64."""
    import matplotlib
    import matplotlib.figure

    svg = io.BytesIO()
    with matplotlib.rc_context(plots.STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        canvas = matplotlib.figure.Figure((plots.WIDTH, figure.height), layout="constrained")
        figure.draw(canvas)
        if simulated:
            canvas.suptitle(SIMULATED, x=0.995, ha="right", fontsize=8, color="#666666")
        canvas.savefig(pdf, metadata={"CreationDate": None})
        canvas.set_layout_engine(None)
        canvas.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return b64encode(svg.getvalue()).decode()


def _page(report: Report, images: dict[str, str]) -> str:
    from mako.template import Template

    folder = Path(__file__).parent
    template = Template((folder / "page.html").read_text("utf-8"), default_filters=["str", "h"])
    style = (folder / "page.css").read_text("utf-8")
    return str(template.render(report=report, images=images, style=style))


def _remove_stale(out: Path, written: list[Path]) -> None:
    """An earlier report's table must not pass for this one's. Nobody else's file is touched."""
    manifest = out / "tables" / _MANIFEST
    names = [path.relative_to(out).as_posix() for path in written]
    earlier = manifest.read_text("utf-8").splitlines() if manifest.exists() else []
    for path in list(out.glob("*/*")):
        if path.relative_to(out).as_posix() in set(earlier) - set(names):
            path.unlink()
    manifest.write_text("\n".join(names) + "\n", encoding="utf-8")
