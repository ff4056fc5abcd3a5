"""What every kind of model does."""

import gzip
import math

import numpy as np
import pytest

from fnnlab_service.inspection.fitted import FittedModel
from fnnlab_shared.errors import Invalid
from fnnlab_shared.models import MODELS, new_model, perceptron, tree
from fnnlab_shared.results.heatmaps import Heatmap
from fnnlab_shared.specs.kinds import KINDS, paths_in
from fnnlab_shared.specs.run import RunSpec, merged, nested
from fnnlab_worker.engine.recorder import Recorder
from tests.training import examples, plan, record

COMMON = {"split": {"validation": 0.2}, "heatmaps": {"resolution": 6, "frames": 3}}
CLASSES = {"dataset": "blobs", "generator": {"size": 1500, "classes": 3, "noise": 0.4}}
REQUESTS = {
    "network": CLASSES | {"training": {"epochs": 3}},
    "least squares": {"dataset": "hills", "training": {"optimizer": "exact", "l1": 0.001}},
    "perceptron": CLASSES | {"model": {"kind": "perceptron"}, "training": {"epochs": 3}},
    "neighbours": CLASSES | {"model": {"kind": "neighbours"}},
    "tree": CLASSES | {"model": {"kind": "tree"}},
}
OWN_SETTINGS = {
    "architecture.hidden": ([4], "network"),
    "loss": ("mse", "network"),
    "training.l2": (0.1, "network"),
    "training.epochs": (5, "network perceptron"),
    "normalize": ("none", "network perceptron neighbours"),
    "derived.degree": (2, "network perceptron neighbours"),
    "model.shuffle": (False, "perceptron"),
    "model.k": (3, "neighbours"),
    "model.depth": (2, "tree"),
    "model.criterion": ("gini", "tree"),
}


@pytest.fixture(params=MODELS)
def data(request):
    return examples(**COMMON | REQUESTS[request.param])


def test_the_saved_model_has_the_summarys_loss_and_the_frames_heatmap(data):
    progress, model = record(data)[0], new_model(data)
    model.load(progress.frames[-1].weights)
    assert model.save() == progress.frames[-1].weights
    loss = model.losses(*data.part(1)).mean()
    assert loss == pytest.approx(progress.ending.summary.validation.loss, rel=1e-5)
    classes = data.selection.classes
    heatmap = Heatmap.from_packed(gzip.decompress(progress.frames[-1].heatmap), classes)
    answered = FittedModel(data, model.save()).answer(data.grid(6).points())["outputs"].T
    drawn = heatmap.probabilities if classes else heatmap.values[None]
    np.testing.assert_allclose(drawn.reshape(answered.shape), answered, atol=0.005)


def test_fitting_can_go_on_in_another_worker_after_any_stretch(data, monkeypatch):
    whole = record(data)[0]
    monkeypatch.setattr(perceptron, "PRODUCTS_AT_ONCE", 5000)
    monkeypatch.setattr(tree, "VALUES_AT_ONCE", 1)
    metrics, checkpoint = b"", None
    while checkpoint != b"":
        recorder = Recorder(data)
        if checkpoint:
            recorder.restore(checkpoint)
        progress = recorder.advance(deadline=0)
        metrics, checkpoint = metrics + progress.metrics, progress.checkpoint
    assert (metrics, progress.ending) == (whole.metrics, whole.ending)
    assert progress.frames[-1] == whole.frames[-1]


def test_a_replay_gives_the_stored_frame(data):
    last = record(data)[0].frames[-1]
    assert Recorder(data, replay_to=last.epoch).advance(math.inf).frames == [last]


def test_a_spec_is_read_back_and_submitted_again_unchanged(data):
    assert RunSpec.model_validate_json(data.spec.model_dump_json()) == data.spec
    assert plan(**data.spec.model_dump()).spec == data.spec


def test_the_estimate_of_storage_is_not_passed(data):
    progress = record(data)[0]
    stored = sum(len(frame.weights) + len(frame.heatmap) for frame in progress.frames)
    assert stored + len(progress.metrics) <= plan(**data.spec.model_dump()).stored_bytes


@pytest.mark.parametrize("kind", KINDS)
def test_a_setting_of_another_kind_is_refused_and_not_shown(kind):
    request = {"dataset": "moons", "model": {"kind": kind}}
    shown = paths_in(plan(**request).spec.model_dump())
    for path, (value, takers) in OWN_SETTINGS.items():
        changed = merged(request, nested(path, value))
        assert (path in shown) == (kind in takers)
        if kind in takers:
            assert plan(**changed).key != plan(**request).key
        else:
            with pytest.raises(Invalid, match="does not apply") as refusal:
                plan(**changed)
            assert refusal.value.field == path


def test_every_kind_gets_the_same_split():
    splits = [examples(dataset="penguins", model={"kind": kind}).parts for kind in KINDS]
    assert all((each == splits[0]).all() for each in splits)


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "network"])
def test_only_a_network_predicts_numbers(kind):
    with pytest.raises(Invalid, match="Only a network") as refusal:
        plan(dataset="hills", model={"kind": kind})
    assert refusal.value.choices == ["network"]


@pytest.mark.parametrize(
    ("field", "size", "classes", "more"),
    [
        ("model.k", 20, 2, {"model": {"kind": "neighbours", "k": 16}}),
        ("split.train", 150_000, 2, {"model": {"kind": "neighbours"}, "derived": {"degree": 4}}),
        ("split.train", 150_000, 100, {"model": {"kind": "tree"}}),
        (
            "training.epochs",
            150_000,
            9,
            {
                "model": {"kind": "perceptron"},
                "training": {"epochs": 99_999},
                "derived": {"degree": 3},
            },
        ),
    ],
)
def test_too_much_work_is_refused_before_it_starts(field, size, classes, more):
    with pytest.raises(Invalid) as refusal:
        plan(dataset="blobs", generator={"size": size, "classes": classes}, **more)
    assert refusal.value.field == field
