from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics.pairwise import polynomial_kernel, rbf_kernel, sigmoid_kernel

from fnnlab.errors import Invalid
from fnnlab_service.studies.kernels import check_kernel
from fnnlab_shared.specs.kernels import KernelRequest

LINEAR, RBF = {"kind": "linear"}, {"kind": "rbf"}
numbers = st.sampled_from([-1, 0.1, 0.5, 1])
kernels = st.recursive(
    st.fixed_dictionaries(
        {
            "kind": st.sampled_from(["linear", "polynomial", "rbf", "sigmoid", "constant"]),
            "gamma": st.sampled_from([0.1, 0.5]),
            **dict.fromkeys(("coef0", "factor"), numbers),
        }
    ),
    lambda parts: (
        st.fixed_dictionaries(
            {
                "kind": st.sampled_from(["sum", "product", "difference"]),
                "of": st.lists(parts, min_size=2, max_size=2),
            }
        )
        | st.fixed_dictionaries(
            {
                "kind": st.sampled_from(["scale", "compose"]),
                "factor": numbers,
                "of": st.lists(parts, min_size=1, max_size=1),
            }
        )
    ),
    max_leaves=4,
)


def oracle(kernel, x):
    parts = [
        oracle(part, x**2 if kernel["kind"] == "compose" else x) for part in kernel.get("of", ())
    ]
    return {
        "linear": lambda: x @ x.T,
        "polynomial": lambda: polynomial_kernel(
            x, degree=2, gamma=kernel["gamma"], coef0=kernel["coef0"]
        ),
        "rbf": lambda: rbf_kernel(x, gamma=kernel["gamma"]),
        "sigmoid": lambda: sigmoid_kernel(x, gamma=kernel["gamma"], coef0=kernel["coef0"]),
        "constant": lambda: np.full((len(x), len(x)), kernel["factor"]),
        "sum": lambda: parts[0] + parts[1],
        "product": lambda: parts[0] * parts[1],
        "difference": lambda: parts[0] - parts[1],
        "scale": lambda: kernel["factor"] * parts[0],
        "compose": lambda: parts[0],
    }[kernel["kind"]]()


@given(kernels)
def test_a_proof_holds_on_other_points_and_a_counterexample_is_one(kernel):
    check = check_kernel(KernelRequest.model_validate({"kernel": kernel}))
    np.testing.assert_allclose(check.gram, oracle(kernel, np.array(check.points)), atol=1e-9)
    if check.verdict == "valid":
        values = np.linalg.eigvalsh(oracle(kernel, np.random.default_rng(1).normal(size=(40, 2))))
        assert values[0] >= -1e-9 * values[-1]
    if found := check.counterexample:
        c = np.array(found.vector)
        assert c @ oracle(kernel, np.array(found.points)) @ c == pytest.approx(found.value)
        assert found.value < 0


@given(st.integers(1, 6), st.integers(0, 999), st.booleans())
def test_a_typed_matrix_is_judged_rightly_even_if_it_is_singular(size, seed, is_gram):
    factor = np.random.default_rng(seed).integers(-4, 5, (size, 2))
    matrix = (factor @ np.diag([1, 1 if is_gram else -1]) @ factor.T).tolist()
    found = check_kernel(KernelRequest(gram=matrix)).counterexample
    assert bool(found) == (np.linalg.eigvalsh(matrix)[0] < -1e-9)
    if found:
        entries = list(zip(found.rows, map(Fraction, found.vector), strict=True))
        assert sum(a * matrix[i - 1][j - 1] * b for i, a in entries for j, b in entries) < 0
        assert len(entries) <= 2


def test_rules_are_listed_from_the_inside_out(client):
    kernel = {
        "kind": "exp",
        "of": [{"kind": "sum", "of": [{"kind": "power", "of": [LINEAR]}, RBF]}],
    }
    rules = client.check_kernel(kernel).rules
    words = [
        "scalar product",
        "product of kernels",
        "Gaussian",
        "sum of kernels",
        "exp of a kernel",
    ]
    assert [word in rule for word, rule in zip(words, rules, strict=True)] == [True] * 5


@pytest.mark.parametrize(
    "minuend",
    [{"kind": "scale", "factor": 2, "of": [RBF]}, RBF, {"kind": "sum", "of": [RBF, LINEAR]}],
)
def test_a_valid_difference_is_called_neither_valid_nor_invalid(client, minuend):
    difference = {"kind": "difference", "of": [minuend, RBF]}
    check = client.check_kernel({"kind": "scale", "factor": 1e12, "of": [difference]})
    assert (check.verdict, check.rules, check.counterexample) == ("unknown", [], None)
    assert "proves nothing" in str(check.findings)


def test_a_counterexample_is_sought_beyond_the_given_points(client):
    check = client.check_kernel({"kind": "sigmoid"}, points=[[1.0]])
    assert (check.verdict, check.eigenvalues[0] > 0) == ("invalid", True)


def test_an_asymmetric_matrix_and_bad_input(client):
    check = client.check_kernel(gram=[[1, 0, 0], [0, 1, 0.5], [0, 0.4, 1]])
    assert (check.verdict, check.symmetric, check.counterexample.rows) == ("invalid", False, [2, 3])
    towering = LINEAR
    for _ in range(5):
        towering = {"kind": "exp", "of": [towering]}
    for wrong in (
        {"gram": [[1, 2]]},
        {"kernel": {"kind": "__import__('os')"}},
        {"kernel": {"kind": "sum", "of": [RBF]}},
        {"kernel": towering},
        {},
    ):
        with pytest.raises(Invalid):
            client.check_kernel(**wrong)


def test_a_kernel_that_overflows_on_the_usual_points_is_still_proved(client):
    steep = {"kind": "exp", "of": [{"kind": "polynomial", "degree": 4}]}
    assert client.check_kernel(steep).verdict == "valid"


@pytest.mark.parametrize(
    "text",
    [
        "2 0,5; 0,5 2",
        "2, 0.5; 0.5, 2",
        "[2 1/2;\n 1/2 2]",
        "((2, 0.5), (0.5, 2))",
        "[[2,0.5],\n [0.5,2]]",
        "2 ,5\n,5 2",
        "２ ０．５; ０．５ ２",
        "sep=;\r2;;0,5\r;;\r0,5;;2",
        'K\na,b\n2,"0,5"\n5e-1,2\n',
        "2\t.5\n.5\t2",
    ],
)
def test_a_gram_matrix_is_read_as_people_write_it(client, text):
    assert client.check_kernel(gram=text).gram == [[2, 0.5], [0.5, 2]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "square"), ("1 2 3; 4 5 6", "square"), ("1 2; 2 x", "'x' is not"), ("1e99", "at most")],
)
def test_text_that_is_no_gram_matrix_is_refused_with_its_cause(client, text, cause):
    with pytest.raises(Invalid, match=cause):
        client.check_kernel(gram=text)
