"""What closing checks, and who gets the solutions afterwards."""

import re
from datetime import UTC, datetime, timedelta

import pytest

from fnnlab.errors import Conflict, NotFound
from tests.harness import eventually
from tests.lms.listener import Receiver
from tests.room import WIDE, Room, in_hours, own_number, state, ticks


def test_keys_and_solutions_have_the_presets_value_and_say_when_they_cannot(stack):
    room = Room(stack, 3)
    assert "Rehearse, and print the keys again" in room.api.papers(room.id, "key")
    room.api.rehearse(room.id)
    [trained] = room.pupils[0].runs("accuracy", **WIDE)
    key = room.api.papers(room.id, "key")
    room.api.change(room.id, released=True)
    untrained, report = state(room.pupils[1], "accuracy"), room.api.papers(room.id, "report")
    presets = [100 * pupil.summary("accuracy").test.accuracy for pupil in room.pupils]
    assert max(presets) < 90 < 100 * trained.summary.test.accuracy

    def values(text):
        return [float(each) for each in re.findall(r"Yours was ([\d.]+) %", text)]

    assert "Rehearse" not in key
    assert values(key) == pytest.approx(presets, abs=0.051)
    assert values(untrained.solution.text) == pytest.approx(presets[1:2], abs=0.051)
    own = [100 * trained.summary.test.accuracy, *presets[1:]]
    assert values(report) == pytest.approx(own, abs=0.051)
    assert len(values(room.api.get(room.id).questions[0].solution.text)) == 1


def test_a_release_trains_what_its_solutions_need(stack):
    room = Room(stack)
    room.api.change(room.id, released=True)
    eventually(lambda: "%" in state(room.pupils[0], "accuracy").solution.text)


def test_withheld_solutions_earn_nothing_without_a_fresh_variant(stack):
    room = Room(stack)
    [pupil], api = room.pupils, room.api
    pupil.answer("even", ticks(pupil, "2"))
    api.change(room.id, released=True)
    read = own_number(pupil)
    assert read in state(pupil, "own").solution.text
    api.change(room.id, released=False, due=in_hours(1))
    with pytest.raises(Conflict, match="closed"):
        pupil.answer("own", read)
    with pytest.raises(Conflict, match=f"{pupil.client.me().name}.*fresh variant"):
        api.extend(room.id, due=in_hours(1))

    api.extend(room.id, due=in_hours(1), fresh_variant=True)
    with pytest.raises(Conflict, match="new numbers"):
        pupil.answer("own", read)
    fresh = own_number(pupil)
    assert not pupil.answer("own", read).correct
    assert pupil.answer("own", fresh).correct
    for name, answer in (("even", ticks(pupil, "2", "4")), ("why", "as read"), ("accuracy", "50")):
        with pytest.raises(Conflict, match="had this question's solution"):
            pupil.answer(name, answer)
    assert (state(pupil, "even").given, api.grades(room.id)[0].points) == ("2", 1.5)


def test_a_seat_with_more_time_goes_on_without_the_solutions(stack):
    room = Room(stack, 2, attempts=1)
    late, other = room.pupils
    room.api.extend(room.id, room.seats[:1], due=in_hours(1), extra_attempts=1)
    room.api.change(room.id, released=True)
    assert state(other, "own").solution
    papers = room.api.papers(room.id, "report", room.seats[0])
    assert (state(late, "own").solution, 'class="solution"' in papers) == (None, False)
    assert [each.state for each in late.client.assignments.list(room.room.id)] == ["open"]
    assert [late.answer("own", each).correct for each in ("1", own_number(late))] == [False, True]
    room.api.extend(room.id, room.seats[:1], extra_attempts=2)
    room.api.extend(room.id, due=in_hours(-1), extra_attempts=0)
    assert (state(late, "even").open, state(late, "even").most_attempts) == (True, 3)
    second_seat = late.client.join(stack.url, room.room.join_code)
    with pytest.raises(NotFound):
        second_seat.assignments.get(room.id)
    room.api.extend(room.id, room.seats[:1], due=None)
    assert state(late, "own").solution


def test_closing_checks_a_saved_answer_once_and_tells_the_lms_with_nobody_looking(stack):
    room = Room(stack, 3, attempts=1)
    right, wrong, spent = room.pupils
    spent.answer("own", "1")
    for pupil, draft in ((right, own_number(right)), (wrong, "2"), (spent, own_number(spent))):
        pupil.client.assignments.save_draft(room.id, "own", draft)
    right.client.assignments.save_draft(room.id, "accuracy", "unreadable")
    with Receiver() as receiver:
        webhook = room.teacher.webhooks.create(receiver.url, ["grade.changed"])
        room.api.change(room.id, due=datetime.now(UTC) + timedelta(seconds=0.3))
        eventually(lambda: len(list(room.teacher.webhooks.deliveries(webhook.id))) == 2)
        room.teacher.webhooks.delete(webhook.id)
    checks = [state(pupil, "own") for pupil in room.pupils]
    assert [(q.points, q.attempts, q.checked_at_closing) for q in checks] == [
        (1, 1, True),
        (0, 1, True),
        (0, 1, False),
    ]


def test_closing_waits_for_a_goals_run_and_for_a_mark_to_be_undone(stack):
    room = Room(stack)
    [pupil], [seat] = room.pupils, room.seats
    room.teacher.classes.change(room.room.id, paused=True)
    run = pupil.client.submit(pupil.step("good").experiment.spec, architecture={"hidden": [32]})
    for name, draft in (("good", run.id), ("own", own_number(pupil))):
        pupil.client.assignments.save_draft(room.id, name, draft)
    room.api.mark(room.id, seat, "own", 0)
    room.api.change(room.id, due=in_hours(-1))
    assert state(pupil, "good").points is None
    room.teacher.classes.change(room.room.id, paused=False)
    run.wait()
    assert (state(pupil, "good").points, room.api.mark(room.id, seat, "own", None).points) == (2, 1)
