import threading

from hypothesis import given
from hypothesis import strategies as st

from fnnlab_service.delivery.dispatcher import next_pause
from fnnlab_service.delivery.outgoing import Trouble
from tests.harness import QUICK, Stack, eventually
from tests.lms.launching import Login, register
from tests.lms.platform import Platform


def answer(pupil):
    assert pupil.assignments.answer(pupil.assignment, "count", "650").correct


def gradebook(teacher):
    return teacher.assignments.board(teacher.assignment).gradebook


def test_marks_and_overrides_arrive_in_order_on_one_access_token(lms):
    link = lms.add_link("digits")
    pupil, teacher = lms.login("11", link).enter(), lms.login("1", link).enter()
    pupil.assignments.save_draft(pupil.assignment, "count", "65")
    answer(pupil)
    score = eventually(lambda: link.scores)["11"]
    assert (score["scoreGiven"], score["comment"]) == (1, pupil.me().name)
    for points in (0.1, 0.2, 0.3, 0.4):
        teacher.assignments.mark(pupil.assignment, pupil.me().id, "count", points, "See me")
    eventually(
        lambda: link.scores["11"]["scoreGiven"] == 0.4 and gradebook(teacher).counts["delivered"]
    )
    overrides = [each["scoreGiven"] for each in lms.taken[1:]]
    assert overrides == sorted(overrides)
    assert link.scores["11"]["comment"].endswith("See me")
    assert lms.asked.count("_token") == 2  # one for scores, and one for the roster


def test_taking_back_the_only_mark_empties_the_grade(lms):
    link, lms.may_erase = lms.add_link("digits"), True
    pupil, teacher = lms.login("11", link).enter(), lms.login("1", link).enter()
    teacher.assignments.mark(pupil.assignment, pupil.me().id, "count", 1)
    assert eventually(lambda: link.scores)["11"]["scoreGiven"] == 1
    teacher.assignments.mark(pupil.assignment, pupil.me().id, "count", None)
    eventually(lambda: "scoreGiven" not in link.scores["11"])


def test_a_change_during_a_slow_delivery_is_sent_after_it(stack, lms):
    arrived, go_on = threading.Event(), threading.Event()
    lms.outage = lambda: arrived.set() or (go_on.wait(8) and None)
    link = lms.add_link("digits")
    pupil, teacher = lms.login("11", link).enter(), lms.login("1", link).enter()
    answer(pupil)
    assert arrived.wait(10)

    # Meanwhile requests, training and other platforms go on.
    teacher.assignments.mark(pupil.assignment, pupil.me().id, "count", 0.5)
    assert pupil.train(QUICK).status == "finished"
    with Platform() as other:
        register(stack, other)
        theirs = other.add_link("digits")
        answer(Login(stack, other, "11", theirs).enter())
        eventually(lambda: theirs.scores)
    assert link.scores == {}
    go_on.set()
    eventually(lambda: [each["scoreGiven"] for each in lms.taken] == [1, 0.5])


def test_the_teacher_sees_what_is_retried_and_why(lms):
    link = lms.add_link("digits")
    pupils, teacher = (
        [lms.login(user, link).enter() for user in ("11", "12")],
        lms.login("1", link).enter(),
    )
    lms.learners.remove("12")
    for pupil in pupils:
        answer(pupil)
    eventually(
        lambda: (
            gradebook(teacher).counts == {"waiting": 0, "retrying": 1, "delivered": 1, "failed": 0}
        )
    )
    assert "enrolled" in gradebook(teacher).problems[pupils[1].me().id]
    eventually(lambda: gradebook(teacher).counts["failed"])
    lms.learners.append("12")
    lms.tokens.clear()  # and the platform has forgotten our token
    teacher.assignments.redeliver(teacher.assignment)
    eventually(lambda: gradebook(teacher).counts["delivered"] == 2)


def test_the_line_item_is_looked_up_when_a_launch_does_not_name_it(lms):
    link = lms.add_link("digits", maximum=None)
    teacher = lms.login("1", link).enter()
    answer(lms.login("11", link).enter())
    assert "takes no grades" in str(eventually(lambda: gradebook(teacher).problems))
    link.maximum, link.items = 10, 5
    eventually(lambda: link.scores)

    link.items = 1
    pupil = lms.login("12", link).enter()
    link.items = 3  # the item that the launch named is replaced
    answer(pupil)
    eventually(lambda: "12" in link.scores)


def test_scores_earned_before_grades_were_allowed_are_sent_later(lms):
    link, scopes, lms.scopes = lms.add_link("digits"), lms.scopes, set()
    answer(lms.login("11", link).enter())
    teacher = lms.login("1", link).enter()
    assert not gradebook(teacher).takes_grades
    assert "no access" in eventually(lambda: gradebook(teacher).roster.cause)
    lms.scopes = scopes
    lms.login("12", link).enter()
    assert list(eventually(lambda: link.scores)) == ["11"]


def test_a_link_that_is_given_another_lesson_stops_sending_the_old_ones_marks(lms):
    link = lms.add_link("digits")
    before, teacher = lms.login("11", link).enter(), lms.login("1", link).enter()
    link.custom = {"lesson": "penguins"}
    after = lms.login("11", link).enter()
    answer(before)
    assert after.assignment != before.assignment
    assert gradebook(teacher) is None
    teacher.assignments.mark(after.assignment, after.me().id, "twelve", 0.25)
    assert [each["scoreGiven"] for each in eventually(lambda: lms.taken)] == [0.25]
    link.custom = {"lesson": "-"}
    assert lms.login("11", link).enter().view == "/"
    assert teacher.assignments.board(after.assignment).gradebook is None


def test_a_score_outlasts_an_outage_a_crash_and_a_restore(tmp_path):
    with Platform() as lms, Stack(tmp_path / "old", workers=1) as stack:
        register(stack, lms)
        link, held = lms.add_link("digits"), threading.Event()
        lms.outage = lambda: (held.wait(20) and "", 503)
        answer(Login(stack, lms, "11", link).enter())
        eventually(lambda: "_score" in lms.asked)
        for kind in ("api", "redis"):
            stack.children(kind)[0].kill()
        held.set()
        eventually(lambda: lms.asked.count("_score") > 1)
        stack.stop()
        assert stack.cli("backup", tmp_path / "backup").returncode == 0
        lms.outage = None
        moved = Stack(tmp_path / "new", workers=1, port=stack.env["FNNLAB_PORT"])
        assert moved.cli("restore", tmp_path / "backup").returncode == 0
        with moved:
            assert eventually(lambda: link.scores)["11"]["scoreGiven"] == 1
        assert lms.faults == []


@given(st.integers(0, 10**9))
def test_tries_go_on_for_a_week_and_are_never_far_apart(retry_after):
    seconds, pauses = 0, []
    while pause := next_pause(len(pauses) + 1, seconds, Trouble("", 503, retry_after)):
        pauses.append(pause)
        seconds += pause
    assert 7 < seconds / 86400 < 7.1
    assert min(retry_after, 3600) <= min(pauses)
    assert max(pauses) <= 1.2 * 3600
    assert len(pauses) < 190
