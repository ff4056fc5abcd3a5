"""Deciding which token is the admin's."""

from pathlib import Path

from fnnlab_service.store.store import Store
from fnnlab_service.store.tokens import new_key_token
from fnnlab_shared.local import ADMIN_TOKEN_FILE, read_if_present, write_private
from fnnlab_shared.settings import Settings


def establish(store: Store, settings: Settings) -> Path | None:
    """The setting, else the data folder's, else a new one. Returns the file, if one is used.

    A further host on a shared Redis has neither setting nor file, and leaves the admin as it is.
    """
    if settings.admin_token:
        store.keys.set_admin_token(settings.admin_token)
        return None
    file = settings.data_dir / ADMIN_TOKEN_FILE
    token = read_if_present(file)
    if not token:
        if settings.redis_url and store.keys.has_admin():
            return None
        token = new_key_token()
        write_private(file, token)
    store.keys.set_admin_token(token)
    return file
