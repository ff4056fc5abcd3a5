"""Saving join slips."""

import os
import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from fnnlab.client import Client
from fnnlab.credentials import tidy_url
from fnnlab.errors import Invalid
from fnnlab_shared.i18n import _
from fnnlab_shared.local import is_loopback, write_private
from fnnlab_shared.plots.slips import slips_page
from fnnlab_shared.specs.people import Classroom, Seat, Slip


class SlipPrinter:
    """Made before any token is issued, since tokens are shown once and must not be lost."""

    def __init__(self, client: Client, url: str | None, path: Path | None, as_json: bool) -> None:
        url = url or client.me().room_url or client.url
        self.url, self.path, self.wanted = tidy_url(url), path, bool(path) or not as_json
        folder = path.parent if path else Path()
        if self.wanted and not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise Invalid(
                _("Cannot save a file in {folder}.", folder=folder.absolute()), field="--slips"
            )
        if path and path.exists():
            raise Invalid(
                _("{path} exists, and may hold the only copy of slips.", path=path), field="--slips"
            )

    def save(self, classroom: Classroom, seats: Sequence[Seat]) -> list[str]:
        """Returns what to tell the teacher."""
        if not (self.wanted and all(seat.token for seat in seats)):  # found, or made for an LMS
            return []
        stem = "slips-" + re.sub(r"\W+", "-", classroom.name)[:40].strip("-")
        names = (Path(f"{stem}{f'-{number}' if number > 1 else ''}.html") for number in count(1))
        path = self.path or next(name for name in names if not name.exists())
        slips = (Slip(pseudonym=seat.pseudonym, token=seat.token or "") for seat in seats)
        write_private(path, slips_page(classroom.name, self.url, slips))
        said = [
            _(
                "Saved {count} slip(s) to print: {path}. It is the only copy of their tokens.",
                count=len(seats),
                path=path,
            )
        ]
        if is_loopback(self.url):
            said.append(
                _("They point to {url}, which only this computer reaches. See --url.", url=self.url)
            )
        return said
