"""A model's work, written out as a pupil would do it. There is a file for each kind."""

from collections.abc import Callable
from typing import Any

from fnnlab_service.inspection.fitted import FittedModel
from fnnlab_service.studies.explanations import neighbours, perceptron, tree
from fnnlab_service.studies.explanations.scene import Scene
from fnnlab_shared.errors import NotFound
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.explanations import Explanation, Focus

EXPLAINERS: dict[str, Callable[[Scene, Any], dict[str, Any]]] = {
    "perceptron": perceptron.explain,
    "neighbours": neighbours.explain,
    "tree": tree.explain,
}


def explanation(model: FittedModel, focus: Focus, with_map: bool = False) -> Explanation:
    if (explain := EXPLAINERS.get(model.spec.model.kind)) is None:
        raise NotFound(_("A network is explained by its weights, its units and a trace."))
    scene = Scene(model, focus)
    found = Explanation(
        epoch=model.epoch, classes=scene.chosen.classes, **explain(scene, model.predictor)
    )
    if with_map:
        found.panels.insert(0, scene.map_with(found.overlay))
    return found
