"""Every route, with every role. A new route fails here until it has a row in the table."""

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

# The things in a path belong to `seat`, in a class of `teacher`.
ROLES = ("nobody", "forged", "revoked", "seat", "classmate", "teacher", "colleague", "lms", "admin")
OK = "ok"
# fmt: off
ANYONE =   (401, 401, 401, OK,  OK,  OK,  OK,  OK,  OK)
OWN_WORK = (401, 401, 401, OK,  404, OK,  404, 404, OK)
OWN_DATA = (401, 401, 401, OK,  422, OK,  422, 422, OK)
STAFF =    (401, 401, 401, 403, 403, OK,  OK,  OK,  OK)
TEACHER =  (401, 401, 401, 403, 403, OK,  404, 404, OK)
ADMIN_ =   (401, 401, 401, 403, 403, 403, 403, 403, OK)
CLASS =    (401, 401, 401, OK,  OK,  OK,  404, 404, OK)
SEATS =    (401, 401, 401, OK,  OK,  403, 403, 403, 403)
AUTHOR =   (401, 401, 401, 403, 403, OK,  404, 404, 404)
NO_TOKEN = (401, 401, 401, 401, 401, 401, 401, 401, 401)
# fmt: on

ROUTES = {
    "GET /me": ANYONE,
    "GET /status": ADMIN_,
    "POST /sign-in-link": STAFF,
    "POST /session": NO_TOKEN,
    "DELETE /session": ANYONE,
    "POST /networks/preview": OWN_DATA,
    "POST /networks/evaluate": OWN_DATA,
    "POST /networks/trace": OWN_DATA,
    "GET /runs/<run_id>/heatmaps.bin": OWN_WORK,
    "POST /softmax": ANYONE,
    "GET /datasets": ANYONE,
    "POST /datasets": ANYONE,
    "POST /dataset-preview": ANYONE,
    "GET /datasets/<dataset_id>": OWN_WORK,
    "GET /datasets/<dataset_id>.csv": OWN_WORK,
    "PATCH /datasets/<dataset_id>": (401, 401, 401, 403, 403, 403, 404, 404, 403),
    "DELETE /datasets/<dataset_id>": OWN_WORK,
    "GET /runs": ANYONE,
    "GET /runs?seat_id=<seat_id>": OWN_WORK,
    "GET /runs?class_id=<class_id>": (401, 401, 401, 404, 404, OK, 404, 404, OK),
    "POST /runs": OWN_DATA,
    "GET /runs/<run_id>": OWN_WORK,
    "DELETE /runs/<run_id>": OWN_WORK,
    "POST /runs/<run_id>/cancel": OWN_WORK,
    "GET /runs/<run_id>/metrics": OWN_WORK,
    "GET /runs/<run_id>/metrics.csv": OWN_WORK,
    "GET /runs/<run_id>/heatmaps": OWN_WORK,
    "GET /runs/<run_id>/heatmaps/<epoch>": OWN_WORK,
    "GET /runs/<run_id>/heatmaps/<epoch>.bin": OWN_WORK,
    "GET /runs/<run_id>/heatmaps/<epoch>.png": OWN_WORK,
    "GET /runs/<run_id>/points": OWN_WORK,
    "GET /runs/<run_id>/weights": OWN_WORK,
    "GET /runs/<run_id>/predictions": OWN_WORK,
    "GET /runs/<run_id>/importance": OWN_WORK,
    "GET /runs/<run_id>/explanation": OWN_WORK,
    "GET /runs/<run_id>/captions": OWN_WORK,
    "GET /runs/<run_id>/confusion": OWN_WORK,
    "POST /runs/<run_id>/predict": OWN_WORK,
    "POST /runs/<run_id>/predict.csv": OWN_WORK,
    "POST /runs/<run_id>/predict-preview": OWN_WORK,
    "GET /runs/<run_id>/predictions/columns": OWN_WORK,
    "GET /runs/<run_id>/predictions.csv": OWN_WORK,
    "GET /runs/<run_id>/units": OWN_WORK,
    "GET /runs/<run_id>/units.bin": OWN_WORK,
    "GET /runs/<run_id>/model.json": OWN_WORK,
    "GET /runs/<run_id>/model.onnx": OWN_WORK,
    "GET /studies": ANYONE,
    "GET /studies?seat_id=<seat_id>": OWN_WORK,
    "POST /studies": OWN_DATA,
    "GET /studies/<study_id>": OWN_WORK,
    "DELETE /studies/<study_id>": OWN_WORK,
    "POST /studies/<study_id>/cancel": OWN_WORK,
    "GET /studies/<study_id>/curves": OWN_WORK,
    "GET /studies/<study_id>/findings": OWN_WORK,
    "GET /studies/<linear_id>/coefficients": OWN_WORK,
    "GET /studies/<linear_id>/bias-variance": OWN_WORK,
    "GET /runs/<autoencoder_id>/codes": OWN_WORK,
    "GET /runs/<autoencoder_id>/findings": OWN_WORK,
    "GET /projections": ANYONE,
    "POST /projections": OWN_DATA,
    "GET /projections/<projection_id>": OWN_WORK,
    "DELETE /projections/<projection_id>": OWN_WORK,
    "POST /projections/<projection_id>/cancel": OWN_WORK,
    "POST /projections/<projection_id>/project": OWN_WORK,
    "GET /projections/<projection_id>/findings": OWN_WORK,
    "GET /bandits": ANYONE,
    "POST /bandits": ANYONE,
    "GET /bandits/<bandit_id>": OWN_WORK,
    "DELETE /bandits/<bandit_id>": OWN_WORK,
    "POST /bandits/<bandit_id>/cancel": OWN_WORK,
    "GET /bandits/<bandit_id>/findings": OWN_WORK,
    "GET /games": ANYONE,
    "POST /games": ANYONE,
    "GET /games/<game_id>": OWN_WORK,
    "DELETE /games/<game_id>": OWN_WORK,
    "POST /games/<game_id>/pulls": (401, 401, 401, OK, 404, 403, 404, 404, 403),
    "GET /games/<game_id>/findings": OWN_WORK,
    "POST /networks/augmentation": ANYONE,
    "GET /runs/<reader_id>/unit-pictures": OWN_WORK,
    "GET /runs/<reader_id>/misread": OWN_WORK,
    "GET /runs/<reader_id>/trial?dataset=digits": OWN_WORK,
    "POST /classes/<class_id>/collections": TEACHER,
    "GET /classes/<class_id>/collections": CLASS,
    "GET /collections/<collection_id>": CLASS,
    "PATCH /collections/<collection_id>": TEACHER,
    "DELETE /collections/<collection_id>": TEACHER,
    "POST /collections/<collection_id>/drawings": SEATS,
    "GET /collections/<collection_id>/drawings": CLASS,
    "DELETE /collections/<collection_id>/drawings?seat_id=<seat_id>": TEACHER,
    "DELETE /collections/<collection_id>/drawings/<drawing_id>": OWN_WORK,
    "POST /collections/<collection_id>/dataset": TEACHER,
    "GET /collections/<collection_id>/findings": TEACHER,
    "GET /topics": ANYONE,
    "POST /topics/<topic_id>": ANYONE,
    "POST /kernel-check": ANYONE,
    "GET /classes": STAFF,
    "POST /classes": STAFF,
    "GET /classes/<class_id>": TEACHER,
    "PATCH /classes/<class_id>": TEACHER,
    "DELETE /classes/<class_id>": TEACHER,
    "POST /classes/<class_id>/seats": TEACHER,
    "GET /classes/<class_id>/seats": TEACHER,
    "GET /classes/<class_id>/grades.csv": TEACHER,
    "POST /classes/<class_id>/new-year": TEACHER,
    "POST /classes/<class_id>/sign-in-link": TEACHER,
    "PUT /assignments/<assignment_id>/extension": TEACHER,
    "POST /classes/<class_id>/join-code": TEACHER,
    "POST /join": NO_TOKEN,
    "GET /seats/<seat_id>": OWN_WORK,
    "GET /seats/<seat_id>/export": OWN_WORK,
    "DELETE /seats/<seat_id>": TEACHER,
    "POST /seats/<seat_id>/token": TEACHER,
    "POST /slips": STAFF,
    "GET /lessons": STAFF,
    "POST /lessons": STAFF,
    "POST /lesson-check": STAFF,
    "GET /lessons/<lesson_id>.fnnlab": AUTHOR,
    "GET /grade-scales": STAFF,
    "GET /drafts": STAFF,
    "POST /drafts": TEACHER,
    "POST /draft-files": (401, 401, 401, 403, 403, 422, 422, 422, 422),
    "POST /pictures": (401, 401, 401, 403, 403, 422, 422, 422, 422),
    "POST /rich-text": STAFF,
    "GET /drafts/<draft_id>": AUTHOR,
    "PUT /drafts/<draft_id>": AUTHOR,
    "DELETE /drafts/<draft_id>": AUTHOR,
    "POST /drafts/<draft_id>/check": AUTHOR,
    "POST /drafts/<draft_id>/numbers": AUTHOR,
    "GET /drafts/<draft_id>/preview": AUTHOR,
    "POST /drafts/<draft_id>/preview/<question_id>": AUTHOR,
    "POST /drafts/<draft_id>/lesson": AUTHOR,
    "POST /drafts/<draft_id>/correction": AUTHOR,
    "GET /lessons/<lesson_id>": AUTHOR,
    "GET /lessons/<lesson_id>.toml": AUTHOR,
    "DELETE /lessons/<lesson_id>": AUTHOR,
    "POST /classes/<class_id>/assignments": TEACHER,
    "GET /classes/<class_id>/assignments": CLASS,
    "GET /assignments/<assignment_id>": CLASS,
    "GET /assignments/<assignment_id>?seat_id=<seat_id>": OWN_WORK,
    "PATCH /assignments/<assignment_id>": TEACHER,
    "DELETE /assignments/<assignment_id>": TEACHER,
    "PUT /assignments/<assignment_id>/position": SEATS,
    "PUT /assignments/<assignment_id>/answers/<question_id>": SEATS,
    "POST /assignments/<assignment_id>/answers/<question_id>": SEATS,
    "PUT /assignments/<assignment_id>/marks/<seat_id>/<question_id>": TEACHER,
    "POST /assignments/<assignment_id>/rehearsal": TEACHER,
    "GET /assignments/<assignment_id>/rehearsal": TEACHER,
    "GET /assignments/<assignment_id>/board": TEACHER,
    "GET /assignments/<assignment_id>/gallery": TEACHER,
    "GET /assignments/<assignment_id>/grades.csv": TEACHER,
    "GET /assignments/<assignment_id>/papers.html": CLASS,
    "GET /assignments/<assignment_id>/papers.html?seat_id=<seat_id>": OWN_WORK,
    "GET /assignments/<assignment_id>/class-report.html": TEACHER,
    "GET /keys": ADMIN_,
    "POST /keys": ADMIN_,
    "DELETE /keys/<key_id>": ADMIN_,
    "POST /keys/<key_id>/token": ADMIN_,
    "PATCH /keys/<key_id>": ADMIN_,
    "POST /classes/<class_id>/runs": TEACHER,
    "DELETE /classes/<class_id>/runs": TEACHER,
    "POST /seats/<seat_id>/sign-in-link": TEACHER,
    "POST /runs/<run_id>/embed-link": OWN_WORK,
    "GET /assignments/<assignment_id>/grades": TEACHER,
    "POST /assignments/<assignment_id>/redeliver": (401, 401, 401, 403, 403, 409, 404, 404, 409),
    "GET /platforms": ADMIN_,
    "POST /platforms": ADMIN_,
    "GET /platforms/<platform_id>": ADMIN_,
    "PATCH /platforms/<platform_id>": ADMIN_,
    "DELETE /platforms/<platform_id>": ADMIN_,
    "POST /platform-invitations": ADMIN_,
    "GET /tool": ADMIN_,
    "POST /tool/key": ADMIN_,
    "GET /webhooks": STAFF,
    "POST /webhooks": STAFF,
    "GET /webhooks/<webhook_id>": TEACHER,
    "PATCH /webhooks/<webhook_id>": TEACHER,
    "DELETE /webhooks/<webhook_id>": TEACHER,
    "GET /webhooks/<webhook_id>/deliveries": TEACHER,
    "POST /webhooks/<webhook_id>/deliveries/<delivery_id>/redeliver": TEACHER,
}
ON_THE_UPLOAD = QUICK | {"dataset": "<dataset_id>"}
LESSON = """id = "new"
title = "Own"
steps = [{title = "a", questions = [{id = "q", kind = "number", prompt = "?", value.constant = 1}]}]
"""
PLATFORM = {f"{n}_url": "https://lms.invalid/" for n in ("auth", "token", "jwks")} | {
    "issuer": "https://lms.invalid"
}
SPECIAL_WORK = {
    "linear_id": (
        "study_id",
        lambda seat: seat.submit_study("wave", samples=2, training={"optimizer": "exact"}),
    ),
    "autoencoder_id": ("run_id", lambda seat: seat.submit(QUICK, task="autoencoder")),
    "reader_id": ("run_id", lambda seat: seat.submit("digits", training={"epochs": 1})),
    "projection_id": ("projection_id", lambda seat: seat.submit_projection("moons")),
    "bandit_id": ("bandit_id", lambda seat: seat.submit_bandit(steps=2)),
}
BODIES = {
    "POST /networks/augmentation": {"dataset": "digits"},
    "POST /classes/<class_id>/collections": {"name": "new"},
    "PATCH /collections/<collection_id>": {"name": "renamed"},
    "POST /collections/<collection_id>/drawings": {"label": "1", "strokes": [[[0, 0], [0, 1]]]},
    "POST /collections/<collection_id>/dataset": {},
    "POST /projections": {"dataset": "<dataset_id>"},
    "POST /projections/<projection_id>/project": {"inputs": [[0, 0]]},
    "POST /bandits": {"steps": 2},
    "POST /games": {},
    "POST /games/<game_id>/pulls": {"arm": 0, "step": 0},
    "POST /topics/<topic_id>": {},
    "POST /kernel-check": {"gram": [[1]]},
    "PATCH /keys/<key_id>": {"origins": []},
    "POST /classes/<class_id>/runs": {"base": QUICK},
    "POST /seats/<seat_id>/sign-in-link": {},
    "POST /runs/<run_id>/embed-link": {},
    "POST /platforms": PLATFORM | {"name": "new", "client_id": "<seat_id>"},
    "PATCH /platforms/<platform_id>": {"name": "renamed"},
    "POST /platform-invitations": {"name": "new"},
    "PATCH /webhooks/<webhook_id>": {"active": True},
    "POST /webhooks": {"url": "<receiver>", "events": ["grade.changed"]},
    "POST /slips": {"class_name": "10b", "url": "http://localhost", "slips": []},
    "POST /lessons": {"source": LESSON},
    "POST /lesson-check": {"source": LESSON},
    "POST /drafts": {"corrects": "<assignment_id>"},
    "POST /rich-text": {"text": "a"},
    "PUT /drafts/<draft_id>": {"lesson": {}},
    "POST /drafts/<draft_id>/check": {},
    "POST /drafts/<draft_id>/numbers": {"step": 0},
    "POST /drafts/<draft_id>/preview/<question_id>": {"answer": "1"},
    "POST /drafts/<draft_id>/lesson": {},
    "POST /drafts/<draft_id>/correction": {},
    "POST /classes/<class_id>/assignments": {"lesson": "regions-by-hand"},
    "PATCH /assignments/<assignment_id>": {"attempts": 2},
    "PUT /assignments/<assignment_id>/position": {"step": 0},
    "PUT /assignments/<assignment_id>/answers/<question_id>": {"answer": "1"},
    "POST /assignments/<assignment_id>/answers/<question_id>": {"answer": "1"},
    "PUT /assignments/<assignment_id>/marks/<seat_id>/<question_id>": {"points": 1},
    "POST /assignments/<assignment_id>/rehearsal": {},
    "POST /softmax": {"logits": [0, 1], "target": 0},
    "POST /runs": ON_THE_UPLOAD,
    "POST /networks/preview": ON_THE_UPLOAD,
    "POST /networks/evaluate": ON_THE_UPLOAD,
    "POST /networks/trace": {"network": ON_THE_UPLOAD, "row": 1},
    "POST /runs/<run_id>/predict": {"inputs": [[0, 0]]},
    "POST /studies": {"base": ON_THE_UPLOAD, "vary": {"seed": [42]}},
    "POST /classes": {"name": "new", "seats": 1},
    "PATCH /classes/<class_id>": {"name": "renamed"},
    "POST /classes/<class_id>/seats": {"seats": 1},
    "POST /keys": {"name": "new"},
    "PATCH /datasets/<dataset_id>": {"classes": []},
}
TAKE_FILES = (
    "POST /draft-files",
    "POST /pictures",
    "POST /datasets",
    "POST /dataset-preview",
    "POST /runs/<run_id>/predict.csv",
    "POST /runs/<run_id>/predict-preview",
)
FILE = {"file": ("a.csv", "x1,x2\n1,2\n3,5\n")}
OUTSIDE_THE_API = {
    "/", "/docs", "/openapi.json", "/swagger.json", "/swaggerui/<path:filename>",
    "/static/<path:filename>", "/healthz", "/readyz", "/metrics", "/embed/<path:signed>",
    "/pictures/<path:name>",
    "/lti/login", "/lti/launch", "/lti/jwks", "/lti/key.pem", "/lti/register", "/lti/choice",
}  # fmt: skip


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
