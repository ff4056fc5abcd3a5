"""One file with a lesson, its pictures and its tables: a zip archive.

A name in a lesson is looked up among the files that were sent with it, and nowhere else.
"""

import io
import posixpath
import re
import unicodedata
from collections.abc import Mapping
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from fnnlab_service.classroom.lesson_file import read_lesson
from fnnlab_service.classroom.variants import Find
from fnnlab_service.store.drafts import PICTURE_NAME, StoredDraft
from fnnlab_service.store.store import Store
from fnnlab_service.store.submissions import Owner
from fnnlab_service.tables import exact_tables
from fnnlab_service.tables.archives import read_archive
from fnnlab_service.tables.parsing import Parsed, parse_upload
from fnnlab_service.tables.pictures import as_webp, read_picture
from fnnlab_shared import lesson_text
from fnnlab_shared.datasets.decoding import decoded
from fnnlab_shared.errors import Conflict, Invalid
from fnnlab_shared.i18n import _, recall
from fnnlab_shared.specs.datasets import ReadingOptions
from fnnlab_shared.specs.lessons import LONGEST_SOURCE
from fnnlab_shared.specs.limits import MEGABYTE, Limits, at_most

MOST_FILES = 70
MOST_TABLES = 20


def packed(store: Store, source: str, find: Find) -> bytes:
    lesson, file = read_lesson(source), io.BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for number, name in enumerate(lesson.datasets, 1):
            if not (dataset := find(name)):
                raise Conflict(_("A table of this lesson has been deleted. Choose another."))
            if any(upload.is_collected for upload in store.datasets.get([name])):
                detail = _(
                    "{name!r} holds pupils' drawings, which could not be erased from a file that "
                    "is passed on. Choose another dataset, and let pupils change it.",
                    name=dataset.title,
                )
                raise Conflict(detail)
            if dataset.uploaded and dataset.load and (info := store.datasets.info(name)):
                entry = f"table-{number}{exact_tables.SUFFIX}"
                archive.writestr(entry, exact_tables.written(dataset.load(), info))
                source = source.replace(name, entry)
        for name in dict.fromkeys(PICTURE_NAME.findall(source)):
            if content := store.pictures.get(name):
                archive.writestr(name, content)
        archive.writestr("lesson.toml", source)
    return file.getvalue()


def _plain(name: str) -> str:
    """A Mac writes "ä" as two characters, and like Windows minds no letter case."""
    return unicodedata.normalize("NFC", posixpath.normpath(name.replace("\\", "/"))).casefold()


def unpacked(
    store: Store, owner: Owner, sent: Mapping[str, bytes], limits: Limits
) -> tuple[StoredDraft, list[str]]:
    """A draft, yet to be saved, and the notes on its tables. Its check finds what is missing."""
    files = _beside_the_lesson(sent, limits)
    at_most(4 * LONGEST_SOURCE, len(files[""]), _("characters"), "file")
    source = decoded(files.pop(""))[0].replace("\r\n", "\n")
    data = lesson_text.loads(source)

    def among_the_files(names: set[str]) -> dict[str, bytes]:
        return {name: files[_plain(name)] for name in sorted(names) if _plain(name) in files}

    tables, pictures = map(among_the_files, lesson_text.files_named(data))
    at_most(MOST_TABLES, len(tables), _("tables"), "file")
    at_most(MOST_FILES, len(pictures), _("pictures"), "file")
    # All are read before any is stored.
    parsed = {name: _read(name, _table, content, limits) for name, content in tables.items()}
    drawn = {name: _read(name, _picture, content) for name, content in pictures.items()}
    renamed = {name: store.pictures.add(content) for name, content in drawn.items()}
    draft = StoredDraft(owner=owner.id, lesson=_with_pictures(data, renamed))
    for name, table in parsed.items():
        table.info.title = table.info.title or posixpath.basename(name)[:100]
        twin = store.datasets.twin(owner, table.info, table.packed)
        renamed[name] = twin or store.datasets.add(owner, table.info, table.packed)
        draft.brought += [] if twin else [renamed[name]]
    for _place, holder, key in lesson_text.table_places(draft.lesson):
        holder[key] = renamed.get(holder[key], holder[key])
    for name, new in renamed.items():
        source = re.sub(rf"""(?<=["'(]){re.escape(name)}(?=["')])""", new, source)
    draft.source = source if lesson_text.loads(source) == draft.lesson else None
    return draft, [
        f"{t.info.title}: {recall(note)}" for t in parsed.values() for note in t.info.notes
    ]


def _beside_the_lesson(sent: Mapping[str, bytes], limits: Limits) -> dict[str, bytes]:
    """By their names as the lesson sees them. Its own is empty."""
    [first, *others] = sent.values()
    if not others and first.startswith(b"PK"):
        sent = read_archive(first, limits, MOST_FILES)
    lessons = [name for name in sent if name.lower().endswith((".toml", ".toml.txt"))]
    if len(lessons) != 1:
        detail = _("This is no lesson. Choose a .fnnlab file, or one .toml file with its tables.")
        raise Invalid(detail, field="file")
    folder = _plain(posixpath.dirname(lessons[0])) + "/"
    files = {_plain(name).removeprefix(folder): content for name, content in sent.items()}
    return files | {"": sent[lessons[0]]}


def _read(name: str, reader: Any, *arguments: Any) -> Any:
    try:
        return reader(*arguments)
    except Invalid as error:
        raise Invalid(f"{name}: {error.detail}", field="file") from None


def _table(content: bytes, limits: Limits) -> Parsed:
    if exact_tables.is_one(content):
        return exact_tables.read(content, limits)
    if len(content) > limits.max_upload_mb * MEGABYTE:
        raise Invalid(limits.body_limit_text())
    return parse_upload(io.BytesIO(content), ReadingOptions(), limits)


def _picture(content: bytes) -> bytes:
    return as_webp(read_picture(content))


def _with_pictures(node: Any, names: Mapping[str, str]) -> Any:
    def renamed(found: re.Match[str]) -> str:
        return f"![{found['alt']}]({names.get(found['name'], found['name'])})"

    return lesson_text.mapped(
        node, lambda leaf: lesson_text.PICTURE.sub(renamed, leaf) if isinstance(leaf, str) else leaf
    )
