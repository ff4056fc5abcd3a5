"""Marks and grades, away from the rehearsed path."""

import csv
import io
from concurrent.futures import ThreadPoolExecutor

import pytest

from fnnlab.errors import Conflict, Invalid, NotFound
from tests.harness import QUICK, run_cli
from tests.room import LESSON, WIDE, Room, in_hours, own_number, state, ticks


def test_a_goal_judges_the_run_on_screen_and_waits_for_one_that_is_queued(stack):
    room = Room(stack, attempts=2)
    [pupil] = room.pupils
    [good], [bad] = pupil.runs("good", **WIDE), pupil.runs("good")
    assert not pupil.answer("good", bad.id).correct
    again = pupil.client.train(bad.spec)
    assert pupil.answer("good", again.id).attempts == 1

    room.teacher.classes.change(room.room.id, paused=True)
    queued = pupil.client.submit(good.spec)
    for name, answer in (("good", queued.id), ("good", None), ("accuracy", "50")):
        with pytest.raises(Conflict, match="not finished"):
            pupil.answer(name, answer)
    for stranger in (pupil.client.submit(QUICK).id, "nonsense"):
        with pytest.raises(Conflict, match="not a run of yours"):
            pupil.answer("good", stranger)
    seen = str(bad.summary.test.accuracy)
    assert pupil.client.assignments.answer(room.id, "accuracy", seen, runs=[bad.id]).correct
    room.teacher.classes.change(room.room.id, paused=False)
    marked = pupil.answer("good", queued.wait().id)
    assert (marked.correct, marked.attempts) == (True, 2)

    queued.delete()
    report = room.api.papers(room.id, "report")
    assert "hidden units 32; epochs 100 → accuracy (Training)" in report
    assert queued.id not in report
    assert "Which are even?" in room.api.class_report(room.id)


def test_a_paused_class_waits_even_for_results_that_are_there(stack):
    room = Room(stack)
    [pupil] = room.pupils
    room.api.rehearse(room.id)
    room.teacher.classes.change(room.room.id, paused=True)
    waiting, cancelled = (pupil.client.submit(pupil.step("good").experiment.spec) for _ in "12")
    assert (waiting.status, waiting.state.paused, waiting.state.summary) == ("queued", True, None)
    assert len(waiting.metrics().epoch) == 0
    assert pupil.client.assignments.get(room.id).paused
    assert stack.http(pupil.client.token).get("/me").headers["X-Class-Paused"]
    cancelled.cancel()
    assert (cancelled.refresh().status, len(cancelled.metrics().epoch)) == ("cancelled", 0)
    room.teacher.classes.change(room.room.id, paused=False)
    assert (waiting.refresh().status, len(waiting.metrics().epoch)) == ("finished", 101)


@pytest.mark.parametrize(
    ("ticked", "points"),
    [("2", 0.5), ("24", 1), ("243", 0.75), ("23", 0.25), ("35", 0), ("243579", 0)],
)
def test_several_right_options_earn_part_marks(stack, ticked, points):
    [pupil] = Room(stack).pupils
    marked = pupil.answer("even", ticks(pupil, *ticked))
    assert (marked.multiple, "share" in marked.rule) == (True, True)
    assert (marked.points, marked.correct) == (points, points == 1)
    assert pupil.answer("even", ticks(pupil, "9")).points == points


def test_an_answer_that_was_tried_before_costs_no_attempt_however_it_is_spelt(stack):
    [pupil] = Room(stack).pupils
    assert [pupil.answer("own", each).attempts for each in ("1", "2", "1,0", 2)] == [1, 2, 2, 2]
    with pytest.raises(Invalid):
        pupil.answer("own", 10**400)


def test_a_stale_tab_or_a_stale_mark_is_refused_with_both_texts(stack):
    room = Room(stack)
    [pupil], [seat] = room.pupils, room.seats
    save = pupil.client.assignments.save_draft
    for _sent_twice in "12":
        save(room.id, "why", "first", version=0)
    with pytest.raises(Conflict, match=r"(?s)first.*second"):
        save(room.id, "why", "second", version=0)
    read = room.api.get(room.id, seat).questions[-1]
    save(room.id, "why", "third")
    with pytest.raises(Conflict, match="third"):
        room.api.mark(room.id, seat, "why", 1, version=read.version)
    assert state(pupil, "why").points is None
    assert room.api.mark(room.id, seat, "why", 1, version=read.version + 1).given == "third"


def test_changes_at_the_same_moment_are_all_kept(stack):
    room = Room(stack, 0)
    with ThreadPoolExecutor(2) as pool:
        for attempts in range(1, 21):
            changes = [{"attempts": attempts}, {"released": bool(attempts % 2)}]
            list(pool.map(lambda each: stack.client().assignments.change(room.id, **each), changes))
            [found] = room.api.list(room.room.id)
            assert (found.attempts, found.released) == (attempts, attempts % 2)


