"""From the bytes of a text file to rows: what parts its cells."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from statistics import mode

from fnnlab_service.tables.reading import arff
from fnnlab_service.tables.reading.numerals import is_number
from fnnlab_service.tables.reading.sources import Row, Source
from fnnlab_shared.datasets.decoding import decoded
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _, later
from fnnlab_shared.specs.datasets import ReadingOptions

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
SAMPLE_LINES, SAMPLE_LETTERS = 60, 40_000
WIDE_GAP = re.compile(r"\s{2,}|\t")


def open_text(content: bytes, options: ReadingOptions) -> Source:
    text, encoding = decoded(content, options.encoding)
    if (text.lstrip()[:1] in ("{", "<") and text.rstrip()[-1] in "}>") or text.lstrip()[:2] == "[{":
        raise Invalid(_("The file is JSON, XML or HTML. Save it as CSV or xlsx."), field="file")
    if arff.START.match(text):
        source = arff.open_arff(text)
    else:
        name = options.separator or _detect_separator(text)
        source = Source(_split(text, SEPARATORS.get(name)), name)
    source.encoding = encoding
    if not (options.encoding or encoding.startswith("utf")):
        said = later(
            "Read the text as {encoding}. If letters look wrong, choose another encoding.",
            encoding=encoding,
        )
        source.notes.append(said)
    return source


def _detect_separator(text: str) -> str:
    from clevercsv import Detector  # 80 ms to load, which a workbook or a known separator saves

    lines = text[:SAMPLE_LETTERS].split("\n")
    lines = [re.sub(" +", " ", line.strip(" ")) for line in lines[: len(lines) - 1 or 1]]
    # Titles and comments are at the top and follow no rule, so the sample is taken lower down.
    lines = [line for line in lines if line and not line.startswith("#")]
    sample = "\n".join(lines[min(len(lines) // 3, 20) :][:SAMPLE_LINES])
    dialect = (
        Detector().detect(sample + "\n", delimiters=[*SEPARATORS.values()]) if sample else None
    )
    found = dialect.delimiter if dialect else ""
    if (
        found == ","
        and not any("," in line for line in lines[:1])
        and all(map(is_number, lines[1:]))
    ):
        return "none"  # one column, with decimal commas
    if found in (",", ""):
        found = next((mark for mark in ";\t " if _leaves_decimal_commas(sample, mark)), found)
    return next((name for name, mark in SEPARATORS.items() if mark == found), "none")


def _leaves_decimal_commas(sample: str, separator: str) -> bool:
    """It splits all lines alike, and every comma is then inside a number."""
    rows = [line.split(separator) for line in sample.split("\n")]
    with_comma = [cell for row in rows for cell in row if "," in cell]
    is_even = len(set(map(len, rows))) == 1 and len(rows[0]) > 1
    return is_even and bool(with_comma) and all(map(is_number, with_comma))


def _split(text: str, separator: str | None) -> Iterator[Row]:
    lines: Iterator[str] = (match[0] for match in re.finditer(r".*\n|.+", text))
    if separator == " ":
        lines = _spaced(lines, text[:SAMPLE_LETTERS].splitlines()[:SAMPLE_LINES])
    reader = csv.reader(lines, delimiter=separator or "\0", skipinitialspace=True)
    number = 1
    with suppress(csv.Error):
        for cells in reader:
            if reader.line_num > number and cells[-1].endswith("\n") and text.endswith(cells[-1]):
                break
            yield number, cells
            number = reader.line_num + 1
        else:
            return
    detail = _("A quotation mark in row {row} is never closed, or a cell is too long.", row=number)
    raise Invalid(detail, field="file")


def _spaced(lines: Iterator[str], sample: list[str]) -> Iterator[str]:
    """In columns that are lined up, one space may be part of a cell, as in "air temp"."""
    filled = [line.strip() for line in sample if line.strip()] or [""]
    lined_up = mode(len(WIDE_GAP.split(line)) for line in filled)
    fitting = sum(len(WIDE_GAP.split(line)) == lined_up for line in filled)
    is_lined_up = lined_up > 1 and fitting >= 0.9 * len(filled)
    width = lined_up if is_lined_up else mode(len(line.split()) for line in filled)
    for line in lines:
        line = re.sub(r"^# +", "#", line.strip())
        if len(line.split()) > width and '"' not in line:
            cells = WIDE_GAP.split(line)
            is_crowded = any(all(map(is_number, cell.split())) for cell in cells if " " in cell)
            if len(cells) == width and not is_crowded:
                line = " ".join(f'"{cell}"' for cell in cells)
        yield line.replace("\t", " ") + "\n"
