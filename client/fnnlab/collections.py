"""`client.collections`: what a class draws together."""

from collections.abc import Sequence
from typing import Any

from fnnlab.findings import Findings
from fnnlab.pictures import as_strokes
from fnnlab.school import Group
from fnnlab.transport import at
from fnnlab_shared.specs.collections import DIGITS, Base, Collection, Drawing
from fnnlab_shared.specs.datasets import DatasetInfo
from fnnlab_shared.tabular import Listing


class Collections(Group):
    """Whatever erases drawings raises `Conflict`, naming the runs on datasets that hold them,
    unless `with_runs` says that those are to go too."""

    def create(self, class_id: str, name: str, labels: Sequence[Any] = DIGITS) -> Collection:
        path, body = at("classes", class_id), {"name": name, "labels": list(map(str, labels))}
        return self._transport.fetch(Collection, "POST", path + "/collections", body=body)

    def list(self, class_id: str) -> Listing[Collection]:
        return self._transport.pages(Collection, at("classes", class_id) + "/collections")

    def get(self, collection_id: str) -> Collection:
        return self._transport.fetch(Collection, "GET", at("collections", collection_id))

    def change(self, collection_id: str, **changes: Any) -> Collection:
        """Set `name` or `closed`."""
        path = at("collections", collection_id)
        return self._transport.fetch(Collection, "PATCH", path, body=changes)

    def draw(self, collection_id: str, label: Any, strokes: Any) -> Drawing:
        """As a seat. Strokes are lines of points (x, y), in any unit, y downwards."""
        path = at("collections", collection_id) + "/drawings"
        body = {"label": str(label), "strokes": as_strokes(strokes)}
        return self._transport.fetch(Drawing, "POST", path, body=body)

    def drawings(
        self, collection_id: str, *, seat_id: str | None = None, label: str | None = None
    ) -> Listing[Drawing]:
        """Newest first. A seat gets only its own."""
        path = at("collections", collection_id) + "/drawings"
        return self._transport.pages(Drawing, path, seat_id=seat_id, label=label)

    def findings(self, collection_id: str) -> Findings:
        """The newest drawings of each label, to plot or save."""
        return self._transport.fetch(
            Findings, "GET", at("collections", collection_id) + "/findings"
        )

    def dataset(self, collection_id: str, add_to: Base | None = None) -> DatasetInfo:
        """Of what is there now, shared with the class. `add_to` joins it to MNIST's digits."""
        path, body = at("collections", collection_id) + "/dataset", {"add_to": add_to}
        return self._transport.fetch(DatasetInfo, "POST", path, body=body, repeatable=True)

    def erase(self, collection_id: str, drawing_id: str, *, with_runs: bool = False) -> None:
        path = at("collections", collection_id) + at("drawings", drawing_id)
        self._transport.send("DELETE", path, with_runs=with_runs)

    def erase_seat(self, collection_id: str, seat_id: str, *, with_runs: bool = False) -> None:
        """All of that seat's drawings."""
        path = at("collections", collection_id) + "/drawings"
        self._transport.send("DELETE", path, seat_id=seat_id, with_runs=with_runs)

    def delete(self, collection_id: str, *, with_runs: bool = False) -> None:
        self._transport.send("DELETE", at("collections", collection_id), with_runs=with_runs)
