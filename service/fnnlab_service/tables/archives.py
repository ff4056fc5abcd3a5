"""A user's zip archive, read in memory. Its names are only names: nothing is written to a disk."""

import io
import zlib
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.limits import MEGABYTE, Limits, at_most


def read_archive(content: bytes, limits: Limits, most_files: int) -> dict[str, bytes]:
    """Its files by name, without folders and what a Mac adds."""
    try:
        archive = ZipFile(io.BytesIO(content))
        entries = [
            each
            for each in archive.infolist()
            if not (each.filename.endswith("/") or each.filename.startswith("__MACOSX/"))
            and not each.filename.rpartition("/")[2].startswith(".")
        ]
        at_most(most_files, len(entries), _("files"), "file")
        if (size := sum(each.file_size for each in entries) / MEGABYTE) > limits.max_unpacked_mb:
            detail = _(
                "Unpacked, the file has {size:,.0f} MB; the limit is {limit:g} MB.",
                size=size,
                limit=limits.max_unpacked_mb,
            )
            raise Invalid(detail, field="file")
        # Only with these methods, and with a size to read, does zipfile stop at the stated size.
        if any(each.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for each in entries):
            raise BadZipFile
        return {each.filename: archive.open(each).read(each.file_size + 1) for each in entries}
    except (BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError):
        detail = _("This is not a plain zip archive, or it is damaged or has a password.")
        raise Invalid(detail, field="file") from None
