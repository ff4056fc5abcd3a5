"""The handout: for each run the probabilities above the decisions, and beside them the curves."""

from collections.abc import Sequence
from textwrap import wrap

from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _
from fnnlab_shared.plots.canvas import FAINT, Sheet
from fnnlab_shared.plots.curves import TITLES, draw_curves, draw_key
from fnnlab_shared.plots.maps import draw_legend, draw_map, slice_note
from fnnlab_shared.plots.palette import RUN_COLOURS
from fnnlab_shared.plots.rows import draw_agreement, draw_misread
from fnnlab_shared.plots.shown_run import ShownRun
from fnnlab_shared.results.heatmaps import Heatmap
from fnnlab_shared.specs.study import is_a_race
from fnnlab_shared.wording import against, epoch_name, headline, shared_settings, verdict

# In inches. Two runs fill a landscape A4 page.
MAP, COLUMN, LEFT, TOP, ROW = 2.85, 3.5, 0.7, 1.42, 3.5
CURVES, HEIGHT, LINE = 3.7, 8.5, 0.18
LETTERS_AN_INCH = 118  # of bold type, at a size of one point


def comparison_figure(shown_runs: Sequence[ShownRun], epoch: int) -> Sheet:
    if len(shown_runs) > len(RUN_COLOURS):
        raise Invalid(
            _(
                "A figure has room for {most} runs, not {count}.",
                most=len(RUN_COLOURS),
                count=len(shown_runs),
            )
        )
    curves_left = LEFT + COLUMN * len(shown_runs) + 0.1
    warnings = _warnings(shown_runs, curves_left + CURVES - LEFT)
    sheet = Sheet(curves_left + CURVES + 0.25, HEIGHT + LINE * len(warnings))
    for line, text in enumerate(warnings):
        sheet.write(LEFT, HEIGHT + LINE * (line + 0.2), text, fontsize=9)
    states = [shown_run.state for shown_run in shown_runs]
    title = verdict(states) if len(states) > 1 else headline(states[0])
    title = title or against([shown_run.label for shown_run in shown_runs])
    size = min(13, LETTERS_AN_INCH * (curves_left + CURVES - LEFT) / len(title))
    sheet.write(LEFT, 0.38, title, fontsize=max(size, 8), weight="bold")
    settings = shared_settings(states)
    size = min(9.5, 1.1 * LETTERS_AN_INCH * (curves_left + CURVES - LEFT) / (len(settings) or 1))
    sheet.write(LEFT, 0.63, settings, fontsize=max(size, 6.5), color=FAINT)

    for column, shown_run in enumerate(shown_runs):
        heatmap, left = shown_run.heatmap(epoch), LEFT + COLUMN * column
        if len(shown_runs) > 1:
            name = shown_run.label if len(shown_run.label) < 34 else shown_run.label[:32] + "…"
            sheet.write(
                left, TOP - 0.32, name, fontsize=11, weight="bold", color=RUN_COLOURS[column]
            )
        _draw_column(sheet, shown_run, heatmap, left)
    if not states[0].data.image:
        draw_legend(sheet, shown_runs[0], LEFT - 0.15, TOP + ROW + MAP + 0.38)
    sheet.write(LEFT, 0.83, slice_note(shown_runs[0]), fontsize=8, color=FAINT)

    scores = [score for score in TITLES if all(score in e.metrics.train for e in shown_runs)]
    scores = scores[: 3 if is_a_race(states) else 1]
    gap = 0.55
    height = (ROW + MAP + gap) / len(scores) - gap
    for row, score in enumerate(scores):
        axes = sheet.place(curves_left, TOP + row * (height + gap), CURVES, height)
        draw_curves(axes, shown_runs, score)
        if row == 0:
            draw_key(axes, shown_runs)
    axes.set_xlabel(epoch_name([state.spec for state in states]), fontsize=9, labelpad=2)
    return sheet


def _warnings(shown_runs: Sequence[ShownRun], inches: float) -> list[str]:
    """As lines. A handout goes round without the terminal that it came from."""
    advice = [each.state.summary.advice if each.state.summary else [] for each in shown_runs]
    texts = dict.fromkeys(
        text if all(text in others for others in advice) else f"{shown_run.label}: {text}"
        for shown_run, own in zip(shown_runs, advice, strict=True)
        for text in own
    )
    return [line for text in texts for line in wrap(text, int(inches * LETTERS_AN_INCH / 9))]


def _draw_column(sheet: Sheet, shown_run: ShownRun, heatmap: Heatmap, left: float) -> None:
    epoch, image = heatmap.epoch, shown_run.state.data.image
    upper = sheet.place(left, TOP, MAP, ROW + MAP if image else MAP)
    if image:
        count = draw_misread(upper, shown_run, epoch, image)
        upper.set_title(
            _("Misread in epoch {epoch:,}: {count}", epoch=epoch, count=count),
            loc="left",
            fontsize=10,
            pad=4,
        )
        return
    lower = sheet.place(left, TOP + ROW, MAP, MAP)
    draw_map(upper, shown_run, heatmap, "probability")
    if heatmap.classes:
        draw_map(lower, shown_run, heatmap, "argmax")
        titles = (
            _("Probability: white is unsure"),
            _("Decision: {caption}", caption=shown_run.caption(epoch)),
        )
    else:
        draw_agreement(lower, shown_run, epoch)
        titles = _("Fit: {caption}", caption=shown_run.caption(epoch)), _("Predicted against true")
    for axes, title in zip((upper, lower), titles, strict=True):
        axes.set_title(title, loc="left", fontsize=min(10, 395 / len(title)), pad=4)
