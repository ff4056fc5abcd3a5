"""Rows that sum up the others. A label alone proves nothing: Max may be a pupil."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import groupby

import numpy as np

from fnnlab_service.tables.reading.cells import RawColumn
from fnnlab_service.tables.reading.numerals import is_number
from fnnlab_shared.i18n import later
from fnnlab_shared.maths.arrays import Floats
from fnnlab_shared.spans import spans

Statistic = Callable[[Floats], float | np.floating]

STATISTICS: dict[str, tuple[Statistic, ...]] = {
    r"(?:grand |sub)?totals?|sum|(?:zwischen|gesamt)?summe|(?:ins)?gesamt|(?:gesamt)?ergebnis|"
    r"zusammen|[Σ∑]": (np.sum, np.mean),
    r"mittel(?:wert)?|(?:durch)?schnitt|mean|average|avg|[Ø⌀]": (np.mean,),
    r"median": (np.median,),
    r"min(?:imum)?": (np.min,),
    r"max(?:imum)?": (np.max,),
    r"sd|std\.? ?(?:dev|abw)?|stabw|standard ?(?:abweichung|deviation)": (
        np.std,
        partial(np.std, ddof=1),
    ),
    r"varian(?:z|ce)": (np.var, partial(np.var, ddof=1)),
    r"n|anzahl|count": (len,),
}
LABEL = re.compile(
    rf"\0(({'|'.join(STATISTICS)})\.?(?: ?[(\[][^\0]{{1,20}}[)\]])? ?:?)(?=\0)", re.IGNORECASE
)
PHRASE = re.compile(r"schnitt|mittel(?:wert)?|average|mean|avg|summe|total|gesamt|[Ø⌀]", re.I)
# Also names or classes, and a row of data can equal their statistic by chance
EVERYDAY_WORDS = {"max", "min", "mittel", "median", "average", "schnitt", "sd", "n"}
NAMES = {"max", "min", "n"}  # even the last row may be a pupil who is the tallest
LAST_ROWS = 3  # in which a label may be a phrase, such as "Class average"
LETTERS_SEARCHED = 200_000  # at each end of the table; subtotals are typed into small ones
MOST_REPEATS = 30  # a label that is more frequent is a class
COLUMNS_CHECKED = 3
MANY_ROWS = 10_000  # in a longer table one column is proof enough, and more would be slow


@dataclass(frozen=True)
class Suspect:
    index: int
    word: str
    repeats: bool
    is_phrase: bool = False

    @property
    def is_everyday(self) -> bool:
        return self.is_phrase or self.word in EVERYDAY_WORDS


def without_totals(
    raw: list[RawColumn], after_gaps: set[int], mark: str, notes: list[str]
) -> list[RawColumn]:
    """`after_gaps` are the rows below a blank line; `mark` is for columns that show none."""
    suspects = [*_phrases(raw), *_suspects(raw)]
    suspects = sorted({s.index: s for s in suspects}.values(), key=lambda s: s.index)
    if not suspects:
        return raw
    rows = raw[0].rows
    matching = _matching(suspects, raw, mark)
    single = [suspect for suspect in suspects if not suspect.repeats]
    totals: list[int] = []
    for _, group in groupby(enumerate(single), lambda pair: pair[1].index - pair[0]):
        run = [suspect for _, suspect in group]
        proven = [suspect for suspect in run if suspect in matching]
        is_set_apart = (
            rows[run[0].index] in after_gaps
            and (run[-1].index == len(rows) - 1 or rows[run[-1].index + 1] in after_gaps)
            and 2 * len(after_gaps) <= len(rows)  # in some files every other line is blank
        )
        may_be_data = len(run) == 1 and run[0].is_everyday and not proven
        if is_set_apart and run[0].index and not may_be_data:
            totals += [suspect.index for suspect in run]
        else:
            closes = run[-1].index == len(rows) - 1 and run[-1].word not in NAMES
            totals += [s.index for s in proven if len(proven) > 1 or closes or not s.is_everyday]
    doubtful = {s.index for s in suspects if s in matching or not s.is_everyday}
    if kept := sorted(doubtful - set(totals)):
        notes.append(
            later(
                "Row(s) {rows} of the file may be totals, but were kept. If they are, delete them.",
                rows=spans(rows[kept].tolist()),
            )
        )
    if not totals:
        return raw
    skipped = spans(rows[totals].tolist())
    notes.append(later("Skipped the totals in row(s) {rows} of the file.", rows=skipped))
    return [column.without(totals) for column in raw]


def _phrases(raw: list[RawColumn]) -> Iterator[Suspect]:
    for column in raw:
        last = column.text[-1000:].split("\0")[1:-1][-LAST_ROWS:]
        for index, cell in enumerate(last, len(column.rows) - len(last)):
            if (found := PHRASE.search(cell)) and column.text.count(f"\0{cell}\0") == 1:
                yield Suspect(index, found[0].lower(), repeats=False, is_phrase=True)


def _suspects(raw: list[RawColumn]) -> Iterator[Suspect]:
    reach = max(1000, LETTERS_SEARCHED // len(raw))
    for column in raw:
        text = column.text
        found = [*LABEL.finditer(text, 0, reach), *LABEL.finditer(text, max(0, len(text) - reach))]
        counts = {cell: text.count(f"\0{cell}\0") for cell in {match[1] for match in found}}
        for match in found:
            cell = match[1]
            if counts[cell] <= MOST_REPEATS:
                # Neighbours share a NUL, so `count` sees only one of two.
                repeats = counts[cell] > 1 or f"\0{cell}\0{cell}\0" in text
                yield Suspect(text.count("\0", 0, match.start()), match[2].lower(), repeats)


def _matching(suspects: list[Suspect], raw: list[RawColumn], mark: str) -> set[Suspect]:
    """Those whose numbers are what their label says, for their section or the whole table."""

    @cache
    def values(position: int) -> Floats:
        column = replace(raw[position], notes=[])  # the notes come when it is really read
        return column.plain_values(column.proven_mark or mark)

    with_numbers = [p for p, column in enumerate(raw) if any(map(is_number, column.sample))]
    indices = np.arange(len(raw[0].rows))
    unsuspected = ~np.isin(indices, [suspect.index for suspect in suspects])
    matching: set[Suspect] = set()
    previous = -1
    for suspect in suspects:
        at = suspect.index
        above = (indices < at) & ~np.isin(indices, [each.index for each in matching])
        parts = above & (indices > previous), above, unsuspected
        verdicts = []
        for position in with_numbers:
            if np.isfinite(stated := values(position)[at]):
                verdicts.append(any(_is(suspect.word, stated, values(position)[p]) for p in parts))
            if len(verdicts) == (1 if len(indices) > MANY_ROWS else COLUMNS_CHECKED):
                break
        if 2 * sum(verdicts) > len(verdicts):
            matching.add(suspect)
        previous = at
    return matching


def _is(word: str, stated: float, values: Floats) -> bool:
    """Whether `stated` is that statistic of the values, as far as its digits go."""
    values = values[np.abs(values) < 1e100]
    decimals = len(np.format_float_positional(stated).partition(".")[2])
    tolerance = 0.5 * 10.0**-decimals + 1e-9 * abs(stated)
    return len(values) > 1 and any(
        abs(float(statistic(values)) - stated) <= tolerance
        for words, statistics in STATISTICS.items()
        if re.fullmatch(words, word, re.IGNORECASE)
        for statistic in statistics
    )
