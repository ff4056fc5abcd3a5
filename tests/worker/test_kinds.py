"""The perceptron, the neighbours and the tree, against scikit-learn and against known values."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog
from sklearn.linear_model import Perceptron
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from fnnlab_service.inspection.fitted import FittedModel
from fnnlab_service.studies.explanations import explanation
from fnnlab_shared.i18n import recall
from fnnlab_shared.maths.nearest import Nearest
from fnnlab_shared.maths.splitting import CRITERIA, Tally
from fnnlab_shared.specs.explanations import Focus
from tests.training import examples, record

SMALL = {"heatmaps": {"resolution": 2}}


def fitted(**request):
    """The model at each epoch that has a frame, and the summary."""
    data = examples(**SMALL | request)
    progress = record(data)[0]
    models = {f.epoch: FittedModel(data, f.weights, f.epoch) for f in progress.frames}
    return models, progress.ending.summary


def plain(model, part):
    inputs, labels = model.examples.part(part)
    return inputs[:, :-1], labels


def answers(model, part):
    return model.predictor.predict(model.examples.part(part)[0])


@pytest.mark.parametrize(("dataset", "units"), [("moons", 1), ("penguins", 3)])
def test_the_perceptron_has_scikit_learns_weights(dataset, units):
    # From a start that is not 0, no sum is exactly at the threshold, where the two rules differ.
    start = np.random.default_rng(1).normal(size=(units, 3))
    models, summary = fitted(
        dataset=dataset,
        model={"kind": "perceptron", "shuffle": False},
        training={"epochs": 7, "learning_rate": 0.3},
        initial_weights=[{"weights": start[:, :2].tolist(), "bias": start[:, 2].tolist()}],
    )
    ours = models[summary.epoch]
    theirs = Perceptron(eta0=0.3, max_iter=7, tol=None, shuffle=False)
    theirs.fit(*plain(ours, 0), coef_init=start[:, :2].copy(), intercept_init=start[:, 2].copy())
    [layer] = ours.describe()["layers"]
    np.testing.assert_allclose(layer["weights"], theirs.coef_, atol=1e-9)
    np.testing.assert_allclose(layer["bias"], theirs.intercept_, atol=1e-9)
    assert (answers(ours, 2).classes == theirs.predict(plain(ours, 2)[0])).all()


@pytest.mark.parametrize("seed", range(6))
def test_the_perceptron_ends_if_a_line_exists_and_else_names_rows_that_forbid_one(seed):
    def is_separable(inputs, labels):
        signed = inputs * (1 - 2 * labels[:, None])
        return linprog([0, 0, 0], signed, -np.ones(len(labels)), bounds=(None, None)).success

    generator = {"classes": 2, "size": 60, "noise": 0.3 + 0.2 * (seed % 2), "seed": seed}
    models, summary = fitted(dataset="blobs", generator=generator, model={"kind": "perceptron"})
    last = models[summary.epoch]
    assert summary.model["converged"] == is_separable(*last.examples.part(0))
    if summary.model["converged"]:
        assert (summary.train.accuracy, summary.stopped_early) == (1, False)
        assert summary.epoch == summary.model["corrections"] or summary.epoch > 50
    else:
        assert "can never finish" in recall(summary.advice[0])
        named = np.concatenate(last.predictor.clashing_rows())
        assert len(named) <= 4
        assert not is_separable(*last.examples.rows(named))


def test_a_perceptron_that_is_stopped_too_soon_says_that_a_line_exists():
    request = {"dataset": "xor", "derived": {"degree": 2}, "model": {"kind": "perceptron"}}
    _models, summary = fitted(**request, training={"epochs": 1})
    assert "A separating line exists" in recall(summary.advice[0])
    assert fitted(**request)[1].model["converged"]


def test_each_learning_step_is_the_correction_that_the_step_before_foresaw():
    models, _summary = fitted(dataset="xor", model={"kind": "perceptron"})
    told = [explanation(models[epoch], Focus()) for epoch in range(51)]
    for before, after in pairwise(told):
        np.testing.assert_allclose(after.values["rules"], before.values["next"]["rules"])
        assert f"row {before.values['next']['row']} was wrong" in after.headline
    line = next(mark for mark in told[9].overlay if mark.kind == "line")
    on_it = models[9].examples.encoding.apply(np.c_[line.x, line.y], float)
    np.testing.assert_allclose(on_it @ models[9].predictor.arrays["weights"][0], 0, atol=1e-3)


@pytest.mark.parametrize(("size", "degree"), [(300, 1), (4000, 1), (1500, 4)])
def test_the_neighbours_vote_as_scikit_learns_for_every_k(size, degree):
    models, summary = fitted(
        dataset="spiral",
        generator={"size": size, "classes": 3, "noise": 0.1},
        derived={"degree": degree},
        split={"validation": 0.2},
        model={"kind": "neighbours", "k": 8},
    )
    assert list(models) == list(range(1, 9))
    scores = {}
    for k, ours in models.items():
        theirs = KNeighborsClassifier(k).fit(*plain(ours, 0))
        inputs = plain(ours, 2)[0]
        np.testing.assert_allclose(answers(ours, 2).outputs.T, theirs.predict_proba(inputs))
        assert (answers(ours, 2).classes == theirs.predict(inputs)).all()
        scores[k] = theirs.score(*plain(ours, 1))
    assert summary.best_validation_epoch == max(scores, key=scores.get)


@given(
    seed=st.integers(0, 1000),
    rows=st.sampled_from([12, 90, 1500]),
    inputs=st.sampled_from([1, 2, 5, 12]),
    values=st.sampled_from([2, 7, 200]),
    k=st.integers(1, 12),
    unit=st.sampled_from([2.0**-70, 0.125, 1, 2.0**70]),
)
def test_of_equally_near_rows_the_earlier_comes_first(seed, rows, inputs, values, k, unit):
    known, asked = np.split(
        np.random.default_rng(seed).integers(0, values, (rows + 200, inputs)), [rows]
    )
    squares = (asked**2).sum(axis=1)[:, None] - 2 * asked @ known.T + (known**2).sum(axis=1)
    expected = np.argsort(squares * rows + np.arange(rows), axis=1)[:, :k]
    assert (Nearest((known + 1e6) * unit, k).to((asked + 1e6) * unit) == expected).all()


@pytest.mark.parametrize("criterion", ["entropy", "gini"])
def test_the_tree_is_scikit_learns_at_every_depth(criterion):
    models, _summary = fitted(
        dataset="spiral",
        generator={"size": 3000, "classes": 3, "noise": 0.2},
        model={"kind": "tree", "depth": 4, "criterion": criterion},
    )
    for depth in range(1, 5):
        ours = models[depth]
        theirs = DecisionTreeClassifier(criterion=criterion, max_depth=depth, random_state=0)
        theirs.fit(*plain(ours, 0))
        expected = theirs.predict_proba(plain(ours, 0)[0])
        np.testing.assert_allclose(answers(ours, 0).outputs.T, expected)
        assert ours.predictor.facts()["leaves"] == theirs.get_n_leaves()
    told, nodes = explanation(ours, Focus()).values, theirs.tree_
    children = [nodes.children_left[0], nodes.children_right[0]]
    left = np.average(nodes.impurity[children], weights=nodes.n_node_samples[children])
    assert max(told["gains"][criterion].values()) == pytest.approx(nodes.impurity[0] - left)
    assert told["threshold"] == pytest.approx(nodes.threshold[0])


@given(
    rows=st.lists(st.tuples(*[st.integers(0, 3)] * 3), min_size=1, max_size=30),
    criterion=st.sampled_from(list(CRITERIA)),
    is_category=st.booleans(),
)
def test_a_gain_is_what_a_pupil_would_work_out(rows, criterion, is_category):
    def mixed(labels):
        shares = [labels.count(each) / len(labels) for each in set(labels)]
        entropy, gini = sum(-p * np.log2(p) for p in shares), 1 - sum(p * p for p in shares)
        return {"entropy": entropy, "gini": gini, "error": 1 - max(shares)}[criterion]

    tally = Tally.of(*np.array(rows).T, classes=4)
    gains = tally.gains(is_category, criterion)
    for leaf, cut, gain in zip(tally.leaves, tally.values, gains, strict=True):
        branches = {}
        for value, label in (row[1:] for row in rows if row[0] == leaf):
            branches.setdefault(value if is_category else value > cut, []).append(label)
        whole = [label for each in branches.values() for label in each]
        left = sum(len(each) / len(whole) * mixed(each) for each in branches.values())
        assert gain == pytest.approx(mixed(whole) - left if len(branches) > 1 else -np.inf)


def test_a_category_gets_a_branch_for_each_value_and_an_unknown_one_stays_at_the_node():
    models, summary = fitted(
        dataset="penguins", features=["island"], split={"test": 0}, model={"kind": "tree"}
    )
    assert summary.model == {"depth": 1, "leaves": 3}
    root, *leaves = explanation(models[1], Focus()).tree
    counts = {"Biscoe": [44, 0, 124], "Dream": [56, 68, 0], "Torgersen": [52, 0, 0]}
    assert {leaf.answer: leaf.counts for leaf in leaves} == counts
    outputs = models[1].answer(np.array([[-1.0], [2.0]]))["outputs"]
    np.testing.assert_allclose(outputs, [np.divide(root.counts, 344), [1, 0, 0]])


def test_a_large_tree_is_opened_along_the_path_to_any_node():
    models, summary = fitted(dataset="spiral", model={"kind": "tree", "depth": 40})
    assert (summary.train.accuracy, summary.epoch) == (1, summary.model["depth"])
    last = models[summary.epoch]
    deepest = len(last.predictor.parents) - 1
    drawn = explanation(last, Focus(node=deepest)).tree
    assert [each.depth for each in drawn if each.on_path] == list(range(summary.epoch + 1))
    assert any(each.has_more for each in drawn)
    assert len({(each.depth, each.place) for each in drawn}) == len(drawn) < deepest
