"""How a study is put into words and laid along an axis."""

from typing import Any

import numpy as np

from fnnlab_service.studies.drawing import axis, category_axis
from fnnlab_service.studies.settings import setting_name
from fnnlab_service.studies.statistics import StudyResults
from fnnlab_shared.datasets.splits import part_names
from fnnlab_shared.i18n import _, number, translated
from fnnlab_shared.specs.choices import CHOICES
from fnnlab_shared.specs.findings import Axis
from fnnlab_shared.specs.study import Spread


class Labels:
    """How a study's settings, parts and scores are written, and where each setting lies."""

    def __init__(self, results: StudyResults) -> None:
        design = results.study.design
        self.metric, self.settings = design.metric, results.settings
        self.varied = ", ".join(map(setting_name, design.vary)) or _("Setting")
        self.values = [", ".join(map(value_text, each.values())) or "–" for each in self.settings]
        self.parts = part_names()
        names = {"accuracy": _("Accuracy, %"), "r2": "R²"}
        self.score_name = names.get(self.metric, self.metric.upper())
        self.unit = 100 if self.metric == "accuracy" else 1
        scores = [
            abs(v) for at in results.ranking[:1] for v in results.scores(at, results.part).values()
        ]
        # The best setting's score gets three digits.
        size = np.floor(np.log10(max([*scores, 1e-6])))
        self.decimals = 1 if self.unit > 1 else int(np.clip(2 - size, 0, 8))
        self.places, self.axis = self._placed()

    def _placed(self) -> tuple[np.ndarray, Axis]:
        values = [value for each in self.settings for value in each.values()]
        # A single layer stands for its width.
        values = [v[0] if isinstance(v, list) and len(v) == 1 else v for v in values]
        if len(values) == len(self.settings) > 2 and all(type(v) in (int, float) for v in values):
            places = np.array(values, float)
            is_wide = places.max() > 40 * places[places > 0].min(initial=np.inf)
            if (np.diff(places) > 0).all() and not (is_wide and places[0] <= 0):
                return places, axis(self.varied, places, log=is_wide)
        return np.arange(len(self.settings)), category_axis(self.varied, self.values)

    def of(self, setting: int) -> str:
        changes = self.settings[setting].items()
        named = (
            value_text(v) if isinstance(v, str | dict) else f"{setting_name(path)} {value_text(v)}"
            for path, v in changes
        )
        return ", ".join(named) or _("This setting")

    def score(self, value: float, sign: str = "") -> str:
        return number(
            value * self.unit, sign + (f".{self.decimals}f" if abs(value) < 1e9 else ".3g")
        )

    def spread(self, spread: Spread | None) -> str:
        if spread is None:
            return "–"
        deviation = "" if spread.deviation is None else f" ± {self.score(spread.deviation)}"
        return self.score(spread.mean) + deviation


def value_text(value: Any) -> str:
    if isinstance(value, bool):
        return "✓" if value else "✗"
    if isinstance(value, list):
        return "-".join(map(value_text, value))[:60] or "0"
    if isinstance(value, dict):
        named = (f"{k} " * (not isinstance(v, str)) + value_text(v) for k, v in value.items())
        return ", ".join(named)[:60]
    if isinstance(value, str) and value in (titles := CHOICES["kind"] | CHOICES["criterion"]):
        return translated(titles[value])
    if value in ("cce", "mse", "bce"):
        return str(value).upper()
    if isinstance(value, float):
        return number(value, ".3g")
    return "–" if value is None else str(value)[:60]
