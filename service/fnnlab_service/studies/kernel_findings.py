"""What a kernel check has shown."""

from collections.abc import Sequence

import numpy as np

from fnnlab_service.studies.drawing import category_axis, mark, panel
from fnnlab_shared.i18n import _, number
from fnnlab_shared.specs.findings import Findings, Panel
from fnnlab_shared.specs.kernels import Counterexample, KernelCheck

MOST_ROWS = 10


def kernel_findings(check: KernelCheck) -> Findings:
    found, values = check.counterexample, np.array(check.eigenvalues)
    notes = [f"k(x, x′) = {check.formula}"] if check.formula else []
    gram, points, rows = check.gram, check.points, None
    if found:
        headline = _("This is not a kernel.")
        if not check.formula and found.vector:
            listed = "; ".join(number(each, ".4g") for each in values[-MOST_ROWS:])
            notes.append(
                _(
                    "Its eigenvalues are {values}. None may be negative.",
                    values="…; " * (len(values) > MOST_ROWS) + listed,
                )
            )
        notes += _why_not(found)
        gram, points, rows = found.gram, found.points, found.rows
    elif check.rules:
        headline, notes = _("This is a kernel."), notes + check.rules
    elif check.formula:
        headline = _("Neither a proof nor a counterexample was found.")
        notes.append(
            _("No closure rule covers it. That it passes on sample points proves nothing.")
        )
    else:
        headline = _("This matrix is symmetric and positive semi-definite.")
        notes.append(
            _("Some kernel gives it. That a function passes on sample points proves nothing.")
        )
    names = list(map(_vector, points) if points else map(str, rows or range(1, len(gram) + 1)))[
        :MOST_ROWS
    ]
    table = [
        [name, *(number(v, ".4g") for v in row[:MOST_ROWS])]
        for name, row in zip(names, gram, strict=False)
    ]
    panels = [
        _spectrum(
            _("Eigenvalues on the sample points") if check.points else _("Eigenvalues"), values
        )
    ]
    if found and found.vector and len(found.gram) < len(check.gram):
        panels.append(
            _spectrum(_("Eigenvalues of the counterexample"), np.linalg.eigvalsh(found.gram)[::-1])
        )
    return Findings(headline=headline, notes=notes, table=[["K", *names], *table], panels=panels)


def _spectrum(title: str, values: np.ndarray) -> Panel:
    at, below = np.arange(1, len(values) + 1), values < 0
    marks = [
        mark("bars", at[~below], values[~below], "≥ 0", 0),
        mark("bars", at[below], values[below], "< 0", 4),
    ]
    across = category_axis("", list(map(str, at)), first=1)
    return panel(title, across, _("Eigenvalue"), [each for each in marks if each.x])


def _why_not(found: Counterexample) -> list[str]:
    where = (
        _("Take the points {points}.", points=", ".join(map(_vector, found.points)))
        if found.points
        else _("Take the rows and columns {rows}.", rows=", ".join(map(str, found.rows or ())))
    )
    if found.vector is None:
        return [where, _("There the matrix is not symmetric.")]
    why = _(
        "With their Gram matrix K and c = {vector}, cᵀ K c = {value:.4g}. A kernel never gives "
        "less than 0.",
        vector=_vector(found.vector),
        value=found.value,
    )
    return [where, why]


def _vector(values: Sequence[float]) -> str:
    return f"({'; '.join(number(each, '.15g') for each in values)})"
