<% H = "##" %>\
# Replication package

% if simulated:
**These data hold moves by simulated subjects. They are no evidence about people.**

% endif
This package holds an experiment's anonymous data, the code that analysed them, and the results.
Start with `results/report.html`.

${H} Rebuild the results

```
python rebuild.py
```

This checks every file against `SHA256SUMS`, installs the pinned libraries in `.venv/`, solves the
games, and writes every table and figure to `rebuilt/`. It then compares their numbers with those in
`results/`, to six digits, and exits with status 0 only if all agree. With `--no-install` it uses
the libraries of the Python that runs it.

The script runs the code in `code/` and the formulas in `analysis.json`, which are code too, as is
anything in `rules/`.

${H} Computational requirements

- Python ${python} made the results. Use the same minor version.
- `requirements.txt` pins every library. Installing them needs a network; nothing else does.
- `code/` is the source that the analysis needs, from jrg ${version} and from any game of the
  authors' own, as it ran. jrg need not be installed.
- The analysis took ${seconds} s under ${machine}. A first run adds a few minutes to install the
  libraries and compile the solver.

${H} Data availability and provenance

All the data that the results use are in `data/`, and `codebook.md` explains each column.

| File | Rows | Holds |
|---|---:|---|
% for book, table in study.tables.items():
| `data/${book.file}` | ${f"{len(table):,}"} | ${book.title} |
% endfor

% if study.sessions:
`design.json` gives each session's settings, without completion codes. `texts/` has what each
session's subjects read, by treatment.
% else:
The logs came without a record of the design or of the subjects' texts.
% endif

Sessions, clusters, participants and games are numbered anew, and no key to the old labels is kept.
% if skipped_games:
The authors left out ${skipped_games} of the games, whose rows broke the rules.
% endif
% if study.withheld:
These columns were left out, as they could identify someone: ${", ".join(map(plain, study.withheld))}.
% endif

${H} Tables and figures

Paths are within `results/`. The scored decisions are in `results/data/`, as CSV and for Stata.
For the race, `results/scripts/` has short programs in pandas and statsmodels. Run them from `results/`.

| In the report | Title | File |
|---|---|---|
% for number, title, file in exhibits:
| ${number} | ${plain(title)} | `${file}` |
% endfor

${H} Rights

`code/LICENSE` covers jrg's code. The authors state the data's licence, the ethics approval and how to
cite the study where they deposit this package.
