import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import requests
from jsonschema import Draft202012Validator
from PIL import Image
from standardwebhooks import Webhook

from fnnlab.errors import Invalid, LabError, NotFound, Unauthorized
from tests.harness import QUICK, Stack, eventually, long_run, run_cli
from tests.lms.listener import Receiver

EXAMPLE = Path(__file__).parents[2] / "examples/lms_round.py"


@pytest.fixture
def key(client):
    return client.keys.create("plugin", "integration", origins=["https://lms.example"])


@pytest.fixture
def plugin(stack, key):
    return stack.client(key.token)


def messages(receiver, webhook):
    return [Webhook(webhook.secret).verify(*each) for each in list(receiver.received)]


def test_the_example_does_the_whole_round(stack, key):
    assert len(EXAMPLE.read_text().splitlines()) < 60
    settings = {"FNNLAB_URL": stack.url, "FNNLAB_TOKEN": key.token}
    for _ in range(2):
        done = subprocess.run(
            [sys.executable, EXAMPLE],
            env=stack.env | settings,
            capture_output=True,
            text=True,
            timeout=60,
        )
        assert done.returncode == 0, done.stderr
        assert "user-1 1.0" in done.stdout
    assert [each.seat_count for each in stack.client(key.token).classes] == [3]


def test_classes_seats_and_assignments_are_made_once_however_often_they_are_asked_for(stack, key):
    def ensure(_):
        client = stack.client(key.token)
        room = client.classes.create("10b", ["a/1", "b 2", "a/1", "ü"], external_id="c.7")
        assignment = client.assignments.create(room.id, "digits", external_id="a/1")
        return room.id, assignment.id, tuple((s.external_id, s.id, s.token) for s in room.seats)

    with ThreadPoolExecutor(8) as pool:
        [(class_id, _, seats)] = set(pool.map(ensure, range(8)))
    assert [(name, token) for name, _, token in seats] == [
        (n, None) for n in ("a/1", "b 2", "a/1", "ü")
    ]
    plugin = stack.client(key.token)
    assert plugin.seats.add(class_id, ["new", "ü"])[1].id == seats[3][1]
    assert plugin.classes.get(class_id).seat_count == 4
    assert stack.client().classes.create("10b", ["a/1"], external_id="c.7").id != class_id


def test_a_classs_runs_are_accepted_together_or_not_at_all(tmp_path):
    with Stack(tmp_path, max_seat_unfinished=2, workers=1) as stack:
        admin, (room, pupils) = stack.client(), stack.seats(2)
        first, second = (seat.id for seat in room.seats)
        admin.classes.change(room.id, paused=True)
        private = admin.datasets.upload({"x": [1, 2, 3], "y": [2.5, 4, 6]}).id
        for wrong in (
            [(second, {"loss": "x"})],
            [(second, {"dataset": private})],
            [("other", {})],
            [(second, {})] * 3,
        ):
            with pytest.raises(LabError, match=r"runs\.1\.|unfinished"):
                admin.submit_for_class(room.id, QUICK, runs=[(first, {}), *wrong])
        assert list(admin.runs(class_id=room.id)) == []
        options = {"json": {"base": QUICK}, "headers": {"Idempotency-Key": "same"}}
        replies = [
            stack.http().post(f"/classes/{room.id}/runs", **options).json() for _ in range(3)
        ]
        assert replies[0] == replies[2]
        assert [[run.id for run in pupil.runs()] for pupil in pupils] == [
            [run["id"]] for run in replies[0]["items"]
        ]


def test_a_sign_in_link_works_once_and_soon_expires(stack, plugin):
    [seat] = plugin.classes.create("10b", ["a"]).seats
    ticket = plugin.seats.sign_in_link(seat.id).url.partition("#visit=")[2].rstrip("/")
    assert min(stack.redis.ttl(name) for name in stack.redis.keys("fnnlab:ticket:*")) <= 300
    session = stack.http(ticket).post("/session").json()
    assert (stack.client(session["token"]).me().id, session["seconds"]) == (seat.id, 12 * 3600)
    assert stack.http(ticket).post("/session").status_code == 401


