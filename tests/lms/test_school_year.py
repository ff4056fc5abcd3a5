"""A course's life: groups, hidden activities, edits, leavers and a reset."""

import time
from datetime import UTC, datetime, timedelta

import pytest

from fnnlab.errors import Forbidden, Invalid, NotFound
from tests.harness import QUICK, eventually
from tests.lms.platform import ROLES, SPEC, SUBMISSION

ROSTER = f"{SPEC}/lti-nrps/claim/namesroleservice"
OWN = """
id = "own"
title = "Our own"
[[steps]]
title = "One"
questions = [{ id = "q", kind = "number", prompt = "One?", value.constant = 1 }]
"""


def earn(pupil):
    assert pupil.assignments.answer(pupil.assignment, "count", "650").correct


def solutions(pupil):
    return [q.solution for q in pupil.assignments.get(pupil.assignment).questions if q.solution]


def listed(pupil):
    return [each.title for each in pupil.assignments.list(pupil.me().class_id)]


def roster_is_read(teacher):
    eventually(
        lambda: teacher.assignments.board(teacher.assignment).gradebook.roster.status == "delivered"
    )


def on_board(teacher):
    return {seat.external_id: seat for seat in teacher.assignments.board(teacher.assignment).seats}


@pytest.mark.parametrize("roster_knows_groups", [True, False])
def test_each_group_has_its_own_activity_and_nothing_of_the_others(lms, roster_knows_groups):
    a, b, hidden = (lms.add_link("digits", title=each) for each in ("10a", "10b", "Test"))
    if roster_knows_groups:
        a.members, b.members = ["11", "12"], ["13", "14", "15"]
    of_a, of_b, of_hidden = (lms.login("1", each).enter() for each in (a, b, hidden))
    in_a, in_b = lms.login("11", a).enter(), lms.login("13", b).enter()
    of_a.assignments.change(of_a.assignment, released=True)
    assert (listed(in_a), listed(in_b)) == (["10a"], ["10b"])
    assert solutions(in_a)
    assert not solutions(in_b)
    for other in (of_a.assignment, of_hidden.assignment):
        for reach in (
            in_b.assignments.get,
            lambda made: in_b.assignments.answer(made, "count", "1"),
        ):
            with pytest.raises(NotFound):
                reach(other)
    expected = {"11", "12"} if roster_knows_groups else {"11", "12", "14", "15", "2"}
    eventually(lambda: on_board(of_a).keys() == expected)
    assert "11" not in {each.external_id for each in of_b.assignments.grades(of_b.assignment)}


@pytest.mark.parametrize("teacher_is_first", [True, False])
def test_after_a_reset_new_pupils_start_afresh_and_last_years_grades_stay(lms, teacher_is_first):
    link = lms.add_link("digits")
    old, repeater = (lms.login(user, link).enter() for user in ("11", "12"))
    teacher, class_id = lms.login("1", link).enter(), old.me().class_id
    earn(old)
    roster_is_read(teacher)
    eventually(lambda: link.scores)
    by_teacher = teacher.assignments.create(class_id, "penguins", released=True)
    teacher.assignments.change(old.assignment, released=True)

    lms.learners = ["12", "21", "22"]
    if teacher_is_first:
        lms.login("1", link).enter()
        eventually(lambda: teacher.classes.get(class_id).last_year)
    new = lms.login("21", link).enter()
    assert not solutions(new)
    assert len(listed(new)) == 1
    earn(new)
    assert set(teacher.classes.get(class_id).last_year) == {old.assignment, by_teacher.id}
    assert on_board(teacher)["11"].left
    assert lms.login("12", link).enter().assignment == old.assignment

    for _twice in "12":
        assert teacher.classes.new_year(class_id).last_year == []
    repeater = lms.login("12", link).enter()
    assert (repeater.assignment, len(listed(repeater))) == (new.assignment, 1)
    assert on_board(lms.login("1", link).enter()).keys() == {"12", "21", "22", "2"}
    eventually(lambda: link.scores.get("21"))
    rows = teacher.classes.grades_csv(class_id).splitlines()
    assert any(row.startswith(old.me().name) and ",1," in row for row in rows)


