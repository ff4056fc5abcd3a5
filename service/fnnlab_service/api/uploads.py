"""The multipart form with which a file arrives."""

from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Any

from flask import request
from werkzeug.datastructures import MultiDict

from fnnlab_service.http.lab import lab
from fnnlab_service.tables.parsing import Parsed, parse_upload
from fnnlab_shared.errors import Invalid, TooLarge
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.base import parse
from fnnlab_shared.specs.datasets import ReadingOptions
from fnnlab_shared.specs.limits import MEGABYTE

FORM_BYTES = 100_000  # what the form adds to the file


@dataclass(frozen=True)
class UploadedFile:
    """As a method's `file` parameter, it is read when the method asks for it."""

    def read(self, **usual: Any) -> Parsed:
        """`usual` are options for where the form gives none."""
        limits = lab().settings
        most = int(limits.max_upload_mb * MEGABYTE)
        request.max_content_length = most + FORM_BYTES
        file = request.files.get("file")
        if file is None:
            raise Invalid(_("Send the table as the multipart field `file`."), field="file")
        if file.stream.seek(0, 2) > most:
            raise TooLarge(limits.body_limit_text(), field="file")
        file.stream.seek(0)
        options = parse(ReadingOptions, usual | _given(request.form))
        parsed = parse_upload(file.stream, options, limits)
        # Only the last part: some browsers send a whole path, with the user's name in it.
        parsed.info.title = PureWindowsPath(file.filename or "").name[:100] or "table"
        return parsed


@dataclass(frozen=True)
class UploadedFiles:
    """One or several that are not read as tables."""

    def read(self) -> dict[str, bytes]:
        request.max_content_length = int(lab().settings.max_upload_mb * MEGABYTE) + FORM_BYTES
        if not (files := request.files.getlist("file")):
            raise Invalid("Send the file as the multipart field `file`.", field="file")
        return {PureWindowsPath(file.filename or "").name: file.read() for file in files}


def _given(form: MultiDict[str, str]) -> dict[str, Any]:
    lists = [name for name, field in ReadingOptions.model_fields.items() if field.default == []]
    filled = {name: list(filter(None, texts)) for name, texts in form.lists()}
    return {name: texts if name in lists else texts[0] for name, texts in filled.items() if texts}