def test_an_embed_link_opens_one_thing_for_a_while(stack, plugin):
    run = plugin.train("iris", training={"epochs": 5})
    brief, picture, report = (run.embed_link(*how).url for how in (("argmax", 1), (), ("report",)))
    assert Image.open(io.BytesIO(requests.get(picture).content)).format == "PNG"
    page = requests.get(report)
    assert "data:image/gif" in page.text
    assert "https://lms.example" in page.headers["Content-Security-Policy"]
    spliced = f"{report.rpartition('.')[0]}.{picture.rpartition('.')[2]}"
    assert requests.get(spliced).status_code == 403
    assert stack.http(picture.rpartition("/")[2]).get(f"/runs/{run.id}").status_code == 401
    eventually(lambda: requests.get(brief).status_code == 403)
    run.delete()
    assert [requests.get(url).status_code for url in (picture, report)] == [404, 404]


def test_only_registered_origins_may_call_or_frame(stack, client):
    def allowed(origin):
        asking = {"Origin": origin, "Access-Control-Request-Method": "POST"}
        replies = (
            stack.http(None).options("/runs", headers=asking),
            stack.http().get("/me", headers={"Origin": origin}),
        )
        framing = origin in requests.get(stack.url).headers["Content-Security-Policy"].split()
        return [
            framing,
            *(each.headers.get("Access-Control-Allow-Origin") == origin for each in replies),
        ]

    key = client.keys.create("plugin", "integration", origins=["https://own.example"])
    assert allowed("https://own.example") == [True] * 3
    assert allowed("https://own.example.net") == allowed("null") == [False] * 3
    client.keys.revoke(key.id)
    assert allowed("https://own.example") == [False] * 3
    for origin in (
        "*",
        "https://a.example; script-src *",
        "https://a.example\n",
        "https://a.example:99999",
    ):
        with pytest.raises(Invalid):
            client.keys.change(key.id, origins=[origin])


def test_webhooks_tell_of_endings_and_grades_in_ones_own_classes(stack, plugin):
    room = plugin.classes.create("10b", 1)
    pupil, assignment = (
        stack.client(room.seats[0].token),
        plugin.assignments.create(room.id, "digits"),
    )
    with Receiver() as receiver:
        webhook = plugin.webhooks.create(receiver.url)
        assert next(iter(plugin.webhooks)).secret is None
        stack.client().train(QUICK)  # somebody else's
        run = pupil.train(QUICK)
        run.heatmap(7)  # a replay
        # The first member's results are there already, and that must not end the study.
        study = pupil.submit_study(QUICK, vary={"training.epochs": [20, 99_999]})
        pupil.assignments.answer(assignment.id, "count", "650")
        eventually(lambda: len(receiver.received) == 2)
        study.cancel()
        eventually(lambda: len(receiver.received) == 3)
        ran, graded, studied = messages(receiver, webhook)
    document = requests.get(f"{stack.url}/openapi.json").json()
    for message in (ran, graded, studied):
        [content] = document["webhooks"][message["type"]]["post"]["requestBody"]["content"].values()
        schema = Draft202012Validator(document | content["schema"])
        schema.validate(message)
        assert not schema.is_valid(message | {"data": {}})
    assert (ran["type"], ran["data"]["run_id"], ran["data"]["status"]) == (
        "run.ended",
        run.id,
        "finished",
    )
    assert (graded["type"], graded["data"]["points"]) == ("grade.changed", 1)
    assert (studied["data"]["study_id"], studied["data"]["status"]) == (study.id, "cancelled")
    assert [each.changes for each in plugin.webhooks.deliveries(webhook.id)] == [1, 1, 1]


def test_a_webhook_is_retried_logged_and_redelivered_under_one_id(stack, key, plugin):
    with Receiver(lambda: ("", 500)) as receiver:
        webhook = plugin.webhooks.create(receiver.url, ["run.ended"])
        plugin.submit(long_run(71)).cancel()

        def logged(status):
            return [
                each for each in plugin.webhooks.deliveries(webhook.id) if each.status == status
            ]

        [failing] = eventually(lambda: logged("retrying"))
        assert "500" in failing.cause
        assert failing.next_try > failing.last_try
        receiver.reply = lambda: ("", 204)
        eventually(lambda: logged("delivered"))
        sent = len(receiver.received)
        plugin.webhooks.redeliver(webhook.id, failing.id)
        eventually(lambda: len(receiver.received) > sent and logged("delivered"))
        plugin.webhooks.redeliver(webhook.id, receiver.received[0][1]["Webhook-Id"])
        eventually(lambda: len(receiver.received) > sent + 1)
    assert len({headers["Webhook-Id"] for _, headers in receiver.received}) == 1
    assert {each["data"]["status"] for each in messages(receiver, webhook)} == {"cancelled"}
    with pytest.raises(Invalid, match="FNNLAB_ALLOWED_HOSTS"):
        plugin.webhooks.create(f"https://127.0.0.1:{receiver.port}")
    stack.client().keys.revoke(key.id)
    assert stack.redis.keys(f"*{webhook.id}*") == []


