"""Bringing stored data up to today's format.

A step reads the store and queues its writes, which Redis then makes in one transaction together
with the new format's number. So a step that is cut off has changed nothing, and two processes that
start at once do not both make it. Steps spell out the formats that they know, and use none of
today's models, which will go on changing.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Any

from fnnlab_shared.logs import log
from fnnlab_shared.store.connection import FORMAT, Connection, Fields, key


def migrate(connection: Connection) -> None:
    def next_step(write: Any) -> bool:
        found = int(write.get(key("format")))
        write.multi()
        if found >= FORMAT:
            return False
        log.warning("migrating the store", to_format=found + 1)
        for step in STEPS[found + 1]:
            step(connection.text, write)
        write.set(key("format"), found + 1)
        return True

    while connection.text.transaction(next_step, key("format"), value_from_callable=True):
        pass


def _every(read: Any, kind: str) -> Iterator[tuple[str, Fields]]:
    """The id and the record of each assignment, class and so on."""
    for name in set(read.scan_iter(match=key(kind, "*"), count=5000)):
        yield name.removeprefix(key(kind, "")), read.hgetall(name)


def _join_code_adds_seats(read: Any, write: Any) -> None:
    """It admits as many pupils as it would have before."""
    for class_id, _record in _every(read, "class"):
        seats = (read.hgetall(key("seat", s)) for s in read.zrange(key("seats", class_id), 0, -1))
        free = sum(not seat.keys() & {"joined", "external_id"} for seat in seats)
        write.hset(key("class", class_id), "join_limit", free)


def _classes_name_their_instructor(read: Any, write: Any) -> None:
    for class_id, record in _every(read, "class"):
        if read.exists(key("instructor", record["teacher"])):
            write.hset(key("class", class_id), "instructor", record["teacher"])


def _seats_know_their_classmates(read: Any, write: Any) -> None:
    for seat_id, record in _every(read, "seat"):
        if "joined" in record:
            last = read.hget(key("class", record["class_id"]), "last_seat")
            write.hset(key("seat", seat_id), "joined", last)


def _anybody_may_have_read_what_was_released(read: Any, write: Any) -> None:
    for assignment_id, record in _every(read, "assignment"):
        if json.loads(record["terms"])["released"]:
            for seat in read.zrange(key("seats", record["class"]), 0, -1):
                name = key("answers", assignment_id, seat)
                write.hsetnx(name, "standing", json.dumps({"has_solutions": True}))


def _runs_are_found_by_their_settings(read: Any, write: Any) -> None:
    for name in read.scan_iter(match=key("latest", "*"), count=5000):
        write.delete(name)


def _assignments_know_their_links_and_uploads(read: Any, write: Any) -> None:
    uploads = [dataset_id for dataset_id, _record in _every(read, "dataset")]
    for assignment_id, record in _every(read, "assignment"):
        terms, source = json.loads(record["terms"]), read.get(key("assigned-lesson", assignment_id))
        named = [each for each in uploads if each in source]
        terms["was_released"] = terms["released"]
        changes = {"terms": json.dumps(terms), "uploads": " ".join(named)}
        maker = read.hget(key("class", record["class"]), "maker")
        by_platform = maker and maker != read.hget(key("class", record["class"]), "teacher")
        if by_platform and "external_id" in record:  # "lesson link"
            link_id = record["external_id"].partition(" ")[2]
            write.hdel(key("external", record["class"]), f"link {link_id}")
            forgotten = {"id": link_id, "language": "en", "active": False}
            changes["link"] = record.get("link") or json.dumps(forgotten)
        write.hset(key("assignment", assignment_id), mapping=changes)
        for upload in named:
            write.sadd(key("assigned", upload), assignment_id)
        if terms["due"] and _is_open(terms):
            due = datetime.fromisoformat(terms["due"]).timestamp()
            write.zadd(key("closings"), {f"{assignment_id} {due}": due})


def _answers_have_a_record_each(read: Any, write: Any) -> None:
    """A stored answer counts as a launch, and what has closed is not checked again."""
    for pair, record in _every(read, "answers"):
        terms = json.loads(read.hget(key("assignment", pair.partition(":")[0]), "terms"))
        questions: defaultdict[str, dict[str, Any]] = defaultdict(dict)
        for field in (each for each in record if " " in each):
            question, part = field.split(" ")
            questions[question][part] = json.loads(record[field])
        standing: dict[str, Any] = {
            name: int(record[name]) for name in ("draw", "step") if name in record
        }
        standing |= {"launched": bool(questions), "has_solutions": terms["released"]}
        standing |= {"comment_sent": ""} if "graded" in record else {}
        fields = {"standing": json.dumps(standing)}
        fields |= {"graded": "1"} if "graded" in record else {}
        for question, answer in questions.items():
            answer["tried"] = [""] * answer.pop("attempts", 0)
            if check := answer.get("check"):
                answer["best_share"] = check["share"] = float(check.pop("correct"))
            is_new = answer.get("draft") not in (None, check and check["answer"])
            answer["unchecked"] = is_new and _is_open(terms)
            fields[f"question {question}"] = json.dumps(answer)
        write.delete(key("answers", pair)).hset(key("answers", pair), mapping=fields)


def _owners_pay_once_for_a_computation(read: Any, write: Any) -> None:
    """A run used to bear the whole price, and an unfinished one's was also its reservation."""
    paid: set[tuple[str, str]] = set()
    for run_id, run in _every(read, "run"):
        computation, owner = key("computation", run["computation"]), run["owner"]
        whole = int(run["bytes"])
        own = min(whole, 2000 + len(run["spec"].encode()))
        reserved = {} if "status" in run else {"reserved": whole}
        write.hset(key("run", run_id), mapping={"bytes": own} | reserved)
        write.hincrby(computation, f"runs {owner}")
        if (computation, owner) in paid:
            write.hincrby(key("usage"), owner, own - whole)
        else:
            write.hset(computation, f"paid {owner}", whole - own)
            paid.add((computation, owner))


def _results_may_move(read: Any, write: Any) -> None:
    sizes = {name: read.hstrlen(name, "packed") for name in read.scan_iter(key("table", "*"), 5000)}
    for name in read.scan_iter(key("computation", "*"), 5000):
        if name.count(":") == 2:  # a record, and none of its parts
            status, size = read.hmget(name, "status", "bytes")
            if status in (None, "finished", "diverged"):  # None: the copy of a run cut short
                sizes[name] = int(size)
    for name, size in sizes.items():
        write.hset(name, "size", size).zadd(key("resident"), {name: 0})
    write.set(key("resident-bytes"), sum(sizes.values()))


def _is_open(terms: dict[str, Any]) -> bool:
    is_past = terms["due"] and datetime.fromisoformat(terms["due"]) <= datetime.now(UTC)
    return not (terms["released"] or is_past)


# By the format that they lead to. All of one format read the store as the one before left it.
STEPS: dict[int, list[Callable[[Any, Any], None]]] = {
    2: [
        _join_code_adds_seats,
        _classes_name_their_instructor,
        _runs_are_found_by_their_settings,
        _assignments_know_their_links_and_uploads,
        _answers_have_a_record_each,
        _anybody_may_have_read_what_was_released,
        _seats_know_their_classmates,
        _owners_pay_once_for_a_computation,
        _results_may_move,
    ],
}
