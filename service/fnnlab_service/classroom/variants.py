"""One seat's variant of a lesson: its drawn numbers, put into texts and experiments."""

import hashlib
import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import numpy as np

from fnnlab_service.classroom.lesson_file import Lesson, Question, Variable
from fnnlab_service.store.answers import Value
from fnnlab_service.studies.texts import Text, in_language
from fnnlab_shared.datasets.catalogue import Dataset
from fnnlab_shared.i18n import language
from fnnlab_shared.planning.resolve import Plan, complete, resolve
from fnnlab_shared.specs.bandits import GameRequest
from fnnlab_shared.specs.base import parse
from fnnlab_shared.specs.kinds import handed_to, kind_of
from fnnlab_shared.specs.limits import Limits
from fnnlab_shared.specs.run import RunRequest, RunSpec, nested
from fnnlab_shared.specs.study import combinations, member_request
from fnnlab_shared.wording import flatten

PLACEHOLDER = re.compile(r"(-?)\{\{(\w+)\}\}")
FORMULA = re.compile(r"(\$\$.*?\$\$|\$.*?\$)", re.DOTALL)

Find = Callable[[str], Dataset | None]


class Variant:
    def __init__(self, lesson: Lesson, seed: str, limits: Limits, find: Find) -> None:
        self.lesson, self.seed, self.limits, self.find = lesson, seed, limits, find
        self.values = {name: self._draw(name, each) for name, each in lesson.variables.items()}
        self.spec, self.plan = cache(self._spec), cache(self._plan)
        self.example = cache(self._example)
        # By owner, experiment and side: how far their runs have been looked at, and those that fit.
        self.matches: dict[tuple[str, str, int], tuple[int, list[str]]] = {}

    def _chance(self, purpose: str) -> int:
        # A hash, so that no release of any library can change an assignment that has been given.
        return int.from_bytes(hashlib.sha256(f"{self.seed} {purpose}".encode()).digest())

    def _draw(self, name: str, variable: Variable) -> float:
        position = self._chance(name) % variable.count
        while variable.value(position) in variable.without:
            position = (position + 1) % variable.count
        return variable.value(position)

    @property
    def game(self) -> GameRequest | None:
        """Its name is this variant's alone, so that every device finds the same game."""
        step, name = self.lesson.game, f"lesson {self._chance('the game') % 10**18}"
        return parse(GameRequest, self.data(step.start) | {"name": name}) if step else None

    def order(self, question: Question) -> list[int]:
        """The options as this seat sees them, by their positions in the file."""
        return sorted(
            range(len(question.options)), key=lambda at: self._chance(f"{question.id} {at}")
        )

    def data(self, value: Any, path: str = "") -> Any:
        """Put in the number where a whole value is "{{name}}" or "-{{name}}", and in formulas."""
        if isinstance(value, dict):
            return {key: self.data(inner, key) for key, inner in value.items()}
        if isinstance(value, list):
            return [self.data(inner, path) for inner in value]
        if isinstance(value, str) and path.endswith("formula"):
            terms = {
                n: f"({shown(v, True)})" if v < 0 else shown(v, True)
                for n, v in self.values.items()
            }
            return PLACEHOLDER.sub(lambda found: found[1] + terms.get(found[2], found[0]), value)
        found = PLACEHOLDER.fullmatch(value) if isinstance(value, str) else None
        if found and found[2] in self.values:
            return -self.values[found[2]] if found[1] else self.values[found[2]]
        return value

    def text(self, text: Text, **more: Value | str) -> str:
        return with_values(text, self.values | more)

    def request(self, experiment: str, run: int | None, changes: dict[str, Any]) -> RunRequest:
        """The experiment's preset; for a comparison, that of its left (0) or right (1) run."""
        preset = self.lesson.experiments[experiment]
        varied = [*combinations(self.data(preset.vary))][run] if run is not None else {}
        base = self.data(preset.base)
        if "model.kind" in changes:
            base = handed_to(kind_of(nested("model.kind", changes["model.kind"])), base)
        return member_request(base, preset.vary, varied, self.data(changes))

    def _spec(self, experiment: str, run: int | None) -> RunSpec:
        """Also for a network that cannot be trained."""
        request = self.request(experiment, run, {})
        if "initial_weights" in self.lesson.experiments[experiment].free:
            return complete(request, self.limits, self.find)[2]
        return self.plan(experiment, run).spec

    def _plan(self, experiment: str, run: int | None) -> Plan:
        return resolve(self.request(experiment, run, {}), self.limits, self.find)

    def _example(self, question_id: str) -> Plan:
        """The lesson's own way to a question's goal."""
        goal = self.lesson.questions[question_id][1].goal
        assert goal is not None
        return resolve(self.request(goal.experiment, 0, goal.example), self.limits, self.find)

    def free_settings(self, experiment: str, spec: RunSpec) -> dict[str, Any]:
        free = self.lesson.experiments[experiment].free
        return {path: value for path, value in flatten(spec).items() if _is_within(path, free)}

    def locked_settings(self, experiment: str, spec: RunSpec) -> dict[str, Any]:
        preset = self.lesson.experiments[experiment]
        loose = ["heatmaps", *preset.free, *preset.following]
        return {path: value for path, value in flatten(spec).items() if not _is_within(path, loose)}

    def runs_of(self, experiment: str) -> range:
        return range(2 if self.lesson.experiments[experiment].vary else 1)


def _is_within(path: str, settings: list[str]) -> bool:
    return path in settings or path.partition(".")[0] in settings


def with_values(text: Text, known: Mapping[str, Value | str]) -> str:
    def filled(found: re.Match[str]) -> str:
        sign, name = found.groups()
        if name not in known:
            return found[0]
        value, in_formula = known[name], found.string.startswith("$")
        if sign and isinstance(value, int | float) and value < 0:
            follows_a_term = found.string[: found.start()][-1:].isalnum()
            return "+" * follows_a_term + shown(-value, in_formula)
        return sign + shown(value, in_formula)

    pieces = FORMULA.split(in_language(text).strip())
    return "".join(PLACEHOLDER.sub(filled, piece) for piece in pieces)


def shown(value: Value | str, in_formula: bool = False) -> str:
    """A formula is written with a point in every language."""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return f"({'; '.join(shown(each, in_formula) for each in value)})"
    text = np.format_float_positional(
        value + 0.0, 6 if value % 1 else None, fractional=False, trim="-"
    )
    return text.replace(".", ",") if language.get() == "de" and not in_formula else text


def answer_text(question: Question, value: Value) -> str:
    if question.percent:
        return f"{shown(np.multiply(100, value).round(1).tolist())} %"
    return shown(value)