def test_what_is_found_is_left_as_it_is(stack, plugin):
    http, body = stack.http(plugin.token), {"external_id": "kept", "name": "a", "seats": ["u"]}
    made = http.post("/classes", json=body).json()
    again = http.post("/classes", json=body | {"name": "b", "expires": "2099-01-01T00:00:00Z"})
    assert (again.json()["name"], again.json()["expires"]) == ("a", None)
    more = [http.post(f"/classes/{made['id']}/seats", json={"seats": ["v"]}) for _ in range(2)]
    assert [reply.status_code for reply in more] == [201, 200]
    assert http.post(f"/seats/{made['seats'][0]['id']}/sign-in-link").status_code == 201
    env = stack.env | {"FNNLAB_TOKEN": plugin.token}
    assert "#visit=" in run_cli(["seat", "sign-in-link", "kept", "v"], env).stdout
    assert run_cli(["class", "submit", "kept", "xor"], env).stdout.count("xor") == 2


def test_changing_a_key_or_a_platform_keeps_what_was_not_named(stack, client):
    one, two = "https://one.invalid", "https://two.invalid"
    key = client.keys.create("amended", "integration", [one])
    assert stack.cli("key", "change", "amended", "--origin", two).stdout.split()[-2:] == [one, two]
    stack.cli("key", "change", key.id, "--origin", one, "--origin", two, "--remove")
    assert [each.origins for each in client.keys if each.id == key.id] == [[]]
    urls = dict.fromkeys(("issuer", "auth_url", "token_url", "jwks_url"), one)
    made = client.platforms.create("amended", client_id="1", token_audience="aud", **urls)
    assert client.platforms.change(made.id, name="amended again").token_audience == "aud"
    stack.cli("platform", "change", "amended again", "--token-audience", "").check_returncode()
    assert client.platforms.get(made.id).token_audience is None
    client.platforms.delete(made.id)


def visitor(stack, link):
    ticket = link.url.partition("#visit=")[2].partition("/")[0]
    return stack.client(stack.http(ticket).post("/session").json()["token"])


def test_a_plugin_finds_things_by_its_own_ids(client, plugin):
    room = plugin.classes.create("10b", ["u1", "u2"], external_id="course")
    made = plugin.assignments.create(room.id, "digits", external_id="activity")
    assert plugin.classes.find("course").id == room.id
    assert plugin.seats.find(room.id, "u2").id == room.seats[1].id
    assert plugin.assignments.find(room.id, "activity").id == made.id
    nothing = plugin.seats.find(room.id, "u3"), plugin.assignments.find(room.id, "other")
    assert (client.classes.find("course"), *nothing) == (None, None, None)


def test_a_plugins_links_open_one_class_or_one_assignment(stack, client, key, plugin):
    room, other = (plugin.classes.create(name, ["u1"]) for name in ("10a", "10b"))
    given, hidden = (plugin.assignments.create(room.id, name).id for name in ("digits", "penguins"))
    pupil = visitor(stack, plugin.seats.sign_in_link(room.seats[0].id, given, only=True))
    teacher = visitor(stack, plugin.classes.sign_in_link(room.id))
    assert [each.id for each in pupil.assignments.list(room.id)] == [given]
    assert [each.id for each in teacher.classes] == [room.id]
    assert teacher.assignments.mark(hidden, room.seats[0].id, "twelve", 1).marked
    assert hidden.encode() not in pupil.seats.export(room.seats[0].id)
    for reach, name in ((pupil.assignments.get, hidden), (teacher.classes.get, other.id)):
        with pytest.raises(NotFound):
            reach(name)
    client.keys.revoke(key.id)
    with pytest.raises(Unauthorized):
        teacher.me()


def test_a_webhook_that_is_gone_is_switched_off_until_somebody_switches_it_on(stack, key, plugin):
    with Receiver(lambda: ("", 410)) as receiver:
        webhook = plugin.webhooks.create(receiver.url)
        plugin.train(QUICK)
        eventually(lambda: not plugin.webhooks.get(webhook.id).active)
        plugin.train(QUICK)
        assert [each.status for each in plugin.webhooks.deliveries(webhook.id)] == ["failed"]
        receiver.reply = lambda: ("", 204)
        run_cli(["webhook", "switch", webhook.id, "on"], stack.env | {"FNNLAB_TOKEN": key.token})
        plugin.train(QUICK)
        eventually(lambda: len(receiver.received) == 2)
