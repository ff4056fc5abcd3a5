"""`client.lessons.drafts`: what the page's editor does, and the files beside a lesson."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from fnnlab.errors import NotFound
from fnnlab.school import Group
from fnnlab.submitted import TIMEOUT
from fnnlab.tables import Form
from fnnlab.transport import Deadline, at
from fnnlab_shared.specs.drafts import (
    Correction,
    Draft,
    DraftCheck,
    DraftInfo,
    Numbers,
    NumberTable,
)
from fnnlab_shared.specs.lessons import LessonInfo, Sheet
from fnnlab_shared.tabular import Listing


class Drafts(Group):
    def __iter__(self) -> Listing[DraftInfo]:
        return self._transport.pages(DraftInfo, "/drafts")

    def create(self, lesson: dict[str, Any] | None = None, **start: str) -> Draft:
        """From a lesson's data, or with the id that it is a `copy_of`, `edits` or `corrects`."""
        return self._transport.fetch(Draft, "POST", "/drafts", body={"lesson": lesson, **start})

    def open(self, file: str | Path, *, corrects: str | None = None) -> Draft:
        """From a .fnnlab file, or a TOML file with the tables and pictures that lie beside it."""
        form = Form("lesson.fnnlab", _with_its_files(Path(file).expanduser()), {})
        return self._transport.fetch(Draft, "POST", "/draft-files", form=form, corrects=corrects)

    @contextmanager
    def opened(self, file: str | Path, *, corrects: str | None = None) -> Iterator[Draft]:
        """Like `open`, but the draft is discarded afterwards."""
        draft = self.open(file, corrects=corrects)
        try:
            yield draft
        finally:
            with suppress(NotFound):
                self.delete(draft.id)

    def get(self, draft_id: str) -> Draft:
        return self._transport.fetch(Draft, "GET", _path(draft_id))

    def save(self, draft: Draft) -> Draft:
        """With your changes to its `lesson`. Raises `Conflict` if it has changed elsewhere."""
        body = {"lesson": draft.lesson, "version": draft.version}
        return self._transport.fetch(Draft, "PUT", _path(draft.id), body=body)

    def delete(self, draft_id: str) -> None:
        self._transport.send("DELETE", _path(draft_id))

    def check(self, draft_id: str, *, timeout: float = TIMEOUT) -> DraftCheck:
        """Rehearse it, and wait."""
        found: DraftCheck = self._finished(DraftCheck, _path(draft_id) + "/check", {}, timeout)
        return found

    def numbers(self, draft_id: str, step: int, **about: Any) -> list[NumberTable]:
        """Those in a step's results, counted from 0. Each has the `reading` for a question."""
        path, body = _path(draft_id) + "/numbers", {"step": step, **about}
        return list(self._finished(Numbers, path, body, TIMEOUT).tables)

    def preview(self, draft_id: str, seat: int = 1) -> Sheet:
        return self._transport.fetch(Sheet, "GET", _path(draft_id) + "/preview", seat=seat)

    def publish(self, draft_id: str, *, replace: bool = False) -> LessonInfo:
        """Save it as a lesson. With `replace`, in the place of yours with the same id."""
        path = _path(draft_id) + "/lesson"
        return self._transport.fetch(LessonInfo, "POST", path, body={"replace": replace})

    def correct(
        self, draft_id: str, apply: str | None = None, *, keep_points: bool = False
    ) -> Correction:
        """Whose marks it would change. With that reply's `token` as `apply`, it does."""
        path, body = _path(draft_id) + "/correction", {"apply": apply, "keep_points": keep_points}
        return self._transport.fetch(Correction, "POST", path, body=body)

    def _finished(self, model: Any, path: str, body: dict[str, Any], timeout: float) -> Any:
        for wait in Deadline(timeout, "the rehearsal").polls():
            reply = self._transport.fetch(
                model, "POST", path, body=body, repeatable=True, wait=wait
            )
            if reply.status == "finished":
                return reply
        raise AssertionError("the polls end with an error")


def _path(draft_id: str) -> str:
    return at("drafts", draft_id)


def _with_its_files(path: Path) -> bytes:
    """Only files within its folder, so that a colleague's lesson cannot send off any other."""
    from fnnlab_shared import lesson_text
    from fnnlab_shared.datasets.decoding import decoded

    content, folder = path.read_bytes(), path.resolve().parent
    if content.startswith(b"PK"):
        return content
    tables, pictures = lesson_text.files_named(lesson_text.loads(decoded(content)[0]))
    with ZipFile(packed := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        archive.writestr("lesson.toml", content)
        for name in tables | pictures:
            file = (folder / name.replace("\\", "/").replace("\0", "")).resolve()
            if file.suffix and file.is_relative_to(folder) and file.is_file():
                archive.writestr(name, file.read_bytes())
    return packed.getvalue()
