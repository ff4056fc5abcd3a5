"""Writes the OpenAPI document from which the page's types are generated. Needs no Redis."""

from pathlib import Path

from fnnlab_service.app import create_app
from fnnlab_service.http.lab import Lab
from fnnlab_service.store.store import Store
from fnnlab_shared.settings import Settings
from fnnlab_shared.store.connection import Connection

settings = Settings()
app = create_app(Lab(Store(Connection("unix:///never/opened"), settings), settings))
Path(".types").mkdir(exist_ok=True)
Path(".types/openapi.json").write_bytes(app.test_client().get("/openapi.json").data)
