import json

import pytest
from PIL import Image


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("compare moons --seeds 4 --epochs 10", "of 4 pairs"),
        ("sweep moons --vary hidden=1,16 --epochs 200", "Best: hidden units 16"),
        ("cv wave --optimizer exact --vary degree=1..3", "scored once"),
        ("path --ridge", "Coefficient paths"),
        ("bias-variance --samples 10 --vary degree=1,3", "lowest at degree 3"),
        ("project digits --components 21", "90.3%"),
        ("train iris --task autoencoder --epochs 20", "PCA with as many"),
        ("topic kernel", "not a kernel"),
    ],
)
def test_each_topic_prints_its_point_and_saves_its_picture(stack, tmp_path, words, said):
    done = stack.cli(*words.split(), "-o", tmp_path / "figure.png")
    assert (done.returncode, said in done.stdout) == (0, True), done.stdout + done.stderr
    assert Image.open(tmp_path / "figure.png").width > 900


@pytest.mark.parametrize(
    "typed",
    [
        "1 0.5; 0.5 1",
        "1,0.5\n0.5,1\n",
        "1;0,5\r\n0,5;1",
        "1\t0,5\n\n0,5\t1",
        "[[1, 0.5], [0.5, 1]]",
    ],
)
def test_a_gram_matrix_as_people_type_it(stack, typed):
    assert json.loads(stack.cli("kernel", typed, "--json").stdout)["eigenvalues"] == [1.5, 0.5]
