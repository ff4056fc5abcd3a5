"""Who a point's neighbours are, and how they vote."""

from typing import Any

import numpy as np

from fnnlab_service.studies.explanations.scene import Scene, factor, figure, joined
from fnnlab_shared.datasets.splits import TEST, TRAIN, VALIDATION
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _
from fnnlab_shared.maths.arrays import Floats
from fnnlab_shared.models.neighbours import Neighbours
from fnnlab_shared.specs.findings import Mark

MOST_FEATURES, MOST_LISTED = 4, 25  # in the table


def explain(scene: Scene, model: Neighbours) -> dict[str, Any]:
    chosen, k, row, point = scene.chosen, scene.model.epoch, scene.row, scene.point
    if not k:
        raise Invalid(_("This must be at least {limit:g}.", limit=1), field="epoch")
    if point is None:  # a row that is not its own neighbour, if there is one
        row = int(np.isin(scene.examples.parts, (VALIDATION, TEST)).argmax())
        row = row if scene.examples.parts[row] <= TEST else int(scene.training[0])
        point = chosen.inputs[row]
    asked = scene.inputs_of(point)[:, :-1]
    near = scene.training[model.nearest.to(asked)[0, :k]]
    theirs, labels = scene.inputs_of(chosen.inputs[near])[:, :-1], chosen.targets[near]
    distances = np.hypot.reduce(np.abs(theirs - asked), axis=1)
    votes = np.bincount(labels, minlength=len(chosen.classes))

    gaps = (f"({figure(a)} − {factor(b)})²" for a, b in zip(asked[0], theirs[-1], strict=True))
    notes = [
        _(
            "The distance to row {row} is √({terms}) = {distance}.",
            row=scene.number_of(near[-1]),
            terms=joined(gaps),
            distance=figure(distances[-1]),
        )
    ]
    if scene.spec.normalize != "none":
        notes.append(_("Distances are measured after scaling."))
    if np.sum(votes == votes.max()) > 1:
        notes.append(_("The vote is tied, so the class that is listed first wins."))
    if row is not None and scene.examples.parts[row] == TRAIN:
        notes.append(_("A training row is its own nearest neighbour."))
    shown = range(len(chosen.features) * (len(chosen.features) <= MOST_FEATURES))
    table = [["#", _("Class"), _("Distance"), _("Row"), *(scene.spec.features[at] for at in shown)]]
    for rank, each in enumerate(near[:MOST_LISTED]):
        about = [chosen.classes[labels[rank]], figure(distances[rank]), str(scene.number_of(each))]
        cells = scene.cells(chosen.inputs[each], shown)
        table.append([str(rank + 1), *about, *cells])
    table += [["…", *[""] * len(table[0][1:])]] * (k > MOST_LISTED)
    spokes = np.stack(np.broadcast_arrays(point, chosen.inputs[near]), axis=1)
    return {
        "headline": _(
            "{point}: the vote is {votes}, so the answer is {name}.",
            point=scene.name_of(point, row),
            votes=joined((f"{votes[at]} × {chosen.classes[at]}" for at in _by_votes(votes)), ", "),
            name=chosen.classes[votes.argmax()],
        ),
        "notes": notes,
        "table": table,
        "hint": _("Tap any place on the map to see its neighbours."),
        "overlay": [
            scene.mark("faint line", spokes.reshape(-1, len(point))),
            *_circle(scene, point, distances[-1]),
            *(
                scene.mark("points", chosen.inputs[near[labels == c]], "", c)
                for c in _by_votes(votes)
            ),
            scene.mark("star", point),
        ],
        "values": {
            "rows": (chosen.source_rows[near] + 1).tolist(),
            "distances": distances.tolist(),
            "votes": votes.tolist(),
        },
    }


def _by_votes(votes: np.ndarray) -> list[int]:
    return [int(label) for label in np.argsort(-votes, kind="stable") if votes[label]]


def _circle(scene: Scene, centre: Floats, radius: float) -> list[Mark]:
    """Round as the model sees it. With features beside the map, it would mislead."""
    if not scene.is_plain or len(scene.grid.axes) != 2 or len(centre) != 2:
        return []
    angles, scale = np.linspace(0, 2 * np.pi, 181), scene.examples.encoding.scaling.scale
    return [scene.mark("dashes", centre + radius * scale * np.c_[np.cos(angles), np.sin(angles)])]
