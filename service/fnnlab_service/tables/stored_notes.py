"""Notes that uploads of version 0.1 hold. Their words stay here so that they stay translated."""

from fnnlab_shared.i18n import marked

NOTES = (
    marked(
        "Not suggested as features: {names}. They seem to identify rows, never vary or are often "
        "missing. You can still choose them."
    ),
    marked("Skipped row(s) {rows}: comments, headings, totals or a footer."),
    marked("Skipped row(s) {rows}: another table."),
    marked(
        "Row {row} may start another table, but was kept. To read that table, choose it as the "
        "header row."
    ),
    marked("{name!r}: read {cell} in row {row} as {value:.15g}."),
    marked("Skipped row(s) {rows} above the data."),
    marked("Row(s) {rows} are short; their last cells count as missing."),
    marked("Row(s) {rows} may be totals, but were kept. If they are, delete them."),
    marked("Skipped the totals in row(s) {rows}."),
)
