"""Findings in the terminal."""

import numpy as np
from rich.table import Table
from rich.text import Text

from fnnlab.cli import charts
from fnnlab.cli.options import Showing
from fnnlab.cli.output import console, print_json, say, table
from fnnlab.cli.text import printable
from fnnlab.findings import Findings
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.findings import Strip
from fnnlab_shared.wording import against

MOST_PANELS = MOST_STRIPS = 2
ABREAST = 4


def describe(findings: Findings) -> None:
    say()
    for panel in findings.panels[:MOST_PANELS]:
        say(f"{panel.title}: {against([panel.y.label, panel.x.label or _('rank')])}", "bold")
        console.print(charts.panel(panel, min(console.width, 80), console.is_terminal), "")
    for strip in findings.strips[:MOST_STRIPS]:
        _print_strip(strip)
    if len(findings.strips) > MOST_STRIPS:
        say(_("For all the pictures, add: -o pictures.png"))
    if findings.table:
        console.print(table(findings.table[0], findings.table[1:], left=1), "")
    say(findings.headline, "bold")
    for note in findings.notes:
        say(note)


def _print_strip(strip: Strip) -> None:
    pictures = [charts.picture(np.array(each), strip.signed) for each in strip.pictures[:ABREAST]]
    count = console.width // (len(pictures[0].plain.partition("\n")[0]) + 2)
    grid = Table.grid(padding=(0, 2))
    grid.add_row(*pictures[:count])
    grid.add_row(
        *(Text(printable(each), justify="center") for each in strip.captions[: min(count, ABREAST)])
    )
    say(strip.label, "bold")
    console.print(grid)


def present(findings: Findings, showing: Showing) -> None:
    print_json(findings) if showing.as_json else describe(findings)
    save(findings, showing)


def save(findings: Findings, showing: Showing) -> None:
    for path in showing.out or ():
        findings.save(path)
        if not showing.as_json:
            say(_("Saved {path}", path=path))
