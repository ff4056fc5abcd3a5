"""Findings in the terminal."""

import numpy as np
from rich.text import Text

from fnnlab.cli import charts
from fnnlab.cli.options import Showing
from fnnlab.cli.output import console, say, table
from fnnlab.findings import Findings

MOST_PANELS = 2


def describe(findings: Findings) -> None:
    say()
    for panel in findings.panels[:MOST_PANELS]:
        say(f"{panel.title}: {panel.y.label} against {panel.x.label or 'rank'}", "bold")
        console.print(charts.panel(panel, min(console.width, 80), console.is_terminal), "")
    for strip in findings.strips[:2]:
        say(strip.label, "bold")
        console.print(charts.picture(np.hstack(strip.pictures[:4])), Text())
    if findings.table:
        console.print(table(findings.table[0], findings.table[1:], left=1), "")
    say(findings.headline, "bold")
    for note in findings.notes:
        say(note)


def save(findings: Findings, showing: Showing) -> None:
    for path in showing.out or ():
        findings.save(path)
        if not showing.as_json:
            say(f"Saved {path}")
