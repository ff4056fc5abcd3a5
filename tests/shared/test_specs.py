import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fnnlab_shared.errors import Invalid
from fnnlab_shared.planning import resolve
from fnnlab_shared.results.frames import frame_epochs
from tests.training import plan

HUGE = {"dataset": "blobs", "generator": {"size": 200_000}, "architecture": {"hidden": [1024]}}


def test_a_resolved_spec_resolves_to_itself():
    first = plan(dataset="Penguins", target="SEX", training={"batch_size": 10})
    assert (first.spec.dataset, first.spec.target) == ("penguins", "sex")
    assert plan(**first.spec.model_dump()).key == first.key


def test_the_key_follows_the_meaning_of_a_request_and_the_engine(monkeypatch):
    key = plan(dataset="xor").key
    assert plan(dataset="xor", seed=42, training={"l2": 0}).key == key
    assert plan(dataset="xor", seed=43).key != key
    monkeypatch.setattr(resolve, "ENGINE_VERSION", resolve.ENGINE_VERSION + 1)
    assert plan(dataset="xor").key != key


def test_another_optimiser_does_not_inherit_the_suggested_rate():
    def rate(**training):
        return plan(dataset="ce-vs-mse", training=training).spec.training.learning_rate

    assert (rate(optimizer="momentum"), rate(optimizer="adam")) == (0.5, 0.01)
    assert rate(optimizer="adam", learning_rate=0.3) == 0.3


@pytest.mark.parametrize(
    ("request_", "field", "words"),
    [
        ({"dataset": "nope"}, "dataset", "penguins"),
        ({"loss": "hinge"}, "loss", "cce, mse, smoothed_cce, bce"),
        ({"sead": 1}, "sead", "seed"),
        ({"training": {"rate": 1}}, "training.rate", "learning_rate"),
        ({"generator": {"rows": 1}}, "generator.rows", "size"),
        ({"seed": "42"}, "seed", "whole number"),
        ({"seed": True}, "seed", "whole number"),
        ({"training": {"l2": float("nan")}}, "training.l2", "finite"),
        ({"heatmaps": {"frames": "some"}}, "heatmaps.frames", "'all'"),
        ({"architecture": {"hidden": [4, 0]}}, "architecture.hidden.1", "at least 1"),
        ({"architecture": {"hidden": [2] * 9}}, "architecture.hidden", "limit of 8"),
        ({"architecture": {"hidden": [1025]}}, "architecture.hidden", "1,024"),
        ({"training": {"epochs": 100_001}}, "training.epochs", "100,000"),
        ({"heatmaps": {"resolution": 401}}, "heatmaps.resolution", "400"),
        ({"generator": {"size": 10**12}}, "generator.size", "200,000"),
        ({"generator": {"classes": 3}}, "generator.classes", "spiral"),
        ({"dataset": "blobs", "generator": {"classes": 101}}, "generator.classes", "100"),
        ({"dataset": "penguins", "generator": {}}, "generator", "fixed"),
        ({"split": {"test": 399}}, "split", "too few"),
        ({"split": {"test": 1.5}}, "split.test", "whole"),
        ({"split": {"train": 1}}, "split.train", "between 2 and 300"),
        ({"task": "regression"}, "task", "text"),
        ({"dataset": "wave", "loss": "cce"}, "loss", "task"),
        ({"dataset": "blobs", "loss": "bce"}, "loss", "two classes"),
        ({"loss": "cce", "architecture": {"output": "sigmoid"}}, "loss", "bce"),
        ({"architecture": {"activation": "heaviside"}}, "architecture.activation", "no slope"),
        ({"training": {"patience": 5}}, "training.patience", "validation"),
        ({"dataset": "digits", "derived": {"degree": 30}}, "derived.degree", "1,000"),
        ({"heatmaps": {"axes": ["x1", "class"]}}, "heatmaps.axes", "x1, x2"),
        ({"initial_weights": []}, "initial_weights", "16 × 2, 2 × 16"),
        ({"features": ["x1", "x9"]}, "features", "x1, x2"),
        ({"features": ["x1", "X1"]}, "features", "twice"),
        ({"features": ["x1", "class"]}, "features", "target"),
        (HUGE | {"training": {"epochs": 9000}}, "training.epochs", "600 s"),
        (HUGE | {"training": {"batch_size": None}}, "training.batch_size", "batch size of 256"),
        (
            {"heatmaps": {"frames": "all"}, "training": {"epochs": 50_000}},
            "heatmaps.frames",
            "64 MB",
        ),
    ],
)
def test_a_refusal_names_the_field_and_the_way_out(request_, field, words):
    with pytest.raises(Invalid, match=re.escape(words)) as refusal:
        plan(**{"dataset": "moons"} | request_)
    assert refusal.value.field == field


def test_defaults_give_way_so_that_a_large_run_fits():
    assert plan(**HUGE).spec.training.batch_size == 256
    wide = plan(dataset="moons", architecture={"hidden": [1024, 1024]}, training={"epochs": 100})
    assert wide.spec.heatmaps.frames < 30
    assert wide.stored_bytes <= 64e6


@given(st.integers(1, 100_000), st.integers(2, 200))
def test_frames_have_both_ends_and_are_denser_early_on(epochs, frames):
    spec = plan(dataset="blobs", training={"epochs": epochs}, heatmaps={"frames": frames}).spec
    chosen = sorted(frame_epochs(spec))
    assert (chosen[0], chosen[-1], len(chosen)) == (0, epochs, min(frames, epochs + 1))
    assert chosen[1] - chosen[0] <= chosen[-1] - chosen[-2]
