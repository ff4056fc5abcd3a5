"""From what was typed to the thing that it stands for."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TypeVar

from fnnlab.client import Client
from fnnlab.errors import Invalid, NotFound
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.collections import Collection
from fnnlab_shared.specs.datasets import DatasetInfo
from fnnlab_shared.specs.lms import Platform
from fnnlab_shared.specs.people import Classroom, Key, Seat

Named = TypeVar("Named", Classroom, Collection, DatasetInfo, Key, Platform, Seat)


def _find(
    kind: str, which: str, things: Iterable[Named], names: Callable[[Named], list[str | None]]
) -> Named:
    """By its id, or else by any of its `names`, of which the first is the usual one."""
    every, typed = list(things), which.casefold()
    found = [each for each in every if each.id == typed]
    found = found or [
        each for each in every if typed in (name.casefold() for name in names(each) if name)
    ]
    if not found:
        raise NotFound(
            _("There is no {kind} {name!r}.", kind=kind, name=which),
            choices=[names(each)[0] or each.id for each in every],
        )
    if len(found) > 1:
        raise Invalid(
            _("More than one {kind} is called {name!r}.", kind=kind, name=which),
            choices=[each.id for each in found],
        )
    return found[0]


def find_class(client: Client, which: str) -> Classroom:
    found = _find(_("class"), which, client.classes, lambda each: [each.name, each.external_id])
    return client.classes.get(found.id)


def find_seat(classroom: Classroom, which: str) -> Seat:
    return _find(
        _("seat"),
        which,
        classroom.seats,
        lambda s: [s.pseudonym, s.pseudonym.split()[-1], s.external_id],
    )


def find_dataset(client: Client, which: str) -> DatasetInfo:
    if re.fullmatch(r"[\w-]+", which):  # an id needs no list
        with suppress(NotFound):
            return client.datasets.get(which)
    return _find(_("dataset"), which, client.datasets, lambda each: [each.owner and each.title])


def find_collection(collections: Iterable[Collection], which: str) -> Collection:
    return _find(_("collection"), which, collections, lambda each: [each.name])


def find_key(client: Client, which: str) -> Key:
    return _find(_("key"), which, client.keys, lambda each: [each.name])


def find_platform(client: Client, which: str) -> Platform:
    return _find(_("platform"), which, client.platforms, lambda each: [each.name])
