"""Row numbers and cell texts, short enough for a note."""

from collections.abc import Iterable

import numpy as np

MOST_LISTED = 12


def spans(numbers: Iterable[int]) -> str:
    """[1, 2, 3, 7] → "1–3, 7" """
    rows = np.sort(np.fromiter(numbers, int))
    if not len(rows):
        return ""
    breaks = np.diff(rows) != 1
    firsts, lasts = rows[np.append(True, breaks)], rows[np.append(breaks, True)]
    listed = zip(firsts[:MOST_LISTED], lasts, strict=False)
    return _shortened([f"{a}–{b}" if a < b else str(a) for a, b in listed], len(firsts))


def quoted(texts: Iterable[str]) -> str:
    every = list(texts)
    return _shortened([repr(text[:40]) for text in every[:MOST_LISTED]], len(every))


def _shortened(listed: list[str], total: int) -> str:
    return ", ".join(listed) + f", … (+{total - len(listed)})" * (total > len(listed))
