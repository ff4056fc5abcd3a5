"""A Gram matrix, as it was typed, pasted or saved."""

import csv
import re
from itertools import takewhile

from fnnlab_service.tables.typed_numbers import read_number
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _

WORDS = re.compile(r"[^\W\d_eE]|```")  # a title, a header or a fence; e belongs to 1e-3
NUMBERS = re.compile(r"(?<![\w.])\d+(\.\d+)?\b")
NAME = re.compile(r"^(?!sep=)[^\W\d]\w* *:?= *(np\.\w+)?", re.MULTILINE)  # K = …
BETWEEN_ROWS = re.compile(r"[\])}]\s*[,;]?\s*[\[({]")


def read_matrix(text: str) -> list[list[float]]:
    text = re.sub(r"[\[\](){}]", "", BETWEEN_ROWS.sub("\n", NAME.sub("", text.strip()))).strip()
    lines = text.splitlines() if len(text.splitlines()) > 1 else text.split(";")
    lines = [line.strip().rstrip(";,") for line in lines if line.strip(' \t;,|"')]
    lines = [re.sub(r",\s+", " ", line) for line in lines]
    titles = list(takewhile(WORDS.search, lines))
    lines = [line for line in lines[len(titles) :] if line != "```"]
    for title in titles:
        if len(NUMBERS.findall(title)) > 1:  # to skip a row would be to judge another matrix
            raise Invalid(_("{text!r} is not a row of numbers.", text=title[:60]), field="gram")
    if len(lines) == 1 and re.search(r"[\s,]", lines[0]):  # "1,2" may as well be a row
        raise Invalid(
            _("This is one row. Give each row of the square matrix a line."), field="gram"
        )
    # A matrix is square, which tells a decimal comma from one that parts the numbers.
    for separator in ";|\t ,":
        read = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        rows = [[cell for cell in row if cell.strip()] for row in read]
        if set(map(len, rows)) == {len(rows)}:
            return [list(map(_number, row)) for row in rows]
    detail = _(
        "A Gram matrix is square, and these {count} row(s) are not. Is a cell empty, or is there "
        "a label or a total?",
        count=len(lines),
    )
    skipped = [_("{text!r} is not a row of numbers.", text=title[:60]) for title in titles[-1:]]
    raise Invalid(" ".join([*skipped, detail]), field="gram")


def _number(cell: str) -> float:
    try:
        return read_number(cell)
    except Invalid:
        raise Invalid(_("{text!r} is not a number.", text=cell[:60]), field="gram") from None
