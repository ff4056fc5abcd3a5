"""Random teachers and pupils, against the four rules of docs/lessons.md."""

import re
from contextlib import suppress

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from fnnlab.errors import Conflict, NotFound
from tests.room import in_hours

LESSON = """
id = "rules"
title = "Rules"
variables.n = { between = [1000000, 9999999] }
[[steps]]
title = "One"
[[steps.questions]]
id = "own"
kind = "number"
prompt = "{{n}}"
value.constant = "{{n}}"
[[steps.questions]]
id = "common"
kind = "number"
prompt = "31415"
value.constant = 31415
[[steps.questions]]
id = "why"
kind = "text"
prompt = "Why?"
solution = "Because."
"""
pupils, numbers = st.sampled_from([0, 1]), st.sampled_from(["own", "common"])
times = st.sampled_from([None, -1, 1]).map(lambda hours: hours and in_hours(hours))


class Classroom(RuleBasedStateMachine):
    def __init__(self, stack):
        super().__init__()
        self.teacher = stack.client().assignments
        room, clients = stack.seats(2)
        self.seats, self.pupils = [s.id for s in room.seats], [c.assignments for c in clients]
        self.id = self.teacher.create(room.id, "rules", attempts=2).id
        self.strangers = stack.seats(1)[1][0].assignments
        self.archived, self.texts = False, 0
        self.read = [set(), set()]  # the prompts whose solution a pupil has had
        self.points = [{}, {}]
        self.seen = [(0, None), (0, None)]  # the version and the text that the teacher last read
        self.marked = [None, None]

    def questions(self, pupil):
        return {q.id: q for q in self.teacher.get(self.id, self.seats[pupil]).questions}

    @rule(pupil=pupils, name=numbers, rightly=st.booleans(), check=st.booleans())
    def answer(self, pupil, name, rightly, check):
        api, self.texts = self.pupils[pupil], self.texts + 1
        typed = self.questions(pupil)[name].prompt.text if rightly else str(self.texts)
        with suppress(Conflict, NotFound):
            (api.answer if check else api.save_draft)(self.id, name, typed)

    @rule(pupil=pupils)
    def write(self, pupil):
        self.texts += 1
        with suppress(Conflict, NotFound):
            self.pupils[pupil].save_draft(self.id, "why", f"text {self.texts}")
            assert "Why?" not in self.read[pupil]

    @rule(pupil=pupils, on_paper=st.booleans())
    def look(self, pupil, on_paper):
        api, questions = self.pupils[pupil], self.questions(pupil).values()
        with suppress(NotFound):
            text = api.papers(self.id, "report") if on_paper else api.get(self.id).model_dump_json()
            assert not self.archived
            if re.search("Because", text):
                assert not any(each.open for each in questions)
                self.read[pupil] |= {each.prompt.text for each in questions}

    @rule(released=st.booleans())
    def release_or_withhold(self, released):
        self.teacher.change(self.id, released=released)

    @rule(due=times, attempts=st.integers(1, 3))
    def change_terms(self, due, attempts):
        self.teacher.change(self.id, due=due, attempts=attempts)

    @rule(archived=st.sampled_from([False, False, True]))
    def archive(self, archived):
        self.archived = self.teacher.change(self.id, archived=archived).archived

    @rule(pupil=pupils, due=times, fresh=st.booleans())
    def extend(self, pupil, due, fresh):
        with suppress(Conflict):
            seats = [self.seats[pupil]]
            self.teacher.extend(self.id, seats, due=due, extra_attempts=1, fresh_variant=fresh)

    @rule(pupil=pupils)
    def read_text(self, pupil):
        why = self.questions(pupil)["why"]
        self.seen[pupil] = why.version, why.answer

    @rule(pupil=pupils)
    def mark(self, pupil):
        version, text = self.seen[pupil]
        with suppress(Conflict):
            if not self.marked[pupil]:
                self.teacher.mark(self.id, self.seats[pupil], "why", 1, version=version)
                self.marked[pupil] = [text]

    @invariant()
    def the_rules_hold(self):
        for pupil in (0, 1):
            questions = self.questions(pupil)
            if self.marked[pupil]:
                assert [questions["why"].answer] == self.marked[pupil]
            for name in ("own", "common"):
                asked, before = questions[name], self.points[pupil].get(name, 0)
                self.points[pupil][name] = now = asked.points or 0
                assert now >= before
                assert now == (asked.checked == asked.prompt.text)
                assert now == before or asked.prompt.text not in self.read[pupil]
                assert not (asked.open and asked.prompt.text in self.read[pupil])

    def teardown(self):
        with suppress(NotFound):
            assert not self.strangers.get(self.id)


def test_no_sequence_of_actions_breaks_a_rule(stack):
    stack.client().lessons.upload(LESSON)
    run_state_machine_as_test(
        lambda: Classroom(stack), settings=settings(max_examples=30, stateful_step_count=30)
    )
    stack.client().lessons.delete("rules")
