"""A kernel or a Gram matrix, as it was typed or saved."""

import csv
import json
import re
from itertools import takewhile
from typing import Any

from fnnlab.cli.options import number
from fnnlab.errors import Invalid

WORDS = re.compile(r"[^\W\d_eE]|```")  # a title, a header or a fence; e belongs to 1e-3


def read_kernel(text: str) -> dict[str, Any]:
    text = text.strip()
    if not text.startswith(("{", "[")):
        return {"gram": _matrix(text.replace("−", "-"))}
    try:
        return {"kernel" if text.startswith("{") else "gram": json.loads(text)}
    except (ValueError, RecursionError) as error:
        raise Invalid(f"This is not valid JSON: {error}.") from None


def _matrix(text: str) -> list[list[float]]:
    lines = text.splitlines() if len(text.splitlines()) > 1 else text.split(";")
    lines = [re.sub(r",\s+", " ", line.strip()) for line in lines if line.strip(' \t;,|"')]
    titles = list(takewhile(WORDS.search, lines))
    lines = [line for line in lines[len(titles) :] if line != "```"]
    # A matrix is square, which tells a decimal comma from one that parts the numbers.
    for separator in ";|\t ,":
        read = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        rows = [[cell for cell in row if cell.strip()] for row in read]
        if set(map(len, rows)) == {len(rows)}:
            return [list(map(number, row)) for row in rows]
    raise Invalid(
        "".join(f"{title!r} is not a row of numbers. " for title in titles[-1:])
        + f"A Gram matrix is square, and these {len(lines)} row(s) are not. Is a cell empty, or "
        "is there a label or a total?"
    )