def test_a_latecomer_is_no_new_year_and_a_leaver_is_shown_as_one(lms):
    link = lms.add_link("digits")
    first, teacher = lms.login("11", link).enter(), lms.login("1", link).enter()
    roster_is_read(teacher)
    lms.learners = [*lms.learners[1:], "16"]
    assert lms.login("16", link).enter().assignment == first.assignment
    assert [user for user, seat in on_board(teacher).items() if seat.left] == ["11"]
    assert teacher.classes.get(first.me().class_id).last_year == []
    lms.learners.append("11")
    lms.login("11", link).enter()
    assert not on_board(teacher)["11"].left


def test_without_a_roster_a_stranger_gets_no_solutions_until_the_teacher_starts_the_year(lms):
    link = lms.add_link("digits")
    old, teacher = (lms.login(user, link).change({ROSTER: None}).enter() for user in ("11", "1"))
    teacher.assignments.change(old.assignment, released=True)
    assert "New school year" in lms.login("12", link).change({ROSTER: None}).launch().text
    teacher.classes.new_year(old.me().class_id, [old.assignment])
    earn(lms.login("12", link).change({ROSTER: None}).enter())


def test_a_correction_reaches_the_gradebook_and_is_no_other_edition(lms):
    teacher = lms.login("1", lms.add_link("digits")).enter()
    teacher.lessons.upload(OWN)
    link = lms.login("1").pick("Our own")
    pupil, drafts = lms.login("11", link).enter(), teacher.lessons.drafts
    pupil.assignments.answer(pupil.assignment, "q", "2")
    assert eventually(lambda: link.scores)["11"]["scoreGiven"] == 0
    draft = drafts.create(corrects=pupil.assignment)
    draft.lesson["steps"][0]["questions"][0]["value"] = {"constant": 2}
    drafts.correct(drafts.save(draft).id, drafts.correct(draft.id).token)
    eventually(lambda: link.scores["11"]["scoreGiven"] == 1)
    lms.login("11", link).enter()
    assert teacher.assignments.board(pupil.assignment).gradebook.notice is None


def test_an_activity_keeps_its_graded_assignment_whatever_is_selected_later(lms):
    teacher = lms.login("1", lms.add_link("digits")).enter()
    teacher.lessons.upload(OWN)
    link = lms.login("1").pick("Our own")
    pupil = lms.login("11", link).enter()
    pupil.assignments.answer(pupil.assignment, "q", "1")
    teacher.lessons.upload(OWN.replace("constant = 1", "constant = 2"))
    edited = lms.login("1").pick("Our own").custom
    for link.custom, words in (({"lesson": "digits"}, "'digits'"), (edited, "edited copy")):
        again = lms.login("11", link).enter()
        assert (again.assignment, again.assignments.get(again.assignment).points) == (
            pupil.assignment,
            1,
        )
        assert words in teacher.assignments.board(pupil.assignment).gradebook.notice
    assert eventually(lambda: link.scores)["11"]["scoreGiven"] == 1
    time.sleep(1)  # Moodle takes only a score of a later second than last year's
    teacher.classes.new_year(pupil.me().class_id, [pupil.assignment])
    afresh = lms.login("11", link).enter()
    assert afresh.assignments.answer(afresh.assignment, "q", "2").correct


def test_a_teacher_in_a_pupils_role_gets_a_preview_that_leaves_nothing(lms):
    link, learner = lms.add_link("digits"), {"roles": [f"{ROLES}membership#Learner"]}
    preview = lms.login("1", link).change(learner).enter()
    earn(preview)
    assert preview.me().preview
    teacher = lms.login("1", link).enter()
    board = teacher.assignments.board(teacher.assignment)
    assert (board.mean, sum(board.gradebook.counts.values())) == (None, 0)
    assert preview.me().id not in {s.id for s in teacher.classes.get(preview.me().class_id).seats}
    again = lms.login("1", link).change(learner).enter()
    assert again.assignments.get(again.assignment).points == 0


