"""The ready-made requests, and what follows from changing one."""

import tomllib
from collections.abc import Mapping
from copy import deepcopy
from importlib.resources import files
from typing import Any

from fnnlab_service.studies.texts import in_language
from fnnlab_shared.errors import Invalid, NotFound
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.findings import Topic

TOPICS = tomllib.loads(files("fnnlab_data").joinpath("topics.toml").read_text("utf-8"))


def topic(name: str, changes: Mapping[str, Any]) -> Topic:
    if name not in TOPICS:
        raise NotFound(_("There is no topic {name!r}.", name=name), choices=list(TOPICS))
    texts = {key: in_language(TOPICS[name][key]) for key in ("title", "description")}
    found = Topic(id=name, **deepcopy(TOPICS[name]) | texts)
    _drop_what_no_longer_fits(found.request, changes)
    for path, value in changes.items():
        *outer, last = path.split(".")
        inner = found.request
        for key in outer:
            inner = inner.setdefault(key, {})
            if not isinstance(inner, dict):
                raise Invalid(_("This key is not known."), field=path, choices=found.settings)
        inner[last] = value
    return found


def _drop_what_no_longer_fits(request: dict[str, Any], changes: Mapping[str, Any]) -> None:
    run, start = (request["base"], "base.") if "base" in request else (request, "")
    if changes.get(f"{start}dataset", run.get("dataset")) != run.get("dataset"):
        for key in ("features", "generator"):
            run.pop(key, None)
    if f"{start}target" in changes:
        run.pop("features", None)
    varied, training = changes.get("vary"), run.get("training", {})
    widths_vary = isinstance(varied, dict) and "architecture.hidden" in varied
    if widths_vary and training.get("optimizer") == "exact":
        del training["optimizer"]
