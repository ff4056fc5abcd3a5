"""Correcting an assignment that pupils have begun, and grading it."""

import csv
import io

import pytest

from fnnlab.errors import Conflict, Invalid
from tests.answers import share
from tests.harness import run_cli
from tests.room import LESSON, WIDE, Room, own_number, state, ticks


def mended(room, **changes):
    """A draft in which each named question has those keys changed."""
    drafts = room.teacher.lessons.drafts
    draft = drafts.create(corrects=room.id)
    for question in draft.lesson["steps"][0]["questions"]:
        question |= changes.get(question["id"], {})
    return drafts.save(draft).id


def applied(room, keep_points=False, **changes):
    drafts, draft = room.teacher.lessons.drafts, mended(room, **changes)
    token = drafts.correct(draft, keep_points=keep_points).token
    return drafts.correct(draft, token, keep_points=keep_points)


def points(room):
    return [grade.points for grade in room.api.grades(room.id)]


TWICE = {"value": {"formula": "2*n"}}


@pytest.mark.parametrize(("keep_points", "expected"), [(False, [0, 1, 0]), (True, [1, 1, 0])])
def test_every_attempt_is_judged_by_the_new_answer(stack, keep_points, expected):
    room = Room(stack, 3)
    trusting, doubting, wrong = room.pupils
    trusting.answer("own", own_number(trusting))
    for answer in (2 * int(own_number(doubting)), 1, 2):
        doubting.answer("own", str(answer))
    wrong.answer("own", "5")
    preview = room.teacher.lessons.drafts.correct(mended(room, own=TWICE))
    assert [seat.points for seat in preview.seats] == [[1, 0], [0, 1]]
    assert points(room) == [1, 0, 0]

    assert applied(room, keep_points, own=TWICE).applied
    assert points(room) == expected
    assert state(doubting, "own").given == str(2 * int(own_number(doubting)))
    assert wrong.answer("own", "5").attempts == 1
    assert wrong.answer("own", str(2 * int(own_number(wrong)))).correct
    assert "2*n" in room.teacher.lessons.source("xor")


def test_a_correction_is_applied_only_as_it_was_shown(stack):
    room = Room(stack)
    drafts, draft = room.teacher.lessons.drafts, mended(room, own=TWICE)
    shown = drafts.correct(draft)
    room.pupils[0].answer("own", own_number(room.pupils[0]))
    with pytest.raises(Conflict, match="Other marks"):
        drafts.correct(draft, shown.token)
    assert points(room) == [1]


def test_a_value_is_read_again_from_the_run_that_the_pupil_had(stack):
    room = Room(stack, 2)
    for pupil in room.pupils:
        assert not pupil.answer("accuracy", share(pupil.summary("good").train.loss)).correct
        pupil.runs("good", **WIDE)
        assert pupil.answer("good", None).correct
    room.pupils[1].runs("good")[0].delete()
    loss = {"value": {"experiment": "own", "read": "train.loss"}}
    goal = {"experiment": "own", "example": {}, "reach": {"units": {"at_most": 4}}}
    result = applied(room, accuracy=loss, good={"goal": goal})
    marks = [[(m.question, m.after, m.kept) for m in seat.marks] for seat in result.seats]
    assert marks == [
        [("accuracy", 1, False), ("good", 0, False)],
        [("accuracy", 0, True), ("good", 0, False)],
    ]
    assert "Too high" in state(room.pupils[0], "good").hint.text


def test_a_tolerance_a_text_and_points_can_change_and_a_mark_keeps_its_share(stack):
    room = Room(stack)
    [pupil] = room.pupils
    pupil.answer("own", str(int(own_number(pupil)) + 3))
    pupil.answer("why", "because")
    room.api.mark(room.id, room.seats[0], "why", 0.5)
    result = applied(room, own={"tolerance": 3}, why={"points": 4, "prompt": "How so?"})
    assert (result.most_points, points(room)) == ([6, 9], [3])
    assert state(pupil, "why").prompt.text == "How so?"


