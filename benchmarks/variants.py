"""Rehearses every seed that a shipped lesson can draw, and names those that it should leave out."""

import re
import sys
import tempfile
from collections import defaultdict

from fnnlab_service.classroom.lesson_file import read_lesson
from fnnlab_service.classroom.library import shipped
from tests.harness import Stack

SEATS = 250
SEED = re.compile(r"^(\w+) = \{ between = \[1, 999\].*$", re.MULTILINE)


def problems_of(teacher, source):
    """Seats draw at random, so each round offers only the seeds that no seat has had yet."""
    name = SEED.search(source)[1]
    variable = read_lesson(source).variables[name]
    left = set(map(variable.value, range(variable.count))) - set(variable.without)
    source += f'\n[[steps]]\ntitle = "{{{{{name}}}}}"\n'  # tells us each seat's seed
    problems = defaultdict(set)
    while left:
        lesson = teacher.lessons.upload(SEED.sub(rf"\1.one_of = {sorted(left)}", source))
        room = teacher.classes.create("variants", min(SEATS, 2 * len(left)))
        assignment = teacher.assignments.create(room.id, lesson.id).id
        seeds = {
            seat.id: int(teacher.assignments.get(assignment, seat_id=seat.id).steps[-1].title)
            for seat in room.seats
        }
        for problem in teacher.assignments.rehearse(assignment).problems:
            problems[problem.question].add(seeds[problem.seat_id])
        left -= set(seeds.values())
        teacher.classes.delete(room.id)
    return {question: sorted(seeds) for question, seeds in problems.items()}


def main():
    found = False
    with tempfile.TemporaryDirectory() as folder, Stack(folder) as stack:
        for lesson in sys.argv[1:] or shipped():
            problems = problems_of(stack.client(), shipped()[lesson])
            print(f"{lesson}: {problems or 'every seed can be answered'}")
            found |= bool(problems)
    sys.exit(found)


if __name__ == "__main__":
    main()
