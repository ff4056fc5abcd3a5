"""The ready-made requests, and what follows from changing one."""

import tomllib
from collections.abc import Callable, Mapping
from contextlib import suppress
from copy import deepcopy
from importlib.resources import files
from typing import Any

from fnnlab_service.studies.projections import plan_projection
from fnnlab_service.studies.settings import SETTINGS
from fnnlab_service.studies.texts import in_language
from fnnlab_shared.datasets.catalogue import Dataset
from fnnlab_shared.errors import Invalid, NotFound
from fnnlab_shared.i18n import _
from fnnlab_shared.planning.resolve import resolve
from fnnlab_shared.specs.base import parse
from fnnlab_shared.specs.findings import Topic
from fnnlab_shared.specs.kinds import kind_of, kinds_taking, takes
from fnnlab_shared.specs.limits import Limits
from fnnlab_shared.specs.projections import ProjectionRequest
from fnnlab_shared.specs.run import RunRequest, merged, nested

Find = Callable[[str], Dataset | None]
TOPICS = tomllib.loads(files("fnnlab_data").joinpath("topics.toml").read_text("utf-8"))
# What an example sets for the sake of its own data, and a change of which makes that unsuitable.
TUNED_TO = {
    "dataset": ("features", "generator", "derived", "split.train", "gamma", "components"),
    "features": ("gamma", "components"),
    "normalize": ("gamma",),
}


def example(name: str) -> Topic:
    if name not in TOPICS:
        raise NotFound(_("There is no topic {name!r}.", name=name), choices=list(TOPICS))
    texts = {key: in_language(TOPICS[name][key]) for key in ("title", "description")}
    return Topic(id=name, **deepcopy(TOPICS[name]) | texts)


def changed(name: str, changes: Mapping[str, Any], limits: Limits, find: Find) -> Topic:
    topic = example(name)
    request, prefix = topic.request, "base." * (topic.route == "studies")
    run = request.get("base", request)
    new = {
        key
        for key in (*TUNED_TO, "target")
        if changes.get(prefix + key, run.get(key)) != run.get(key)
    }
    for path in (path for key in new for path in TUNED_TO.get(key, ())):
        section, _dot, key = path.rpartition(".")
        (run.get(section, {}) if section else run).pop(key, None)
    if "target" in new and "features" in run:
        run["features"] = [each for each in run["features"] if each != changes[f"{prefix}target"]]
    for path, value in changes.items():
        _put(topic, path, value)
    with suppress(Invalid):  # it is refused, with the reason, when it is submitted
        if topic.route == "projections":
            spec = plan_projection(parse(ProjectionRequest, request), limits, find).spec
            topic.filled_in = spec.model_dump()
        elif topic.route == "studies":
            _fit_study(request, changes, bool(new), limits, find)
    return topic


def _put(topic: Topic, path: str, value: Any) -> None:
    *outer, last = path.split(".")
    inner = topic.request
    for key in outer:
        inner = inner.setdefault(key, {})
        if not isinstance(inner, dict):
            raise Invalid(_("This key is not known."), field=path, choices=topic.settings)
    inner[last] = value


def _fit_study(
    study: dict[str, Any], changes: Mapping[str, Any], new_data: bool, limits: Limits, find: Find
) -> None:
    """Only what the example chose is given up, and never what the user did."""
    base, vary = study["base"], study["vary"]
    training = parse(RunRequest, base).training
    if not isinstance(vary, dict):
        return

    for path in vary:  # varying k asks for the neighbours
        if not takes(kind_of(base), path) and "base.model.kind" not in changes:
            base["model"] = {"kind": kinds_taking(path)[0]}

    def works(*layer: Any) -> bool:
        with suppress(Invalid):
            return bool(resolve(parse(RunRequest, merged(base, nested(*layer))), limits, find))
        return False

    if training.optimizer == "exact" and "base.training.optimizer" not in changes:
        if "architecture.hidden" in vary:
            del base["training"]["optimizer"]
        elif new_data and not works("task", None):  # for classes, the same model by descent
            del base["training"]["optimizer"]
            base["architecture"] = {"hidden": []} | base.get("architecture", {})
    if new_data and "vary" not in changes and works("task", None):
        [(path, values)] = vary.items()
        usable, other = [each for each in values if works(path, each)], "training.learning_rate"
        study["vary"] = {path: usable} if len(usable) > 1 else {other: SETTINGS[other].series}
