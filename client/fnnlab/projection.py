"""A PCA or kernel PCA on the service."""

from typing import Any

import numpy as np
import orjson

from fnnlab.errors import Conflict
from fnnlab.submitted import Explained, Submitted
from fnnlab.tables import in_portions
from fnnlab_shared.maths.arrays import Floats
from fnnlab_shared.specs.projections import ProjectionState


class Projection(Submitted[ProjectionState], Explained[ProjectionState]):
    route, reply = "projections", ProjectionState

    def __repr__(self) -> str:
        spec = self.state.spec
        return f"<Projection {self.id}: {spec.dataset}, {spec.method}, {self.status}>"

    @property
    def eigenvalues(self) -> Floats:
        return self._result("eigenvalues")

    @property
    def explained(self) -> Floats:
        """Each component's share of all variance."""
        return self._result("explained")

    @property
    def components(self) -> Floats:
        """(components, inputs), or with a kernel (components, rows)."""
        return self._result("components")

    @property
    def scores(self) -> Floats:
        """(rows, components)"""
        return self._result("scores")

    def project(self, inputs: Any) -> Floats:
        """Scores of new rows in original units: an array of (rows, features), or a DataFrame."""
        return self._for_new_rows(inputs, "scores")

    def reconstruct(self, inputs: Any) -> Floats:
        """What is left of such rows after PCA, in original units."""
        if self.state.spec.method != "pca":
            raise Conflict("Only PCA has a way back from the scores.")
        return self._for_new_rows(inputs, "reconstruction")

    def _rows(self) -> dict[str, Any]:
        scores = {f"component {n}": each for n, each in enumerate(self.scores.T, 1)}
        return {"row": self.state.row, **scores}

    def _result(self, name: str) -> Floats:
        if self.state.scores is None and self.refresh().state.scores is None:
            raise Conflict(self.state.error or f"This projection is {self.status}.")
        return np.array(getattr(self.state, name))

    def _for_new_rows(self, inputs: Any, name: str) -> Floats:
        replies = (
            orjson.loads(self._ready("/project", "POST", body={"inputs": rows}, waits=False))
            for rows in in_portions(inputs, self.state.spec.features)
        )
        return np.array([row for reply in replies for row in reply[name]])
