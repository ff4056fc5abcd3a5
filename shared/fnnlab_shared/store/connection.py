"""The way to Redis: clients, key names, scripts, and the checks made before trusting a server."""

import secrets
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import redis
from redis.backoff import ConstantBackoff
from redis.retry import Retry

from fnnlab_shared.errors import SetupError

FORMAT = 2  # of what is stored. Raise it, with a migration, when old data would be misread.
PREFIX = "fnnlab:"
OLDEST_REDIS = (6, 2)
ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"  # Crockford's: no i, l, o or u to misread
IN_EVERY_SCRIPT = ("common", "schedule", "announcing", "holding", "lifecycle")
# Erasing and backups need these, and hosted servers often forbid them.
ADMIN_COMMANDS = ("INFO", "BGREWRITEAOF", "CLIENT PAUSE 0", "CLIENT TRACKING OFF", "MEMORY USAGE x")

Unreachable = (redis.ConnectionError, redis.TimeoutError)
Fields = dict[str, str]


def key(*parts: str) -> str:
    return PREFIX + ":".join(parts)


def new_id(length: int = 12) -> str:
    return spelt(secrets.token_bytes(length))


def spelt(random: bytes) -> str:
    return "".join(ALPHABET[byte % len(ALPHABET)] for byte in random)


class Connection:
    """`text` decodes replies and `raw` does not. Only a worker's commands are safe to retry."""

    def __init__(self, url: str, retries: int = 0) -> None:
        self.url = url
        self.text: Any = self._client(retries, decode_responses=True)
        self.raw: Any = self._client(retries, decode_responses=False)

    def _client(self, retries: int, decode_responses: bool) -> redis.Redis:
        try:
            # Hundreds of request threads take turns on a few connections; long polls hold none.
            pool = redis.BlockingConnectionPool.from_url(
                self.url,
                max_connections=32,
                timeout=10,
                socket_timeout=10,
                socket_connect_timeout=2,
                retry=Retry(ConstantBackoff(0.25), retries),
                decode_responses=decode_responses,
            )
        except ValueError as error:
            raise SetupError(f"FNNLAB_REDIS_URL: {error}") from None
        return redis.Redis(connection_pool=pool)

    def ping(self) -> None:
        self.text.ping()

    def records(self, kind: str, ids: Sequence[str]) -> list[Fields]:
        """The hashes of that kind; an empty one for each that does not exist."""
        if len(ids) == 1:
            return [self.text.hgetall(key(kind, ids[0]))]
        pipeline = self.text.pipeline(transaction=False)
        for each in ids:
            pipeline.hgetall(key(kind, each))
        return list(pipeline.execute())

    def all_of(self, kind: str, holder: str) -> list[str]:
        """The ids of a class's or an owner's "runs", "seats" and so on, oldest first."""
        return list(self.text.zrange(key(kind, holder), 0, -1))

    def newer(self, kind: str, holder: str, place: int) -> tuple[list[str], int]:
        """The same, after a place in that list; and the last place."""
        found = self.text.zrangebyscore(key(kind, holder), f"({place}", "+inf", withscores=True)
        return [each for each, _ in found], int(found[-1][1]) if found else place

    def by_external_id(self, holder: str, name: str) -> str | None:
        """A key's or a platform's class, or a class's "seat X" or "assignment X"."""
        found: str | None = self.text.hget(key("external", holder), name)
        return found

    def page(self, index: str, limit: int, cursor: int | None) -> tuple[list[str], int, int | None]:
        """Ids from an index, newest first; how many it has in all; and the next cursor."""
        pipeline = self.text.pipeline()
        newest = f"({cursor}" if cursor else "+inf"
        pipeline.zrevrangebyscore(index, newest, "-inf", 0, limit + 1, withscores=True)
        found, total = pipeline.zcard(index).execute()
        following = int(found[limit - 1][1]) if len(found) > limit else None
        return [each for each, _ in found[:limit]], total, following

    def check(self) -> None:
        """Refuse a Redis that could lose work, and data that this version would misread."""
        if forbidden := [each for each in ADMIN_COMMANDS if not self._allows(each)]:
            names = ", ".join(each.removesuffix(" OFF").rstrip(" 0x") for each in forbidden)
            raise SetupError(
                f"This Redis does not allow {names}, which erasing and backups need. "
                "Allow that, or use a Redis of your own, as `fnnlab serve` does."
            )
        info = self.text.info()
        if tuple(map(int, str(info["redis_version"]).split(".")[:2])) < OLDEST_REDIS:
            raise SetupError(f"Redis {info['redis_version']} is too old; 6.2 or newer is needed.")
        if info["maxmemory_policy"] != "noeviction":
            raise SetupError(
                f"This Redis evicts keys ({info['maxmemory_policy']}), so it could drop results. "
                "Put `maxmemory-policy noeviction` in its redis.conf and restart it."
            )
        if not info["aof_enabled"]:
            raise SetupError(
                "This Redis keeps no append-only file, so a crash would lose work. Run `redis-cli "
                "config set appendonly yes`, and put `appendonly yes` and `appendfsync always` in "
                "its redis.conf."
            )
        self.text.set(key("format"), FORMAT, nx=True)
        check_format(self.format, "This Redis holds data")

    def _allows(self, command: str) -> bool:
        """Redis checks a command as it queues it, so this one is never run."""
        line = self.text.connection_pool.get_connection()
        try:
            for words in (["MULTI"], command.split()):
                line.send_command(*words)
                line.read_response()
        except redis.ResponseError:
            return False
        finally:
            line.disconnect()
            self.text.connection_pool.release(line)
        return True

    def check_whole(self) -> None:
        self.check()
        if self.text.exists(key("restoring")):
            raise SetupError("A restore was cut short. Run `fnnlab restore` again.")

    @property
    def format(self) -> int:
        return int(self.text.get(key("format")) or FORMAT)


def check_format(found: int, subject: str) -> None:
    if found > FORMAT:
        raise SetupError(
            f"{subject} in format {found}, from a newer fnnlab. This version reads format "
            f"{FORMAT} and has changed nothing. Upgrade fnnlab."
        )


class Script:
    """Files in a package's lua/. Calling it runs the named entry of their `commands` table."""

    def __init__(self, client: Any, package: str, *names: str) -> None:
        common = [(__package__, part) for part in IN_EVERY_SCRIPT]
        parts = [
            (files(where) / "lua" / f"{part}.lua").read_text("utf-8")
            for where, part in (*common, *((package, name) for name in names))
        ]
        # Lua cannot unpack more than a few thousand values; longer calls read ARGV themselves.
        parts.append("return commands[ARGV[1]](unpack(ARGV, 2, math.min(#ARGV, 1000)))")
        self._script = client.register_script("\n".join(parts))

    def __call__(self, command: str, *arguments: str | bytes | float) -> Any:
        return self._script(args=(command, *arguments))

    def for_each(self, command: str, ids: Sequence[str], *first: str) -> None:
        """In several calls, so that each stays below that limit."""
        for start in range(0, len(ids), 500):
            self(command, *first, *ids[start : start + 500])
