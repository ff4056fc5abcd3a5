"""Every route, with every role. A new route fails here until it has a row in routes.py."""

import json
import re
from functools import cache

import pytest

from fnnlab_service.app import create_app
from fnnlab_service.http.lab import Lab
from fnnlab_service.store.store import Store
from fnnlab_shared.settings import Settings
from fnnlab_shared.store.connection import Connection
from tests.harness import ADMIN, QUICK
from tests.lms.listener import Receiver
from tests.service.routes import (
    BODIES,
    FILE,
    LESSON,
    OK,
    OUTSIDE_THE_API,
    PLATFORM,
    ROLES,
    ROUTES,
    SPECIAL_WORK,
    TAKE_FILES,
)

EXTRAS = "|".join(["draft_id", "explanation", "game_id", "collection_id", *SPECIAL_WORK])


@pytest.fixture(scope="module")
def receiver(stack):
    with Receiver() as listening:
        yield listening
        for webhook in stack.client().webhooks:
            stack.client().webhooks.delete(webhook.id)


def make_world(stack, receiver, route=""):
    admin = stack.client()
    teacher, colleague, revoked = (admin.keys.create(name) for name in ("a", "b", "c"))
    admin.keys.revoke(revoked.id)
    classroom = stack.client(teacher.token).classes.create("10b", 2)
    seat, classmate = classroom.seats
    webhook = stack.client(teacher.token).webhooks.create(receiver.url, ["study.ended"])
    study = stack.client(seat.token).compare(QUICK, vary={"seed": [42]})
    holders = (revoked, seat, classmate, teacher, colleague, admin.keys.create("d", "integration"))
    tokens = dict(zip(ROLES, (None, "forged", *(h.token for h in holders), ADMIN), strict=True))
    ids = {"run_id": study.runs[0].id, "study_id": study.id, "class_id": classroom.id}
    upload = stack.http(seat.token).post("/datasets", files=FILE).json()["id"]
    ids |= {"seat_id": seat.id, "key_id": colleague.id, "dataset_id": upload, "epoch": "last"}
    author = stack.client(teacher.token)
    ids |= {"lesson_id": author.lessons.upload(LESSON.replace("new", "own")).id, "question_id": "q"}
    ids["topic_id"] = "pca"
    ids["assignment_id"] = author.assignments.create(classroom.id, "own").id
    if "draft_id" in route:
        ids["draft_id"] = author.lessons.drafts.create(corrects=ids["assignment_id"]).id
    ids["platform_id"] = admin.platforms.create("lms", client_id=teacher.id, **PLATFORM).id
    ids |= {"webhook_id": webhook.id, "receiver": receiver.url}
    ids["delivery_id"] = next(author.webhooks.deliveries(webhook.id)).id
    for name in (name for name in SPECIAL_WORK if name in route):
        ids[name] = SPECIAL_WORK[name][1](stack.client(seat.token)).wait().id
    if "explanation" in route:
        ids["run_id"] = stack.client(seat.token).train("xor", model={"kind": "tree"}).id
    if "game_id" in route:
        game = stack.client(seat.token).new_game(steps=1)
        ids["game_id"], _reward = game.id, game.pull(0)
    if "collection_id" in route:
        ids["collection_id"] = collection = author.collections.create(classroom.id, "ours").id
        for label in "01":
            drawing = stack.client(seat.token).collections.draw(
                collection, label, [[[0, 0], [0, 1]]]
            )
        ids["drawing_id"] = drawing.id
    return tokens, ids


@cache
def world_to_read(stack, receiver, needs):
    return make_world(stack, receiver, needs)


def test_the_table_has_every_route(stack):
    settings = Settings()
    app = create_app(Lab(Store(Connection(stack.redis_url), settings), settings))
    served = {
        f"{method} {rule.rule.removeprefix('/api/v1')}"
        for rule in app.url_map.iter_rules()
        if rule.rule not in OUTSIDE_THE_API
        for method in rule.methods - {"HEAD", "OPTIONS"}
    }
    listed = "\n".join(route.partition("?")[0] for route in ROUTES)
    for name, (usual, _) in SPECIAL_WORK.items():
        listed = listed.replace(name, usual)
    assert served == set(listed.splitlines())


@pytest.mark.parametrize("route", ROUTES)
def test_each_role_gets_what_it_should(stack, receiver, route):
    method, template = route.split()
    if method == "GET":
        tokens, ids = world_to_read(stack, receiver, " ".join(re.findall(EXTRAS, route)))
    else:
        tokens, ids = make_world(stack, receiver, route)
    found = []
    for role in ROLES:
        path, body = (
            re.sub(r"<(\w+)>", lambda match, ids=ids: ids[match[1]], text)
            for text in (template, json.dumps(BODIES.get(route)))
        )
        content = {"files": FILE} if route in TAKE_FILES else {"json": json.loads(body)}
        reply = stack.http(tokens[role]).request(method, path, **content)
        found.append(OK if reply.ok else reply.status_code)
        if reply.ok and (method == "DELETE" or path.endswith(("/token", "/lesson"))):
            tokens, ids = make_world(stack, receiver, route)
    if route == "POST /join":  # other tests' wrong codes count too
        found = [401 if status == 429 else status for status in found]
    assert dict(zip(ROLES, found, strict=True)) == dict(zip(ROLES, ROUTES[route], strict=True))


def test_lists_hold_only_ones_own(stack, receiver):
    tokens, ids = make_world(stack, receiver)
    lists = {"/runs": "run_id", "/studies": "study_id", "/classes": "class_id"}
    for path, name in lists.items():
        owner, others = (
            ("teacher", ["colleague"]) if path == "/classes" else ("seat", ["classmate"])
        )
        assert [each["id"] for each in stack.http(tokens[owner]).get(path).json()["items"]] == [
            ids[name]
        ]
        for other in (*others, "lms"):
            assert stack.http(tokens[other]).get(path).json()["items"] == []
