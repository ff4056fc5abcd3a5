"""Settings follow a new upload's columns, and stay as they were for one of version 0.1."""

import io
import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fnnlab_service.tables.parsing import parse_upload
from fnnlab_shared.datasets.catalogue import Dataset
from fnnlab_shared.datasets.examples import Examples
from fnnlab_shared.datasets.table import Table
from fnnlab_shared.i18n import language, recall
from fnnlab_shared.maths.scaling import FURTHEST, Scaling
from fnnlab_shared.planning.resolve import resolve
from fnnlab_shared.specs.base import parse
from fnnlab_shared.specs.datasets import ReadingOptions
from fnnlab_shared.specs.limits import Limits
from fnnlab_shared.specs.run import RunRequest, RunSpec

random = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "label": ["a", "b"] * 50,
        "copy": [0, 1] * 50,
        "gappy": [None] * 20 + [*random.integers(1000, size=80) / 7],
        "x": random.integers(1000, size=100) / 3,
        "y": random.integers(1000, size=100) / 9,
        "Punkte": random.integers(9, size=100),
    }
)
PARSED = parse_upload(io.BytesIO(FRAME.to_csv(index=False).encode()), ReadingOptions(), Limits())
TABLE = Table.from_packed(PARSED.packed)
NEW = Dataset("own", "own", PARSED.info.suggested, lambda: TABLE, uploaded=True, tuned=True)
SUGGESTED_BY_0_1 = {
    "features": ["label", "copy", "gappy", "x", "y"],
    "target": "Punkte",
    "split": {"test": 0.2},
    "training": {"epochs": 300},
}
OLD = Dataset("own", "own", SUGGESTED_BY_0_1, lambda: TABLE, uploaded=True)


def plan(dataset, /, **request):
    return resolve(parse(RunRequest, {"dataset": "own", **request}), Limits(), lambda _: dataset)


def test_an_upload_of_0_1_and_so_its_lessons_keep_their_settings():
    usual, other = plan(OLD), plan(OLD, target="label")
    assert (usual.spec.task, usual.data.dropped_rows) == ("classification", 20)
    assert other.spec.features == ["copy", "gappy", "x", "y", "Punkte"]
    for spec in (usual.spec, other.spec):
        assert (spec.normalize, spec.missing, spec.architecture.hidden) == ("minmax", "drop", [16])
        assert spec.training == RunRequest(dataset="own").training


def test_a_stored_spec_that_says_nothing_of_gaps_still_drops_them():
    stored = plan(OLD).spec.model_dump(exclude={"missing", "leave_out"})
    assert len(Examples(TABLE, RunSpec.model_validate(stored)).parts) == 80


def test_a_stored_note_whose_words_have_changed_since_is_still_translated():
    token = language.set("de")
    try:
        assert "übersprungen" in recall('["Skipped row(s) {rows} above the data.", {"rows": "1"}]')
    finally:
        language.reset(token)


def test_a_new_upload_follows_the_chosen_columns():
    usual = plan(NEW).spec
    assert (usual.target, usual.missing) == ("label", "fill")
    assert usual.features == ["gappy", "x", "y", "Punkte"]
    assert plan(NEW, leave_out=["gappy"]).spec.missing == "drop"
    assert plan(NEW, target="Punkte").spec.task == "regression"
    assert "label" not in plan(NEW, target="copy").spec.features


@pytest.mark.parametrize("request_", [{}, {"target": "x", "leave_out": ["y"]}])
def test_the_resolved_spec_shows_every_choice(request_):
    spec = plan(NEW, **request_).spec
    assert plan(OLD, **spec.model_dump()).spec == spec


def test_a_whole_number_may_be_written_with_a_point():
    typed = plan(NEW, architecture={"hidden": [4.0]}, seed=1.0, training={"epochs": 5.0})
    assert typed.key == plan(NEW, architecture={"hidden": [4]}, seed=1, training={"epochs": 5}).key


@given(st.lists(st.sampled_from([0.0] * 30 + [1.0, 255.0, -3e9]), min_size=2, max_size=300))
def test_tempered_values_are_centred_and_never_far_out(values):
    rows = np.array(values)[:, None]
    scaled = Scaling.fit("tempered", rows).apply(rows)
    assert abs(scaled.mean()) < 1e-9
    assert np.abs(scaled).max() <= FURTHEST + 1e-9
    assert scaled.std() <= 1 + 1e-9


def prepared():
    made = plan(NEW, target="x")
    return [made.key, *(each.tobytes().hex() for each in Examples(TABLE, made.spec).part(0))]


def test_a_table_is_prepared_to_the_same_bits_without_the_processors_wider_instructions():
    wider = np.show_config("dicts")["SIMD Extensions"].get("found", [])
    code = (
        f"import json, tests.shared.test_defaults as t; print(json.dumps(t.{prepared.__name__}()))"
    )
    narrow = os.environ | {"NPY_DISABLE_CPU_FEATURES": " ".join(wider)}
    done = subprocess.run([sys.executable, "-c", code], env=narrow, capture_output=True, check=True)
    assert json.loads(done.stdout) == prepared()


@pytest.mark.parametrize("method", ["standard", "tempered"])
@pytest.mark.parametrize("size", [1e300, 1e-300, np.float32(1e30)])
def test_scaling_does_not_depend_on_the_unit(method, size):
    rows = np.array([[1], [3]], type(size)) * size
    assert Scaling.fit(method, rows).apply(rows).ravel() == pytest.approx([-1, 1])
