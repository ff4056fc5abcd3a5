"""Settling whether a run's pictures are augmented. A default gives way, and a choice is refused."""

from typing import Any

from fnnlab_shared.datasets.catalogue import Dataset
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.run import Augment, Derived, RunSpec

OFF = Augment(enabled=False)


def image_of(dataset: Dataset, features: list[str]) -> list[int] | None:
    """Height and width, if these features are whole pictures."""
    return dataset.image if features == dataset.suggested["features"] else None


def settle_augment(dataset: Dataset, spec: RunSpec, asked: dict[str, Any]) -> RunSpec:
    if spec.augment.enabled and (obstacle := _obstacle(dataset, spec)):
        if asked.get("augment"):
            raise obstacle
        return spec.model_copy(update={"augment": OFF})
    return spec


def _obstacle(dataset: Dataset, spec: RunSpec) -> Invalid | None:
    if not image_of(dataset, spec.features) or spec.derived != Derived():
        detail = _("Augmentation needs pictures, with all their pixels and no other inputs.")
        return Invalid(detail, field="augment.enabled")
    if spec.task == "autoencoder" or spec.training.optimizer == "exact":
        detail = _("Augmentation is for a network that learns its target step by step.")
        return Invalid(detail, field="augment.enabled")
    if spec.normalize not in ("common", "none"):
        detail = _("Augmentation moves ink from pixel to pixel, so all need the same scale.")
        return Invalid(detail, field="normalize", choices=["common", "none"])
    return None
