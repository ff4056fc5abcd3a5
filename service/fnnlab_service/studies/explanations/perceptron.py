"""One learning step of a perceptron: the row that was wrong, and what that did to the line."""

from typing import Any

import numpy as np

from fnnlab_service.studies.drawing import mark
from fnnlab_service.studies.explanations.scene import Scene, factor, figure, joined
from fnnlab_shared.i18n import _
from fnnlab_shared.maths.arrays import Floats
from fnnlab_shared.maths.perceptron import LAST_WRONG, ROUNDING, SEEN, SINGLE_STEPS, fires
from fnnlab_shared.models.perceptron import Perceptron
from fnnlab_shared.specs.findings import Mark

MOST_INPUTS, MOST_UNITS = 12, 4  # in the table, and on the map


def explain(scene: Scene, model: Perceptron) -> dict[str, Any]:
    return _Step(scene, model).written_out()


class _Step:
    def __init__(self, scene: Scene, model: Perceptron) -> None:
        self.scene, self.model, self.facts = scene, model, model.facts()
        self.rate, self.epoch = scene.spec.training.learning_rate, scene.model.epoch
        self.before, self.after = (self._clean(model.arrays[n]) for n in ("before", "weights"))
        self.rows = scene.training[model.order]  # in the order of learning
        self.passes, self.at = divmod(int(model.arrays["tally"][LAST_WRONG]) - 1, len(self.rows))
        self.is_single = 0 < self.epoch == self.facts["corrections"] <= SINGLE_STEPS
        self.unit_names = scene.chosen.classes[-len(self.after) :]

    def _clean(self, numbers: Floats) -> Floats:
        return np.where(np.abs(numbers) < ROUNDING * self.rate, 0.0, numbers)

    def written_out(self) -> dict[str, Any]:
        scene, (headline, *notes) = self.scene, self._story()
        overlay = self._lines("dashes", self.before, _("before")) * bool(self.epoch)
        overlay += self._lines("line", self.after, _("now")) + self._clash()
        if self.is_single:
            wrong = scene.chosen.inputs[self.rows[self.at]]
            overlay.append(scene.mark("points", wrong, _("wrong row")))
        values = _numbers(self.after) | {"next": self._next()} | self.facts
        if scene.point is not None:
            x = scene.inputs_of(scene.point)[0]
            answer = scene.chosen.classes[self.model.predict(x[None]).classes[0]]
            named = _(
                "{point} gets {name}.", point=scene.name_of(scene.point, scene.row), name=answer
            )
            units = range(min(len(self.after), MOST_UNITS))
            notes.append(" ".join([named, *(self._sum(unit, self.after, x) for unit in units)]))
            overlay.append(scene.mark("star", scene.point))
            values["sums"] = (self.after[:, :-1] @ x[:-1]).tolist()
        return {
            "headline": headline,
            "notes": notes,
            "table": self._table(),
            "hint": _("Tap a point to see its weighted sum."),
            "overlay": overlay,
            "values": values,
        }

    def _story(self) -> list[str]:
        scene, (inputs, wanted) = self.scene, self.model.lessons
        if not self.epoch:
            said = [_("Before the first row"), self._rule()]
        elif self.is_single:
            row, x = scene.number_of(self.rows[self.at]), inputs[self.at]
            said = [_("Pass {number}: row {row} was wrong.", number=self.passes + 1, row=row)]
            right = self.model.arrays["tally"][LAST_WRONG] - self.model.arrays["wrong before"] - 1
            said += [_("Right rows that it passed on the way: {count}.", count=int(right))] * bool(
                right
            )
            for unit in self._changed_units():
                y = int(wanted[self.at, unit])
                rule = _(
                    "It should be {y}, so each weight changes by rate · (y − output) · x = "
                    "{rate} · {error} · x. The threshold moves the other way.",
                    y=y,
                    rate=figure(self.rate),
                    error=factor(2 * y - 1),
                )
                said.append(f"{self._sum(unit, self.before, x)} {rule}")
        else:
            said = [_("After {corrections:,} correction(s) in {passes:,} pass(es)", **self.facts)]
            leaps = _("From step {step} on, the slider leaps over passes.", step=SINGLE_STEPS + 1)
            said += [leaps] * (self.epoch > SINGLE_STEPS)
        if self.facts["converged"]:
            said.append(_("Every training row is right now, so the perceptron has finished."))
        if scene.spec.normalize != "none":
            said.append(_("The inputs x are the features after scaling."))
        return said

    def _rule(self) -> str:
        if len(self.after) > 1:
            return _("Each class has a unit. The sum that lies furthest above its threshold wins.")
        return _(
            "If the weighted sum is above the threshold θ, the output is 1, which means {name}.",
            name=self.unit_names[0],
        )

    def _sum(self, unit: int, weights: Floats, x: Floats) -> str:
        *factors, bias = weights[unit]
        terms = joined(
            f"{factor(w)} · {factor(value)}" for w, value in zip(factors, x, strict=False)
        )
        output = int(fires(weights[unit] @ x, self.rate))
        return f"{self.unit_names[unit]}: " * (len(weights) > 1) + _(
            "{terms} = {total} {relation} θ = {threshold}: the output is {output}.",
            terms=terms,
            total=figure(self._clean(weights[unit, :-1] @ x[:-1]).item()),
            relation=">" if output else "≤",
            threshold=figure(-bias),
            output=output,
        )

    def _changed_units(self) -> list[int]:
        return [*map(int, np.flatnonzero((self.before != self.after).any(axis=1))[:MOST_UNITS])]

    def _table(self) -> list[list[str]]:
        names = [f"w ({name})" for name in self.scene.examples.input_names]
        shown = [*enumerate(names[:MOST_INPUTS]), (-1, _("Threshold θ"))]
        head = [_("Before"), _("Correction")] * bool(self.epoch)
        table, units = [["", *head, _("Now")]], range(min(len(self.after), MOST_UNITS))
        for unit in self._changed_units() if self.is_single else units:
            for at, name in shown:
                old, new = (w[unit, at] * (-1 if at < 0 else 1) for w in (self.before, self.after))
                cells = [figure(old), "+" * bool(new > old) + figure(new - old)] * bool(self.epoch)
                prefix = f"{self.unit_names[unit]}: " * (len(self.after) > 1)
                table.append([prefix + name, *cells, figure(new)])
        return table

    def _next(self) -> dict[str, Any] | None:
        """The correction that would follow, for a lesson to ask about."""
        inputs, wanted = self.model.lessons
        errors = wanted - fires(inputs @ self.after.T, self.rate)
        if not len(wrong := np.flatnonzero(errors.any(axis=1))):
            return None
        at = wrong[((wrong - self.model.arrays["tally"][SEEN]) % len(inputs)).argmin()]
        corrected = self._clean(self.after + self.rate * np.outer(errors[at], inputs[at]))
        return {"row": self.scene.number_of(self.rows[at])} | _numbers(corrected)

    def _lines(self, kind: str, weights: Floats, label: str) -> list[Mark]:
        """Where each unit's sum meets its threshold: that is found along the edges of the map."""
        scene, marks = self.scene, list[Mark]()
        if not scene.is_plain or len(weights) > MOST_UNITS:
            return marks
        around = [0, 1, 3, 2, 0]
        corners = np.array([(x, y) for y in scene.up for x in scene.grid.x])[around]
        inputs = scene.inputs_of(np.resize(scene.grid.points(), (4, len(scene.grid.typical))))
        for unit, sums in enumerate(weights @ inputs[around].T):
            edges = np.flatnonzero((sums[:-1] > 0) != (sums[1:] > 0))
            if len(edges) == 2:
                shares = sums[edges] / (sums[edges] - sums[edges + 1])
                x, y = (corners[edges] + shares[:, None] * np.diff(corners, axis=0)[edges]).T
                colour = unit if len(weights) > 1 else None
                marks.append(mark(kind, x, y, label * (not marks), colour))
        return marks

    def _clash(self) -> list[Mark]:
        """The rows that no line can separate, each side's joined up."""
        scene, own = self.scene, self.model.arrays
        if not len(own.get("clash", ())) or len(scene.chosen.features) > 2 or not scene.is_plain:
            return []
        return [
            scene.mark(
                kind,
                scene.chosen.inputs[np.resize(rows, len(rows) + (len(rows) > 2))],
                "",
                scene.chosen.targets[rows[0]],
            )
            for rows in self.model.clashing_rows()
            for kind in ("dashes", "points")
        ]


def _numbers(weights: Floats) -> dict[str, Any]:
    """A rule is a unit's weights, and then its threshold."""
    rules = np.column_stack([weights[:, :-1], -weights[:, -1]]) + 0.0
    return {"rules": rules.tolist()}
