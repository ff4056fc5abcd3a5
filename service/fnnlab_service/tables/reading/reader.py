"""A user's file → a table, with notes on all that was skipped, merged or guessed."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from fnnlab_service.tables.reading import headers, workbooks
from fnnlab_service.tables.reading.body import data_rows, non_empty
from fnnlab_service.tables.reading.cells import RawColumn, Rules
from fnnlab_service.tables.reading.gathering import gather, without_empty, without_row_names
from fnnlab_service.tables.reading.kinds import prepared, read_column
from fnnlab_service.tables.reading.layout import Layout, find_layout
from fnnlab_service.tables.reading.numerals import is_number
from fnnlab_service.tables.reading.profile import Profile, extent
from fnnlab_service.tables.reading.sources import Row, Source
from fnnlab_service.tables.reading.text_files import open_text
from fnnlab_service.tables.reading.totals import without_totals
from fnnlab_shared.datasets.decoding import WORKBOOK_MARKS
from fnnlab_shared.datasets.table import Column, Table, whole_names
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _, later
from fnnlab_shared.spans import spans
from fnnlab_shared.specs.datasets import HowRead, ReadingOptions
from fnnlab_shared.specs.limits import Limits, at_most

HEAD_ROWS, HEAD_CELLS = 300, 30_000


@dataclass(frozen=True)
class Reading:
    table: Table
    how: HowRead
    notes: list[str]


def read_table(content: bytes, options: ReadingOptions, limits: Limits) -> Reading:
    if content.startswith(WORKBOOK_MARKS):
        source = workbooks.open_workbook(content, options, limits)
    else:
        source = open_text(content, options)
    layout, raw = _columns_of_text(source, options, limits)
    kinds = _asked_kinds(raw, source, options)
    raw = [prepared(each, kinds.get(each.name), options.missing_values) for each in raw]
    mark = options.decimal or _file_mark(raw, source)
    writes_na = any(each.has_numbers and "\0NA\0" in each.text for each in raw)
    columns: list[Column] = []
    codes = list(options.missing_values)
    while raw:  # one at a time, so that each column's text is freed once it has been read
        each = raw.pop(0)
        own_mark = options.decimal or each.proven_mark or mark
        columns.append(read_column(each, Rules(options, kinds.get(each.name), own_mark, writes_na)))
        source.notes += each.notes
        codes += each.codes
    how = HowRead(
        sheet=source.sheet,
        sheets=source.sheets,
        separator=source.separator,
        encoding=source.encoding,
        header_row=layout.header[0][0] if layout.header else 0,
        header_rows=len(layout.header),
        decimal=mark,
        missing_values=list(dict.fromkeys(codes)),
        real_values=options.real_values,
    )
    return Reading(Table(tuple(columns)), how, source.notes)


def _columns_of_text(
    source: Source, options: ReadingOptions, limits: Limits
) -> tuple[Layout, list[RawColumn]]:
    after_gaps: set[int] = set()
    rows, notes = non_empty(source.rows, after_gaps), source.notes
    head = _head(rows, limits)
    profile = Profile([cells for _, cells in head])
    place = (
        (source.header_row, 1) if source.header_row else (options.header_row, options.header_rows)
    )
    layout = find_layout(head, profile, *place)
    notes += _layout_notes(layout)
    names = headers.joined([cells for _, cells in layout.header])

    below_header = chain(head[len(layout.above_data) :], rows)
    body = data_rows(below_header, profile, layout, after_gaps, notes)
    raw = gather(body, names, source, limits, notes)
    usual_mark = options.decimal or ("comma" if source.separator == "semicolon" else "point")
    raw = without_totals(raw, after_gaps, usual_mark, notes)
    if options.purpose == "training" or not names:  # new rows may all lack a feature
        raw = without_empty(raw, notes)
    raw = without_row_names(raw, notes)
    at_most(limits.max_columns, len(raw), _("columns"), "file")
    headers.give_names(raw, notes)
    return layout, raw


def _head(rows: Iterator[Row], limits: Limits) -> list[Row]:
    """The first rows, from which the layout is guessed."""
    head = list(islice(rows, 20))
    if not head or (len(head) == 1 and not any(map(is_number, head[0][1]))):
        raise Invalid(_("The file holds no rows of data."), field="file")
    width = max(len(cells) for _, cells in head)
    at_most(limits.max_columns + 1, max(extent(cells) for _, cells in head), _("columns"), "file")
    return head + list(islice(rows, min(HEAD_ROWS, HEAD_CELLS // width)))


def _layout_notes(layout: Layout) -> Iterator[str]:
    if layout.skipped:
        rows = spans(layout.skipped)
        yield later("Skipped row(s) {rows} of the file, above the data.", rows=rows)
    if len(layout.header) > 1:
        rows = spans(number for number, _ in layout.header)
        yield later("Joined rows {rows} of the file to name the columns.", rows=rows)
    if not layout.header:
        yield later("Found no header, so the columns are numbered.")


def _asked_kinds(raw: list[RawColumn], source: Source, options: ReadingOptions) -> dict[str, str]:
    """By name, the columns that the file or the user declares to be categories or numbers."""
    names = [column.name for column in raw]
    spelled = {name.casefold(): name for name in names} | {name: name for name in names}
    kinds = dict.fromkeys(source.categories, "categories")
    for kind, asked in (("categories", options.categories), ("numbers", options.numbers)):
        for name in whole_names(asked, names):
            if found := spelled.get(name) or spelled.get(name.casefold()):
                kinds[found] = kind
            elif options.purpose == "training":
                detail = _("There is no column {name!r}.", name=name)
                raise Invalid(detail, field=kind, choices=names)
    return kinds


def _file_mark(raw: list[RawColumn], source: Source) -> str | None:
    """The decimal mark for columns whose own cells, such as 1.234, do not show it."""
    if source.separator is None:
        return None  # a workbook's numbers are numbers; what is typed as text follows no rule
    proven = {column.proven_mark for column in raw} - {None}
    if proven:
        return proven.pop() if len(proven) == 1 else None
    has_comma = any("," in column.numerals for column in raw if column.has_numbers)
    if source.separator == "semicolon":
        has_point = any("." in column.numerals for column in raw if column.has_numbers)
        return None if has_point else "comma"
    return None if has_comma or source.separator == "tab" else "point"
