"""Datasets, and the ones that are built in."""

import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from importlib.resources import files
from typing import Any
from weakref import WeakValueDictionary

from fnnlab_shared.datasets.generators import ANY_NUMBER_OF_CLASSES, generate
from fnnlab_shared.datasets.handwriting import handwriting, mnist
from fnnlab_shared.datasets.pictures import picture_settings
from fnnlab_shared.datasets.table import Table
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.limits import Limits, at_most
from fnnlab_shared.specs.run import Generator

PICTURES = {"handwriting": (handwriting, 6000), "mnist": (mnist, 4000)}  # and their training rows
_in_use = WeakValueDictionary[tuple[str, str], Table]()  # so that a study's runs share theirs


@dataclass(frozen=True)
class Dataset:
    id: str
    title: str
    suggested: dict[str, Any]  # a part of a run's spec
    load: Callable[[], Table] | None  # None for a generated dataset
    description: str = ""
    source: str = ""
    licence: str = ""
    image: list[int] | None = None  # height and width, if the features are a picture's pixels
    uploaded: bool = False
    tuned: bool = False  # its settings follow its columns. Uploads of version 0.1 keep their own

    @property
    def credit(self) -> str:
        if self.uploaded:
            return ". ".join(filter(None, (self.title, self.source)))
        return f"{self.title}. {self.source.rstrip('.')}. Licence: {self.licence}."

    def generator(self, asked: Generator | None) -> Generator | None:
        """What was asked for, over what the dataset suggests."""
        if self.load:
            return asked
        return Generator(
            **self.suggested["generator"] | (asked.model_dump(exclude_unset=True) if asked else {})
        )

    def table(self, generator: Generator | None, limits: Limits) -> Table:
        if self.load and not generator:
            return self.load()
        if self.load or not (generator := self.generator(generator)):
            raise Invalid(_("This is a fixed table, not a generated one."), field="generator")
        at_most(limits.max_rows, generator.size, _("rows"), "generator.size")
        at_most(limits.max_classes, generator.classes, _("classes"), "generator.classes")
        if generator.classes != 2 and self.id not in ANY_NUMBER_OF_CLASSES:
            detail = _("Only blobs and spiral can have another number of classes.")
            raise Invalid(detail, field="generator.classes")
        if generator.size < generator.classes:
            raise Invalid(_("Each class needs at least one row."), field="generator.size")
        if (table := _in_use.get(name := (self.id, generator.model_dump_json()))) is None:
            table = _in_use[name] = generate(self.id, generator)
        return table


@cache
def catalogue() -> dict[str, Dataset]:
    entries = tomllib.loads(files("fnnlab_data").joinpath("catalogue.toml").read_text("utf-8"))
    datasets = {}
    for name, entry in entries.items():
        file = entry.pop("file", None)
        load: Callable[[], Table] | None = partial(_read, file) if file else None
        if name in PICTURES:
            load, rows = PICTURES[name]
            entry["suggested"] = picture_settings(rows, **entry["suggested"])
        datasets[name] = Dataset(name, load=load, **entry)
    return datasets


def built_in(name: str) -> Dataset | None:
    return catalogue().get(name.casefold())


@cache
def _read(name: str) -> Table:
    return Table.from_clean_csv(files("fnnlab_data").joinpath(name).read_text("utf-8"))
