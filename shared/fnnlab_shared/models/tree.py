"""A decision tree. Each epoch grows it by one level: every mixed leaf asks its best question."""

from functools import cached_property
from itertools import groupby

import numpy as np

from fnnlab_shared.datasets.splits import TRAIN
from fnnlab_shared.maths.arrays import Floats, Integers
from fnnlab_shared.maths.splitting import EQUAL, Tally, between, ranks_of
from fnnlab_shared.models.model import Answers, Effort, SelfFitting, Size, from_shares
from fnnlab_shared.packing import pack

LEAF = -1
BRANCHES = 1 << 20  # more than any node can have
NODES = ("link", "feature", "threshold", "counts")
VALUES_AT_ONCE = 150_000  # rows times classes times features. More would not fit the cache


class Tree(SelfFitting):
    """Nodes are numbered level by level. Each has a place in these arrays:

    - `link`: its parent · BRANCHES + its branch. That is a category, or 0 for ≤ and 1 for >
    - `feature`: the one that it asks about, or LEAF; `threshold`: NaN for a category
    - `counts`: its training rows of each class

    Of equally good questions, the earlier feature wins. A row with a category that has no branch
    stays at the node that asks.
    """

    @classmethod
    def effort(cls, size: Size) -> Effort:
        depth, features = size.spec.last_epoch, len(size.spec.features)
        feature_seconds = 2e-4 + size.rows * (3e-8 + 2e-8 * size.classes)
        nodes = min(2 * size.rows, 2 * (size.inputs - features + 2) ** depth)
        return Effort(
            row_seconds=2e-8 + 1e-8 * (depth + size.classes) + 2e-9 * size.inputs,
            fitting_seconds=depth * features * feature_seconds,
            step_seconds=feature_seconds,
            step_bytes=6 * 8 * size.rows * size.classes,
            saved_bytes=400 + nodes * (20 + 4 * size.classes),
            working_bytes=4 * size.rows + 24 * nodes,
        )

    def start(self) -> None:
        counts = np.bincount(self.labels, minlength=len(self.examples.selection.classes))
        self.arrays = {
            "link": np.array([-1]),
            "feature": np.array([LEAF], np.int32),
            "threshold": np.array([np.nan]),
            "counts": counts[None].astype(np.int32),
            "places": np.zeros(len(self.labels), np.int32),  # each training row's leaf
        }
        self._begin_level()

    def save(self) -> bytes:
        return pack({name: self.arrays[name] for name in NODES})

    @cached_property
    def labels(self) -> Integers:
        return self.examples.selection.targets.compress(self.examples.parts == TRAIN)

    @cached_property
    def values(self) -> Floats:
        """(features, training rows)"""
        return self.examples.selection.inputs.T.compress(self.examples.parts == TRAIN, axis=1)

    @cached_property
    def ranked(self) -> list[tuple[Floats, Integers]]:
        """Each feature's values in order, and each training row's position among them."""
        return [np.unique(each, return_inverse=True) for each in self.values]

    def _begin_level(self) -> None:
        """The leaves' best questions so far are kept apart, until all features have been tried."""
        nodes = len(self.arrays["link"])
        self.arrays |= {
            "tried": np.array(0),
            "best gain": np.full(nodes, -np.inf),
            "best feature": np.full(nodes, LEAF, np.int32),
            "best threshold": np.full(nodes, np.nan),
        }

    def _mixed_rows(self) -> Integers:
        is_mixed = np.count_nonzero(self.arrays["counts"], axis=1) > 1
        return np.flatnonzero(is_mixed[self.arrays["places"]])

    def fit(self) -> bool:
        own, rows, chosen = self.arrays, self._mixed_rows(), self.examples.selection
        if not len(rows):
            return True
        leaves, labels = own["places"][rows].astype(int), self.labels[rows]
        size = len(rows) * len(chosen.classes) + 1000
        stop = min(int(own["tried"]) + VALUES_AT_ONCE // size + 1, len(chosen.features))
        untried = range(int(own["tried"]), stop)
        for is_category, alike in groupby(untried, chosen.is_category.__getitem__):
            self._try(np.array([*alike]), is_category, rows, leaves, labels)
        own["tried"][()] = stop
        if stop < len(chosen.features):
            return False
        self._branch(rows[own["best feature"][leaves] != LEAF])
        self._begin_level()
        return True

    def _try(
        self,
        features: Integers,
        is_category: bool,
        rows: Integers,
        leaves: Integers,
        labels: Integers,
    ) -> None:
        """In one tally, which has each leaf once for each feature."""
        own, (nodes, classes) = self.arrays, self.arrays["counts"].shape
        ranks = np.stack([self.ranked[each][1][rows] for each in features])
        tally = Tally.of(nodes * features[:, None] + leaves, ranks, labels, classes)
        gains = tally.gains(is_category, self.criterion)
        every = tally.best(gains)
        for feature, best in zip(features, every.reshape(len(features), -1), strict=True):
            best = best[gains[best] > own["best gain"][tally.leaves[best] % nodes] + EQUAL]
            if len(won := tally.leaves[best] % nodes):
                ends = (self.ranked[feature][0][tally.values[best + n]] for n in (0, 1))
                own["best gain"][won], own["best feature"][won] = gains[best], feature
                own["best threshold"][won] = np.nan if is_category else between(*ends)

    @property
    def criterion(self) -> str:
        return self.spec.model.criterion or ""

    def _branch(self, rows: Integers) -> None:
        """The leaves of these rows ask their best questions, and get children."""
        own, classes = self.arrays, self.arrays["counts"].shape[1]
        asks = own["best feature"] != LEAF
        own["feature"][asks] = own["best feature"][asks]
        own["threshold"][asks] = own["best threshold"][asks]
        wanted = self._links(self.values, rows, own["places"][rows])
        width = int((wanted % BRANCHES).max(initial=0)) + 1
        used, children = ranks_of(wanted // BRANCHES * width + wanted % BRANCHES)
        links = used // width * BRANCHES + used % width
        counts = np.bincount(children * classes + self.labels[rows], None, len(links) * classes)
        own["places"][rows] = len(own["link"]) + children
        new = links, [LEAF] * len(links), [np.nan] * len(links), counts.reshape(-1, classes)
        for name, more in zip(NODES, new, strict=True):
            own[name] = np.concatenate([own[name], np.asarray(more, own[name].dtype)])

    @property
    def is_complete(self) -> bool:
        """No leaf has rows that differ both in their class and in a feature."""
        rows, one_of = self._mixed_rows(), np.zeros(len(self.arrays["link"]), int)
        leaves = self.arrays["places"][rows]
        one_of[leaves] = rows
        return all((each[rows] == each[one_of[leaves]]).all() for each in self.values)

    def _links(self, values: Floats, rows: Integers, nodes: Integers) -> Integers:
        """To the child that each row belongs in, whether or not there is one."""
        asked = values[self.arrays["feature"][nodes], rows]
        thresholds = self.arrays["threshold"][nodes]
        branches = np.where(np.isnan(thresholds), asked, asked > thresholds)
        links: Integers = nodes * np.intp(BRANCHES) + branches.astype(int)
        return links

    def walk(self, values: Floats, depth: int = BRANCHES) -> Integers:
        """The node at which each column of (features, rows) ends, after at most so many steps."""
        links, nodes = self.arrays["link"], np.zeros(values.shape[1], int)
        rows = np.arange(len(nodes))
        for _level in range(depth):
            if not len(rows := rows[self.arrays["feature"][nodes[rows]] != LEAF]):
                break
            wanted = self._links(values, rows, nodes[rows])
            children = np.searchsorted(links[:-1], wanted)
            exists = links[children] == wanted
            rows = rows[exists]
            nodes[rows] = children[exists]
        return nodes

    def decoded(self, inputs: Floats) -> Floats:
        """(features, rows), with each category as one value again. An unknown one has no branch."""
        encoding = self.examples.encoding
        values = np.full((len(self.spec.features), len(inputs)), BRANCHES - 1.0)
        is_number = np.isnan(encoding.categories)
        values[encoding.sources[is_number]] = inputs.T[:-1][is_number]
        columns, rows = np.nonzero(inputs.T[:-1][~is_number])
        values[encoding.sources[~is_number][columns], rows] = encoding.categories[~is_number][
            columns
        ]
        return values

    def predict(self, inputs: Floats) -> Answers:
        counts, nodes = self.arrays["counts"].T, self.walk(self.decoded(inputs))
        return from_shares(counts / counts.sum(axis=0)).at(nodes)

    @property
    def parents(self) -> Integers:
        """−1 for the root."""
        return self.arrays["link"] // BRANCHES

    def path_to(self, node: int) -> list[int]:
        """From the root."""
        return [*self.path_to(int(self.arrays["link"][node]) // BRANCHES), node] if node else [0]

    def facts(self) -> dict[str, int]:
        return {
            "depth": len(self.path_to(len(self.arrays["link"]) - 1)) - 1,
            "leaves": int(np.sum(self.arrays["feature"] == LEAF)),
        }
