"""The settings of a server process. Each is the environment variable FNNLAB_<NAME>."""

import os
from pathlib import Path
from typing import Literal

from pydantic import Field, FilePath, PositiveInt, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from fnnlab_shared.errors import SetupError
from fnnlab_shared.local import default_data_dir
from fnnlab_shared.specs.limits import Limits


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Settings(BaseSettings, Limits):
    model_config = SettingsConfigDict(env_prefix="FNNLAB_", env_ignore_empty=True)

    host: str = "127.0.0.1"
    port: int = Field(8642, ge=0, le=65535)
    public_url: str | None = None  # as the room reaches the service, if not by this host's address
    allowed_hosts: str = ""  # internal or plain-HTTP hosts that we may call, parted by commas
    ca_file: FilePath | None = None  # PEM: authorities to trust, besides the public ones
    workers: PositiveInt = Field(default_factory=cores)
    data_dir: Path = Field(default_factory=default_data_dir)
    redis_url: str | None = Field(None, repr=False)
    admin_token: str | None = Field(None, repr=False, pattern=r"^[!-~]+$")
    install_redis: bool = False  # without asking, if there is none
    pulse_file: Path | None = None  # a worker touches it every second, for a health check
    log_level: Literal["debug", "info", "warning", "error"] | None = None


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as failure:
        first = failure.errors()[0]
        raise SetupError(f"FNNLAB_{str(first['loc'][0]).upper()}: {first['msg']}.") from None
