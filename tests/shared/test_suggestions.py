"""An upload suggests a target and the features that could predict it, and says what it left out."""

import io

import numpy as np
import pandas as pd
import pytest

from fnnlab_service.tables.parsing import parse_upload
from fnnlab_shared.i18n import recall
from fnnlab_shared.specs.datasets import ReadingOptions
from fnnlab_shared.specs.limits import Limits

COUNTING = list(range(24))
SCATTERED = [20 + i * 7 % 24 for i in COUNTING]
HALVES = ["a", "b"] * 12


def suggested(columns, **options):
    file = io.BytesIO(pd.DataFrame(columns).to_csv(index=False).encode())
    info = parse_upload(file, ReadingOptions(**options), Limits()).info
    return info.suggested, " ".join(map(recall, info.notes))


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("Zeit", COUNTING, None),
        ("Body mass index", SCATTERED, None),
        ("NO", SCATTERED, None),
        ("Income", [46_000 + i for i in SCATTERED], None),
        ("Nr.", COUNTING, "identify rows"),
        ("PassengerId", SCATTERED, "identify rows"),
        ("Sample Number", COUNTING, "identify rows"),
        ("Matrikelnummer", [7919 * i for i in SCATTERED], "identify rows"),
        ("Name", [f"P{i}" for i in COUNTING], "identify rows"),
        ("Datum", [46_000 + i for i in COUNTING], "dates"),
        ("timestamp", [1_700_000_000 + i for i in COUNTING], "dates"),
        ("When", ["01.03.2026", "02.03.2026", "03.03.2026"] * 8, "dates"),
        ("alive", [1, 0] * 12, "the target in other words"),
    ],
)
def test_only_columns_that_cannot_honestly_predict_are_left_out(name, values, reason):
    found, notes = suggested({name: values, "x": [i / 4 for i in SCATTERED], "y": HALVES})
    assert found["features"] == (["x"] if reason else [name, "x"])
    assert f"features: {name!r}" in notes and reason in notes if reason else not notes


@pytest.mark.parametrize(
    ("names", "target"),
    [
        ("label pixel1 pixel2", "label"),
        ("Zielgröße a b", "Zielgröße"),
        ("a Klasse b", "Klasse"),
        ("survived class alone", "survived"),
        ("x y z", "z"),
        ("Pclass Startzeit b", "b"),
    ],
)
def test_a_column_that_is_named_like_a_target_wins_over_the_last(names, target):
    columns = {name: [i * i % n for i in COUNTING] for n, name in enumerate(names.split(), 3)}
    assert suggested(columns)[0]["target"] == target


def test_a_date_is_not_the_target():
    columns = {"x": SCATTERED, "y": HALVES, "Date": [46_000 + i for i in COUNTING]}
    assert suggested(columns)[0]["target"] == "y"


@pytest.mark.parametrize(
    ("name", "kinds", "task"),
    [
        ("Punkte", 8, "regression"),
        ("digit_class", 15, "classification"),
        ("q", 6, "classification"),
    ],
)
def test_whole_numbers_are_classes_or_amounts_by_their_name_and_a_note_says_which(
    name, kinds, task
):
    found, notes = suggested({"x": SCATTERED, name: [i % kinds for i in COUNTING]})
    assert found["task"] == task
    assert f"The target {name!r} is taken as" in notes


def test_the_user_has_the_last_word_on_roles():
    columns = {"Nr": COUNTING, "Sleep, in hours": SCATTERED, "y": HALVES, "z": SCATTERED[::-1]}
    found, notes = suggested(columns, target="Y", features=["nr"], leave_out=["Sleep, in hours,z"])
    assert (found["target"], found["features"], notes) == ("y", ["Nr"], "")


def test_a_tiny_table_keeps_its_categories():
    columns = {
        "Wetter": ["sonnig", "sonnig", "bewölkt", "Regen", "Regen"],
        "Temp": ["heiß", "heiß", "heiß", "mild", "kalt"],
        "Spielen": ["nein", "nein", "ja", "ja", "nein"],
    }
    assert suggested(columns)[0]["features"] == ["Wetter", "Temp"]


@pytest.mark.parametrize(("gaps", "missing"), [(3, "drop"), (4, "fill")])
def test_gaps_are_filled_if_more_than_three_rows_in_a_hundred_would_go(gaps, missing):
    x = [None] * gaps + [i / 7 for i in range(100 - gaps)]
    found, notes = suggested({"x": x, "y": ["a", "b"] * 50})
    assert found["missing"] == missing
    assert ("Only 96 of 100 rows are complete" in notes) == (missing == "fill")


@pytest.mark.parametrize("rule", [lambda a, b: a * b > 0, lambda a, b: a + np.sin(3 * b)])
def test_the_first_picture_shows_the_two_columns_that_matter(rule):
    columns = dict(zip("abcdefgh", np.random.default_rng(0).normal(size=(8, 400)), strict=True))
    found, _notes = suggested(columns | {"y": rule(columns["d"], columns["g"])})
    assert set(found["heatmaps"]["axes"]) == {"d", "g"}