def test_a_seat_that_has_only_looked_has_not_started(stack):
    room = Room(stack, 2)
    works, looks = room.pupils
    works.answer("own", own_number(works))
    looks.client.assignments.go_to(room.id, 0)
    board = room.api.board(room.id)
    assert (board.mean, [seat.started for seat in board.seats]) == (1, [True, False])
    assert [grade.points for grade in room.api.grades(room.id)] == [1, None]
    for paper in (room.api.class_report(room.id), room.api.papers(room.id, "report")):
        assert ("not started" in paper, "0 of 6" in paper) == (True, False)


def test_the_projector_and_a_new_sign_in_find_a_seats_runs_by_their_settings(stack):
    room = Room(stack, 2)
    twice, free = room.pupils
    [older], [changed] = twice.runs("good"), free.runs("good", **WIDE)
    twice.client.train(older.spec).delete()
    free.client.train(QUICK)
    assert room.api.gallery(room.id).runs == [[older.id], [changed.id]]
    assert free.client.assignments.get(room.id).steps[0].runs == [changed.id]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('dataset = "xor"', 'dataset = "TABLE"'),
        ('free = ["', 'vary.dataset = ["xor", "TABLE"]\nfree = ["'),
        ("example = { ", 'example = { dataset = "TABLE", '),
    ],
)
def test_a_table_is_for_those_whose_lesson_names_it_wherever_it_does(stack, client, old, new):
    table = client.datasets.upload({"x": list(range(40)), "y": ["a", "b"] * 20}).id
    source = LESSON.replace(old, new.replace("TABLE", table))
    client.lessons.upload(
        source.replace('free = ["', 'free = ["dataset", "') if "example" in old else source
    )
    (room, [pupil]), (other, _), (_, [stranger]) = (stack.seats(1) for _ in "123")
    made = client.assignments.create(room.id, "xor", seed=1)
    client.datasets.share(table, [other.id])
    assert pupil.train(table, training={"epochs": 2}).status == "finished"
    assert table in [each.id for each in pupil.datasets]
    client.assignments.change(made.id, archived=True)
    for outsider in (stranger, pupil):
        with pytest.raises(NotFound):
            outsider.datasets.get(table)
    client.lessons.delete("xor")


def test_free_features_can_be_changed_by_any_client(stack):
    source = LESSON.replace('dataset = "xor"', 'dataset = "iris"').replace(
        "free = [", 'free = ["features", '
    )
    [pupil] = Room(stack, source=source).pupils
    [run] = pupil.runs("good", features=pupil.step("good").experiment.spec["features"][:1])
    assert pupil.answer("good", run.id).attempts == 1


def test_grades_in_german_open_in_german_excel_with_their_maximum(stack, tmp_path):
    room = Room(stack)
    room.api.mark(room.id, room.seats[0], "why", 0.5, "Na; ja")
    (tmp_path / "names.csv").write_text("Platz;E-Mail\n1;a@example.org\n")
    words = ["assignment", "grades", room.id, "--dialect", "german"]
    path, german = f"/assignments/{room.id}/grades.csv", {"Accept-Language": "de"}
    for text in (
        stack.http().get(path, headers=german).text,
        run_cli(words, stack.env).stdout,
        run_cli([*words, "--names", tmp_path / "names.csv"], stack.env).stdout,
        room.teacher.classes.grades_csv(room.room.id, "german"),
    ):
        assert text.startswith("\ufeffPlatz;")
        [row] = csv.DictReader(io.StringIO(text), delimiter=";")
        assert (row["Exclusive or"], row["Feedback"], row["Höchstpunktzahl"]) == (
            "0,5",
            "Train: Na; ja",
            "6",
        )


def test_the_terminal_names_what_a_deletion_takes_and_gives_more_time(stack):
    room = Room(stack, 2, due=in_hours(1))
    room.pupils[0].answer("own", "1")
    for words in (["assignment", "delete", room.id], ["class", "delete", room.room.id]):
        assert "1 grade(s)" in stack.cli(*words).stderr
    stack.cli("assignment", "extend", room.id, 2, "--due", "31.01.2099").check_returncode()
    assert [bool(seat.extension) for seat in room.api.board(room.id).seats] == [False, True]


def test_a_mark_is_refused_if_another_run_has_been_judged_since(stack):
    room = Room(stack)
    [pupil] = room.pupils
    pupil.runs("good")
    read = pupil.answer("good", None)
    pupil.runs("good", **WIDE)
    assert pupil.answer("good", None).correct
    with pytest.raises(Conflict, match="has changed"):
        room.api.mark(room.id, room.seats[0], "good", 0.5, version=read.version)
