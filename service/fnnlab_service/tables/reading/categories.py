"""A column of text as categories."""

import re
from collections import Counter

from fnnlab_service.tables.reading.cells import Places, RawColumn, Rules, unguarded
from fnnlab_service.tables.reading.numerals import AS_PYTHON, MISSING, NUMBER, SPREADSHEET_ERROR
from fnnlab_shared.datasets.table import Column, number_text
from fnnlab_shared.i18n import later
from fnnlab_shared.spans import quoted

ABBREVIATION = re.compile(r"[A-Z]{2,4}")
LIST_MARKS = (";", "|", ", ")


def as_categories(raw: RawColumn, rules: Rules) -> Column:
    cells = raw.cells
    counts = Counter(cells)
    gaps = _gaps(raw, counts, rules)
    mark = (rules.mark or "point") if raw.has_numbers else None
    meaning = {cell: _label(cell, mark) for cell in counts if cell not in gaps}
    joined = {} if rules.options.letter_case else _stray_spellings(meaning, counts)
    places: Places = {}
    if joined or gaps:
        for index, cell in enumerate(cells):
            if cell in joined or cell in gaps:
                places.setdefault(cell, []).append(index)
    raw.note_gaps({cell: where for cell, where in places.items() if cell in gaps})
    said = later("{name!r}: {cells} in row(s) {rows} joined the usual spelling.")
    raw.note(said, {cell: places[cell] for cell in joined})
    column = Column.of_labels(raw.name, cells, meaning | joined)
    for twins in column.case_twins[:1]:
        said = later(
            "{name!r} has the spellings {cells}. A run will ask if they differ.",
            name=raw.name,
            cells=quoted(twins),
        )
        raw.notes.append(said)
    if example := _several_answers(column.labels or ()):
        said = later(
            "{name!r} holds several answers in a cell, such as {cells}, and each combination is a "
            "category of its own. A column for each answer is easier to learn from.",
            name=raw.name,
            cells=quoted([example]),
        )
        raw.notes.append(said)
    return column


def _label(cell: str, mark: str | None) -> str:
    """1 and 1.0 are one label. A postcode keeps its leading zero."""
    if mark and len(cell) < 15 and NUMBER[mark].fullmatch(cell) and not re.match("0[0-9]{2}", cell):
        return number_text(float(cell.translate(AS_PYTHON[mark])))
    return unguarded(" ".join(cell.split()))


def _gaps(raw: RawColumn, counts: Counter[str], rules: Rules) -> set[str]:
    """The cells that stand for no value. Beside EU, AF and AS, though, NA is North America."""
    errors = {cell for cell in counts if cell[:1] in "#E" and SPREADSHEET_ERROR.fullmatch(cell)}
    gaps = ((MISSING & counts.keys()) | errors) - set(filter(None, rules.options.real_values))
    if "NA" not in gaps or rules.file_writes_na:
        return gaps
    others = counts.keys() - gaps
    is_short = all(map(ABBREVIATION.fullmatch, others)) and any(len(c) == 2 for c in others)
    if is_short and len(others) >= (1 if len(gaps) > 1 else 3):
        said = later(
            "{name!r}: 'NA' is taken as a category like the others. If it marks a gap, list it "
            "among the missing values.",
            name=raw.name,
        )
        raw.notes.append(said)
        return gaps - {"NA"}
    return gaps


def _several_answers(labels: tuple[str, ...]) -> str | None:
    """A label such as "Football;Dance", if the labels are combinations of a few answers."""
    for mark in LIST_MARKS:
        lists = [label for label in labels[:200] if mark in label]
        parts = Counter(part.strip() for label in labels[:200] for part in label.split(mark))
        if len(lists) >= 2 and sum(n > 1 for n in parts.values()) >= max(2, len(parts) * 2 / 3):
            return lists[0]
    return None


def _stray_spellings(meaning: dict[str, str], counts: Counter[str]) -> dict[str, str]:
    """Cells whose letter case is a rare slip, and the usual spelling that each of them joins."""
    groups: dict[str, Counter[str]] = {}
    if len({label.lower() for label in meaning.values()}) < len(set(meaning.values())):
        for cell, label in meaning.items():
            groups.setdefault(label.lower(), Counter())[label] += counts[cell]
    usual: dict[str, str] = {}
    for group in groups.values():
        (top, most), *others = group.most_common()
        if most >= 3 and all(count <= max(1, most / 10) for _, count in others):
            usual |= {label: top for label, _ in others}
    return {cell: usual[label] for cell, label in meaning.items() if label in usual}
