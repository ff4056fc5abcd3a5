"""Results in Jupyter, and as DataFrames."""

import json

import numpy as np
import pandas as pd
import pytest
from IPython.core.formatters import DisplayFormatter
from sklearn.metrics import confusion_matrix

from fnnlab_shared.tabular import Listing
from tests.harness import QUICK


def shown(result):
    return DisplayFormatter().format(result)[0]["text/html"]


@pytest.fixture(scope="module")
def frame(stack):
    penguins = stack.client().datasets.frame("penguins").dropna()
    return penguins[["bill_length_mm", "island", "species"]].rename(columns={"island": "<b>loss"})


@pytest.fixture(scope="module")
def run(stack, frame):
    return stack.client().train(frame, target="species", training={"epochs": 30})


def test_predictions_line_up_with_the_frame_that_was_asked_about(run, frame):
    some = frame.iloc[::-7]
    answers = run.predict(some).to_frame()
    assert list(answers) == ["predicted", "p(Adelie)", "p(Chinstrap)", "p(Gentoo)"]
    assert answers.index.equals(some.index)
    own = run.predictions().to_frame()
    assert own["bill_length_mm"].tolist() == frame["bill_length_mm"].iloc[own["row"] - 1].tolist()
    assert own["predicted"].tolist() == run.predict(frame).predicted[own["row"] - 1].tolist()

    test = own[own["part"] == "test"]
    matrix = run.confusion().to_frame()
    assert matrix.index.tolist() == list(matrix) == run.data.classes
    assert (
        matrix.to_numpy().tolist() == confusion_matrix(test["target"], test["predicted"]).tolist()
    )
    total = run.summary.to_frame().set_index("part").loc["test", "total_loss"]
    assert total == pytest.approx(test["loss"].sum(), rel=1e-4)
    assert f"total loss</td><td>{total:.4g}" in shown(run)


@pytest.mark.parametrize("labels", [[False, True], [4, -8], [0.0, 1.0], ["01219", "20095"]])
def test_answers_equal_the_frames_own_values_whatever_their_type(client, labels):
    frame = pd.DataFrame({"flag": [True, False] * 20, "x": np.arange(40) // 2, "y": labels * 20})
    tree = client.train(frame, features=["flag", "x"], task="classification", model="tree")
    assert tree.predict(frame).to_frame()["predicted"].tolist() == labels * 20
    assert tree.predictions().to_frame()["target"].tolist() == labels * 20
    back = client.datasets.frame(tree.spec.dataset)
    assert back.to_dict("list") == frame.to_dict("list")


def test_every_result_shows_itself_and_has_the_rows_and_columns_that_one_would_expect(
    stack, client, run
):
    study = client.cross_validate(
        "wave", folds=2, vary={"training.l2": [0.1, 1]}, training={"optimizer": "exact"}
    )
    room, [seat] = stack.seats(1)
    made = client.assignments.create(room.id, "digits").id
    game = seat.new_game(arms=2, steps=2)
    game.pull(0), game.pull(1)
    bandit, weights = client.simulate(steps=7), run.weights()
    for result, column, rows in [
        (run.metrics(), "test.accuracy", 31),
        (run.summary, "total_loss", 2),
        (run.spec, "training.epochs", 1),
        (run.importance(), "drop", 2),
        (run.heatmap(resolution=5), "p(Gentoo)", run.heatmap(resolution=5).argmax.size),
        (run.points(), "held_out", 333),
        (run.predictions(), "<b>loss", 333),
        (run.captions(), "yardsticks", 1),
        (weights, "weight", sum(each.weights.size + each.bias.size for each in weights.layers)),
        (next(run.epochs()), "train.loss", 1),
        (study.runs, "training.l2", 4),
        (study.statistics, "validation.mean", 2),
        (study.curves(), "validation.mean", 4),
        (study.coefficients(), "weights.x1", 2),
        (study.findings(), "L2 penalty", 2),
        (bandit, "epsilon-greedy 0.1", 7),
        (bandit.results, "final_regret", 4),
        (game, "regret", 2),
        (client.project("iris"), "component 2", 150),
        (client.softmax([0, 3, 1]), "cce.gradient", 3),
        (client.trace(QUICK, row=1), "gradient", 2),
        (client.datasets.get("iris"), "role", 5),
        (client.classes.get(room.id), "pseudonym", 1),
        (client.assignments.board(made), "points", 1),
        (client.assignments.grades(made), "seat_id", 1),
        (client.assignments.list(room.id), "title", 1),
        (client.lessons, "title", len(list(client.lessons))),
        (client.topics(), "route", len(client.topics())),
        (seat.games(), "over", 1),
    ]:
        assert len(result.to_frame()[column]) == rows, column
        assert "<table" in shown(result)
        assert "<b>" not in shown(result)
    assert client.datasets.get("iris").to_frame()["counts"].iloc[-1]["setosa"] == 50
    assert "<table" not in shown(seat.runs())
    assert seat.runs().to_frame().empty
    assert study.to_frame().groupby("architecture.hidden").size().to_dict() == {(): 4}
    assert study.to_frame()["id"].tolist() == [each.id for each in study]


def test_a_list_fetches_only_what_is_asked_for_and_can_be_read_twice():
    source = iter(range(100))
    listing = Listing(source)
    assert (listing[2], next(listing), listing[0], next(source)) == (2, 0, 1, 3)
    assert list(listing) == list(listing) == [1, 2, *range(4, 100)]
    assert (len(listing), listing[-1], next(Listing([]), "none")) == (98, 99, "none")


def test_a_table_comes_back_as_it_went(client):
    labels = pd.Categorical(["NA", "=1+1", "007", "-", None] * 4)
    frame = pd.DataFrame({"x": np.arange(20) / 7, "kind": labels})
    uploaded = client.datasets.upload(frame, real_values=["NA", "-"])
    pd.testing.assert_frame_equal(client.datasets.frame(uploaded.id), frame, check_exact=True)


def test_softmax_takes_the_largest_logit_for_the_true_class_unless_it_is_told(stack, client):
    assert client.softmax([0, 3, 1]) == client.softmax([0, 3, 1], 1)
    assert "class 1 (true)" in stack.cli("softmax", 0, 3, 1).stdout


def test_the_terminal_has_the_confusion_of_any_epoch_and_part(stack, run):
    printed = stack.cli("confusion", run.id, "--epoch", 0, "--part", "train").stdout
    assert str(run.confusion(0, "train").confusion[0][0]) in printed.splitlines()[2].split()


def test_a_study_has_the_same_defaults_in_the_library_and_the_terminal(stack, client):
    printed = json.loads(stack.cli("compare", "iris", "--model", "tree", "--json").stdout)
    study = client.compare("iris", model={"kind": "tree"})
    assert printed["vary"] == study.state.vary == {"model.kind": ["tree", "network"]}
    cubic, line = (
        client.bias_variance(
            "formula", generator={"formula": "x^3 - x"}, vary={"derived.degree": [3, 1]}, samples=4
        )
        .bias_variance()
        .settings
    )
    assert cubic.truth == pytest.approx(np.array(cubic.x) ** 3 - cubic.x)
    assert cubic.bias2 < line.bias2
