"""A draft holds a lesson file's data, finished or not, until it is saved as a lesson."""

import re
import unicodedata
from contextlib import suppress
from copy import deepcopy
from itertools import count
from typing import Any

from fnnlab_service.classroom import library
from fnnlab_service.classroom.checking import Problems
from fnnlab_service.classroom.lesson_file import Lesson, read_lesson
from fnnlab_service.classroom.measures import is_share, measure_name
from fnnlab_service.classroom.seat_work import SeatWork
from fnnlab_service.classroom.variants import Variant
from fnnlab_service.store.answers import Answers
from fnnlab_service.store.assignments import StoredAssignment, Terms
from fnnlab_service.store.drafts import StoredDraft
from fnnlab_service.store.platforms import edition_of
from fnnlab_service.store.store import Store
from fnnlab_service.studies.texts import in_language
from fnnlab_shared import lesson_text
from fnnlab_shared.errors import Conflict
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.drafts import Draft, Measure
from fnnlab_shared.specs.lessons import LONGEST_SOURCE
from fnnlab_shared.specs.limits import at_most

UNNAMED = "lesson"
QUESTION = re.compile(r"steps\.(\d+)\.questions\.(\d+)")
UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"})


def copied(source: str) -> dict[str, Any]:
    data = lesson_text.loads(source)
    title = data["title"] if isinstance(data["title"], dict) else {"": data["title"]}
    marks = {"en": "copy", "de": "Kopie", "": _("copy")}
    title = {code: f"{text} ({marks[code]})" for code, text in title.items()}
    return data | {"title": title.get("", title)}


def for_correction(source: str) -> dict[str, Any]:
    """Whether several options can be ticked must not change with how many are right."""
    data, lesson = lesson_text.loads(source), read_lesson(source)
    for question in (each for step in data["steps"] for each in step.get("questions", ())):
        if "options" in question:
            question["multiple"] = lesson.questions[question["id"]][1].is_multiple
    return data


def data_of(draft: StoredDraft) -> dict[str, Any]:
    """A new lesson gets its id when it is saved."""
    return {"id": UNNAMED} | draft.lesson


def source_of(draft: StoredDraft, lesson_id: str) -> str:
    is_as_it_came = draft.source and draft.lesson.get("id") == lesson_id
    source = draft.source if is_as_it_came else None
    source = source or lesson_text.dumps(data_of(draft) | {"id": lesson_id})
    at_most(LONGEST_SOURCE, len(source), _("characters"), "lesson")
    return source


def describe(draft: StoredDraft) -> Draft:
    paths: list[Any] = []
    for place, node in lesson_text.walk(draft.lesson):
        paths += [node] if place.endswith(".read") else []
        paths += list(node) if place.endswith(".reach") and isinstance(node, dict) else []
    title = draft.lesson.get("title")
    return Draft(
        **draft.model_dump(include=set(Draft.model_fields)),
        title=str(in_language(title)) if title and isinstance(title, str | dict) else _("Untitled"),
        measures={
            path: Measure(name=measure_name(path), percent=is_share(path))
            for path in paths
            if isinstance(path, str) and len(path) < 200
        },
    )


def id_for(store: Store, draft: StoredDraft, lesson: Lesson) -> str:
    """It replaces only the lesson that it was begun from, and only if that is still the same."""
    known = library.sources_of(store, draft.owner)
    if draft.edits and (draft.edits not in known or edition_of(known[draft.edits]) == draft.base):
        return draft.edits
    title = unicodedata.normalize("NFKD", in_language(lesson.title).lower().translate(UMLAUTS))
    words = re.findall("[a-z0-9]+", title.encode("ascii", "ignore").decode())
    stem = (lesson.id if "id" in draft.lesson else "-".join(words))[:35].strip("-") or UNNAMED
    names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    return next(name for name in names if name not in known)


def discard(store: Store, draft: StoredDraft) -> None:
    """With the tables that came with it, unless anything else has begun to use them."""
    store.drafts.delete(draft.id)
    if not draft.brought:
        return
    others = [each.model_dump_json() for each in store.drafts.of(draft.owner)]
    others += store.assignments.lessons_of(draft.owner).values()
    for upload in store.datasets.get(draft.brought):
        table = upload.dataset.id
        if not (upload.classes or store.assignments.naming(table) or table in "".join(others)):
            with suppress(Conflict):
                store.datasets.delete(table, with_runs=False)


def sample_work(store: Store, draft: StoredDraft, variant: Variant) -> SeatWork:
    """A seat that has yet to begin. Nothing of it is stored."""
    assert draft.changed is not None
    open_ended: dict[str, Any] = {"opens": None, "due": None, "attempts": None, "released": False}
    terms = Terms(lesson=variant.lesson.id, salt="", created=draft.changed, **open_ended)
    assignment = StoredAssignment(draft.id, "", terms, None, None, 0, "0")
    return SeatWork(store, assignment, "", Answers({}), lambda _draw: variant)


def one_step(draft: StoredDraft, position: int, experiment: str | None) -> dict[str, Any]:
    """A lesson of only what that step's results need, so that the rest may be unfinished."""
    places = dict(lesson_text.walk(draft.lesson))
    keys = ("view", "experiment", "start")
    step = {key: places[path] for key in keys if (path := f"steps.{position}.{key}") in places}
    step |= {"experiment": experiment} if experiment else {}
    name = str(step.get("experiment"))
    used = {name: places[path]} if (path := f"experiments.{name}") in places else {}
    shared = {key: places[key] for key in ("variables", "traces") if key in places}
    return {
        "id": UNNAMED,
        "title": "",
        "experiments": used,
        "steps": [step | {"title": ""}],
    } | shared


def without_unfinished(data: dict[str, Any], faults: Problems) -> dict[str, Any]:
    """With a free text in place of each faulty question, so that the rest can be checked."""
    data = deepcopy(data)
    for found in filter(None, map(QUESTION.match, faults)):
        step, at = map(int, found.groups())
        stand_in = {"id": f"x{step}-{at}", "kind": "text", "prompt": "?"}
        with suppress(LookupError, TypeError):  # a key may only look like a path
            data["steps"][step]["questions"][at] = stand_in
    return data