def test_a_goals_bound_can_move_and_move_back_after_the_run_is_gone(stack):
    room = Room(stack)
    [pupil] = room.pupils
    [run] = pupil.runs("good", **WIDE)
    assert pupil.answer("good", None).correct
    run.delete()
    for least, earned in ((1.01, 0), (0.5, 2)):
        goal = {
            "experiment": "own",
            "example": {},
            "reach": {"train.accuracy": {"at_least": least}},
        }
        applied(room, good={"goal": goal})
        assert points(room) == [earned]


def test_a_mark_comes_back_when_a_correction_is_undone(stack):
    room = Room(stack)
    room.api.mark(room.id, room.seats[0], "good", 0.7)
    seen = [applied(room, good={"points": most}) and points(room) for most in (1 / 3, 0, 2)]
    assert seen == [[0.116667], [0], [0.7]]


def test_a_single_choice_stays_single_with_a_second_right_option(stack):
    room = Room(stack, source=LESSON.replace('"4", right = true', '"4"'))
    [pupil] = room.pupils
    assert pupil.answer("even", ticks(pupil, "4")).points == 0
    applied(room, even={"options": [{"text": n, "right": n in "24"} for n in "243579"]})
    assert (state(pupil, "even").multiple, points(room)) == (False, [1])


@pytest.mark.parametrize(
    "change",
    [
        {"why": {"id": "other"}},
        {"even": {"options": [{"text": n, "right": n in "24"} for n in "24357"]}},
        {"even": {"options": [{"text": n, "right": n in "24"} for n in "324579"]}},
    ],
)
def test_what_answers_rest_on_can_change_only_until_somebody_begins(stack, change):
    room = Room(stack)
    drafts, draft = room.teacher.lessons.drafts, mended(room, **change)
    assert drafts.correct(draft).seats == []
    room.pupils[0].answer("why", "because")
    with pytest.raises(Invalid, match="Pupils have begun"):
        drafts.correct(draft)


def test_grades_follow_the_scale_and_wait_for_free_text(stack, tmp_path):
    room = Room(stack, 3, scale="1-6")
    for pupil, seat in zip(room.pupils[:2], room.seats, strict=False):
        pupil.answer("why", "because")
        for name, earned in {"accuracy": 1, "good": 2, "own": 1, "even": 0.2}.items():
            room.api.mark(room.id, seat, name, earned)
    room.api.mark(room.id, room.seats[0], "why", 0)  # 4.2 of 6 are exactly 70%

    def grades():
        return [row["Grade"] for row in csv.DictReader(io.StringIO(room.api.grades_csv(room.id)))]

    assert grades() == ["2", "", ""]
    room.api.change(room.id, scale="0-15")
    assert grades()[0] == "10"
    with pytest.raises(Invalid, match="less than the one before"):
        room.api.change(room.id, scale=[{"grade": g, "percent": 50} for g in "AB"])
    env = stack.env | {"FNNLAB_TOKEN": room.teacher.token}
    run_cli(["assignment", "change", room.id, "--scale", "A=70,5; B=60; F=0"], env)
    assert grades()[0] == "B"
    assert room.pupils[0].client.assignments.get(room.id).grade is None
    room.api.change(room.id, released=True)
    assert room.pupils[0].client.assignments.get(room.id).grade == "B"

    (tmp_path / "xor.toml").write_text(LESSON.replace("points = 2", "points = 20"))
    said = run_cli(["assignment", "correct", room.id, tmp_path / "xor.toml", "--yes"], env).stdout
    assert ("B → A" in said, grades()[0]) == (True, "A")


def test_a_pupil_in_the_terminal_is_told_of_new_numbers(stack):
    room = Room(stack)
    [pupil], env = room.pupils, stack.env | {"FNNLAB_TOKEN": room.pupils[0].client.token}
    room.api.change(room.id, released=True)
    old = own_number(pupil)
    room.api.extend(room.id, due="2100-01-01T00:00:00Z", fresh_variant=True)
    assert "new numbers" in run_cli(["assignment", "answer", room.id, "own", old], env).stderr
    assert state(pupil, "own").attempts == 0