def test_no_launch_deletes_work_at_once(lms):
    link = lms.add_link("digits")
    pupil, teacher = lms.login("11", link).enter(), lms.login("2", link).enter()
    earn(pupil)
    me, now = pupil.me(), datetime.now(UTC)
    for api, name in (
        (teacher.classes, me.class_id),
        (teacher.seats, me.id),
        (teacher.assignments, pupil.assignment),
    ):
        with pytest.raises(Forbidden):
            api.delete(name)
    with pytest.raises(Forbidden):
        teacher.run(pupil.train(QUICK).id).delete()
    teacher.train(QUICK).delete()
    assert teacher.classes.get(me.class_id).expires is None
    with pytest.raises(Invalid, match="14 days"):
        teacher.classes.change(me.class_id, expires=now + timedelta(minutes=1))
    assert teacher.classes.change(me.class_id, expires=now + timedelta(days=20)).expires_soon


@pytest.mark.parametrize("attempts", [0, 1])
def test_canvas_gets_one_submission_and_a_comment_only_when_it_changes(lms, attempts):
    link, lms.family = lms.add_link("digits"), "canvas"
    link.attempts = attempts
    pupil, teacher = lms.login("11", link).enter(), lms.login("1", link).enter()
    for count, (points, said) in enumerate([(0.25, ""), (0.5, ""), (1, "Good")], 1):
        teacher.assignments.mark(pupil.assignment, pupil.me().id, "count", points, said)
        eventually(lambda count=count: len(lms.taken) == count)
    assert sum(score[SUBMISSION]["new_submission"] for score in lms.taken) == attempts
    assert ["comment" in score for score in lms.taken] == [True, False, True]


def test_the_pickers_answer_is_signed_when_the_teacher_has_chosen(lms):
    lms.login("1").pick("Reading digits", meanwhile=lambda: time.sleep(2.1))
    assert time.time() - lms.latest_claims["iat"] < 62  # it is backdated by a minute


def test_a_reset_is_seen_when_the_new_pupils_were_enrolled_before_the_old_ones_left(lms):
    link = lms.add_link("digits")
    old, teacher = lms.login("11", link).enter(), lms.login("1", link).enter()
    teacher.assignments.change(old.assignment, released=True)
    roster_is_read(teacher)
    for learners in ([*lms.learners, "21", "22", "23"], ["21", "22", "23"]):
        lms.learners = learners
        roster_is_read(lms.login("1", link).enter())
    earn(lms.login("21", link).enter())
    assert teacher.classes.get(old.me().class_id).last_year == [old.assignment]


def test_a_roster_that_is_empty_for_a_while_is_no_reset(lms):
    link = lms.add_link("digits")
    first, teacher = lms.login("11", link).enter(), lms.login("1", link).enter()
    roster_is_read(teacher)
    for learners, offered in (([], True), ([*lms.learners, "16"], False)):
        lms.learners = learners
        roster_is_read(lms.login("1", link).enter())
        assert bool(teacher.classes.get(first.me().class_id).last_year) == offered
    assert {lms.login(user, link).enter().assignment for user in ("12", "16")} == {first.assignment}


def test_an_archived_activity_sends_its_last_scores_and_stays_closed(lms):
    link = lms.add_link("digits")
    pupil, teacher = lms.login("11", link).enter(), lms.login("1", link).enter()
    pupil.assignments.save_draft(pupil.assignment, "count", "650")
    teacher.assignments.change(pupil.assignment, archived=True)
    assert eventually(lambda: link.scores)["11"]["scoreGiven"] == 1
    assert "archived" in lms.login("11", link).launch().text
    assert lms.login("1", link).enter().assignment == pupil.assignment


def test_a_pupil_who_was_an_instructor_once_keeps_their_seat(lms):
    link = lms.add_link("digits")
    pupil = lms.login("11", link).enter()
    earn(pupil)
    as_teacher = lms.login("11", link).change({"roles": [f"{ROLES}membership#Instructor"]})
    roster_is_read(as_teacher.enter())
    assert lms.login("11", link).enter().me().id == pupil.me().id
