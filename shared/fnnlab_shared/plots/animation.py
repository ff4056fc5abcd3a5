"""A GIF of the regions forming."""

import io
from bisect import bisect_right
from collections.abc import Iterator, Sequence

import numpy as np
from PIL import Image

from fnnlab_shared.plots.canvas import Sheet
from fnnlab_shared.plots.maps import draw_legend, draw_map
from fnnlab_shared.plots.shown_run import ShownRun

MOST_PICTURES = 60
PICTURE_MS, LAST_PICTURE_MS = 180, 2500
MAP, COLUMN, LEFT, TOP = 3.2, 3.9, 0.65, 0.65


def animation(shown_runs: Sequence[ShownRun]) -> bytes:
    pictures = list(_pictures(shown_runs))
    # One palette for all, so that a colour that stays does not flicker.
    palette = pictures[-1].quantize(255, Image.Quantize.FASTOCTREE)
    first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in pictures)
    durations = [PICTURE_MS] * len(rest) + [LAST_PICTURE_MS]
    file = io.BytesIO()
    first.save(
        file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0, optimize=False
    )
    return file.getvalue()


def _pictures(shown_runs: Sequence[ShownRun]) -> Iterator[Image.Image]:
    epochs = sorted({epoch for shown_run in shown_runs for epoch in shown_run.frames})
    shown = np.unique(np.linspace(0, len(epochs) - 1, MOST_PICTURES).round().astype(int))
    sheet = Sheet(LEFT + COLUMN * len(shown_runs) - 0.5, TOP + MAP + 0.85, dpi=100)
    panels = []
    for column, shown_run in enumerate(shown_runs):
        axes = sheet.place(LEFT + COLUMN * column, TOP, MAP, MAP)
        sheet.write(LEFT + COLUMN * column, TOP - 0.33, shown_run.label, fontsize=11, weight="bold")
        redraw = draw_map(axes, shown_run, shown_run.heatmap(shown_run.frames[0]), "probability")
        panels.append((shown_run, axes, redraw, axes.set_title("", loc="left", fontsize=10, pad=4)))
    draw_legend(sheet, shown_runs[0], LEFT - 0.15, TOP + MAP + 0.42)

    # Axes and labels are drawn once; each picture redraws only what changes.
    sheet.raster.draw()
    background = sheet.raster.copy_from_bbox(sheet.bbox)
    for index in shown:
        sheet.raster.restore_region(background)
        for shown_run, axes, redraw, title in panels:
            epoch = shown_run.frames[bisect_right(shown_run.frames, epochs[index], lo=1) - 1]
            title.set_text(shown_run.caption(epoch))
            changed = redraw(shown_run.heatmap(epoch))
            for artist in (axes.patch, changed, *axes.collections, *axes.spines.values(), title):
                axes.draw_artist(artist)
        yield Image.fromarray(np.asarray(sheet.raster.buffer_rgba())).convert("RGB")
