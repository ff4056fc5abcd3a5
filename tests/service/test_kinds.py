"""The kinds that are not networks, through the queue, the API, the library and the CLI."""

import io
import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from fnnlab.errors import Invalid
from fnnlab_shared.plots.animation import animation
from fnnlab_shared.specs.kinds import KINDS
from tests.room import LESSON, Room
from tests.service.routes import ROUTES

OTHERS = [kind for kind in KINDS if kind != "network"]
MIXED = {"dataset": "penguins", "features": ["bill_length_mm", "island", "body_mass_g"]}
OF_A_NETWORK = {"units", "units.bin", "model.onnx", "codes", "findings"}
OF_WEIGHTS = {"weights", "model.json"}


@pytest.mark.parametrize("kind", OTHERS)
def test_every_view_of_a_run_answers_or_says_that_this_kind_has_none(stack, kind):
    classroom, [pupil] = stack.seats(1)
    run = pupil.train(MIXED, model={"kind": kind}, heatmaps={"resolution": 8, "frames": 2})
    http, statuses = stack.http(), {}
    for route in (each for each in ROUTES if each.startswith("GET /runs/<run_id>/")):
        tail = route.partition(">/")[2].replace("<epoch>", "1")  # which takes a replay
        if "report" not in tail:
            statuses[tail] = http.get(f"/runs/{run.id}/{tail}").status_code
    lacking = {tail for tail, status in statuses.items() if status != 200}
    assert lacking - OF_A_NETWORK == (set() if kind == "perceptron" else OF_WEIGHTS)
    assert {statuses[tail] for tail in lacking} <= {404, 422}

    rows = run.predictions(part="test")
    assert np.mean(rows.predicted == rows.target) == run.summary.test.accuracy
    assert run.summary.test.loss == pytest.approx(1 - run.summary.test.accuracy)
    asked = run.explain(row=int(rows.row[0]))
    assert rows.predicted[0] in " ".join([asked.headline, *asked.notes])
    assert asked.plot().axes
    archive = zipfile.ZipFile(io.BytesIO(stack.client().seats.export(classroom.seats[0].id)))
    assert any(f"/{run.state.epoch}." in name and "heat" not in name for name in archive.namelist())


@pytest.mark.parametrize(
    ("focus", "field"),
    [
        ({"row": 15}, "row"),
        ({"node": 99}, "node"),
        ({"x": 1}, "y"),
        ({"x": "nan", "y": 0}, "x"),
        ({"row": 1, "node": 0}, "row"),
    ],
)
def test_what_is_not_there_cannot_be_explained(client, focus, field):
    with pytest.raises(Invalid) as refusal:
        client.train("picnic", model={"kind": "tree"}).explain(**focus)
    assert refusal.value.field == field


def test_test_rows_that_are_set_aside_cannot_be_explained(client):
    spec = {"dataset": "moons", "model": {"kind": "neighbours"}}
    hidden = int(client.train(spec).predictions(part="test").row[0])
    sealed = client.train(spec, split={"score_test": False})
    assert "its own nearest" in str(sealed.explain())
    with pytest.raises(Invalid, match="no complete row"):
        sealed.explain(row=hidden)


def test_compared_kinds_share_the_split_and_each_gets_its_own_settings(client, http):
    base = {"dataset": "circle", "model": {"k": 1}, "architecture": {"hidden": [1]}}
    study = client.compare(base, vary={"model.kind": ["network", "neighbours"]})
    network, neighbours = study.runs
    assert (network.spec.architecture.hidden, neighbours.spec.model.k) == ([1], 1)
    assert (network.predictions().part == neighbours.predictions().part).all()
    verdict = http.get(f"/runs/{network.id}/captions?beside={neighbours.id}").json()["verdict"]
    assert verdict.startswith("Test: “Nearest neighbours” gets")
    with pytest.raises(Invalid, match="does not apply"):
        client.compare(base, vary={"model.kind": ["network", "tree"]})


def test_cross_validation_scores_each_depth_as_scikit_learn_does(client):
    spec = {"dataset": "moons", "generator": {"noise": 0.2}, "model": {"kind": "tree"}}
    study = client.cross_validate(spec, folds=3, vary={"model.depth": [1, 2]})
    for run in study.runs:
        rows = run.predictions()
        x, is_training = np.array(rows.inputs, float), rows.part == "train"
        theirs = DecisionTreeClassifier(criterion="entropy", max_depth=run.spec.model.depth)
        theirs.fit(x[is_training], rows.target[is_training])
        score = theirs.score(x[~is_training], rows.target[~is_training])
        assert run.summary.validation.accuracy == pytest.approx(score)
    assert study.final.spec.model.depth == study.best["model.depth"]
    assert study.final.summary.test.rows == 100


def test_the_terminal_works_out_a_tree_as_a_textbook_does(stack):
    run = json.loads(stack.cli("train", "picnic", "--model", "tree", "--json").stdout)
    printed = stack.cli("explain", run["id"]).stdout
    assert "sky? (5 : 9) #0" in printed
    assert "sun: → yes (0 : 5)" in printed
    assert "−5/14 · log₂(5/14) − 9/14 · log₂(9/14) = 0.940" in printed


def test_a_topic_that_is_made_to_vary_k_takes_the_neighbours(client):
    study = client.submit_topic("models", {"vary": {"model.k": [1, 9]}, "folds": 2}).wait()
    assert {run.spec.model.kind for run in study.runs} == {"neighbours"}
    assert study.findings().table[0][0] == "neighbours k"


def test_an_author_is_offered_no_numbers_that_only_a_network_has(client):
    experiments = {"own": {"spec": {"dataset": "picnic", "model": {"kind": "tree"}}}}
    step = {"title": "", "view": "lab", "experiment": "own"}
    draft = client.lessons.drafts.create({"experiments": experiments, "steps": [step]})
    names = {row.name for table in client.lessons.drafts.numbers(draft.id, 0) for row in table.rows}
    client.lessons.drafts.delete(draft.id)
    assert names >= {"accuracy", "leaves of the tree"}
    assert not names & {"CCE", "hidden units", "last epoch"}


def test_an_animation_asks_only_for_stored_frames_and_begins_with_each_runs_first(client):
    base = {"dataset": "picnic", "heatmaps": {"resolution": 4, "frames": 3}}
    pair = client.compare(base, vary={"model.kind": ["tree", "neighbours"]}).shown_runs()
    asked = []
    watched = replace(pair[1], fetch_heatmap=lambda n: asked.append(n) or pair[1].heatmap(n))
    animation([pair[0], watched])
    assert asked == sorted(asked)
    assert set(asked) == set(watched.frames)


def test_a_free_setting_keeps_what_the_lesson_sets_and_frees_what_it_decides(stack):
    source = LESSON.replace('"xor", seed', '"penguins", target = "sex", missing = "fill", seed')
    room = Room(stack, source=source.replace("free = [", 'free = ["dataset", "model.kind", '))
    [pupil] = room.pupils
    spec = pupil.step("good").experiment.spec
    assert (spec["target"], spec["architecture"]["hidden"], spec["training"]["epochs"]) == (
        "sex",
        [1],
        100,
    )
    pupil.client.train("xor", model={"kind": "neighbours"}, seed=spec["seed"], split=spec["split"])
    assert pupil.answer("good", None).correct
