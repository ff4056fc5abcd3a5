"""The settings of a server process. Each is the environment variable FNNLAB_<NAME>."""

import re
from pathlib import Path
from typing import Literal

from pydantic import Field, FilePath, PositiveInt, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from fnnlab_shared.errors import SetupError
from fnnlab_shared.local import default_data_dir
from fnnlab_shared.machine import usual_workers
from fnnlab_shared.specs.limits import Limits


class Settings(BaseSettings, Limits):
    model_config = SettingsConfigDict(env_prefix="FNNLAB_", env_ignore_empty=True)

    host: str = "127.0.0.1"
    port: int = Field(8642, ge=0, le=65535)
    public_url: str | None = None  # as the room reaches the service, if not by this host's address
    allowed_hosts: str = ""  # internal or plain-HTTP hosts that we may call, parted by commas
    ca_file: FilePath | None = None  # PEM: authorities to trust, besides the public ones
    workers: PositiveInt = Field(default_factory=usual_workers)
    data_dir: Path = Field(default_factory=default_data_dir)
    redis_url: str | None = Field(None, repr=False)
    archive_url: str | None = None
    daily_backups: bool = True
    admin_token: str | None = Field(None, repr=False, pattern=r"^[!-~]+$")
    install_redis: bool = False  # without asking, if there is none
    pulse_file: Path | None = None  # a worker touches it every second, for a health check
    log_level: Literal["debug", "info", "warning", "error"] | None = None

    @field_validator("archive_url")
    @classmethod
    def _is_a_place(cls, url: str | None) -> str | None:
        if url and not re.fullmatch(r"s3://[^@?/]+(/[^@?]*)?|(file://)?/.*", url):
            raise ValueError("give a folder's full path, or s3://BUCKET/PREFIX with no keys in it")
        return url

    @property
    def redis_dir(self) -> Path:
        return self.data_dir.resolve() / "redis"

    @property
    def backups_dir(self) -> Path:
        return self.data_dir.resolve() / "backups"

    @property
    def archive(self) -> str | None:
        """An S3 address or a folder. With a Redis of somebody else's, there is none unless set."""
        if self.archive_url:
            return self.archive_url.removeprefix("file://")
        return None if self.redis_url else str(self.data_dir.resolve() / "archive")


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as failure:
        first = failure.errors()[0]
        raise SetupError(f"FNNLAB_{str(first['loc'][0]).upper()}: {first['msg']}.") from None
