"""The data points of a map, as the API sends them."""

from typing import Any

from fnnlab_shared.results.points import Points
from fnnlab_shared.wording import held_features


def points_reply(points: Points) -> dict[str, Any]:
    return vars(points) | {"note": held_features(points.fixed)}
