"""A zip archive with a folder for each label → a table of small grey pictures."""

import io
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import PurePosixPath
from zipfile import BadZipFile, ZipFile

import numpy as np
from PIL import Image, ImageFilter, ImageOps

from fnnlab_service.tables.archives import read_archive
from fnnlab_service.tables.describing import describe_pictures
from fnnlab_service.tables.pictures import pixels_to_decode, read_picture
from fnnlab_shared.datasets.defaults import FEWEST_TO_SPLIT
from fnnlab_shared.datasets.pictures import SIDE, picture_table
from fnnlab_shared.datasets.strokes import MNIST, Pixels, centred
from fnnlab_shared.datasets.table import Table
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _, later
from fnnlab_shared.spans import quoted
from fnnlab_shared.specs.datasets import PICTURE_ENDINGS, DatasetInfo, ReadingOptions
from fnnlab_shared.specs.limits import Limits, at_most

WORKBOOK_PARTS = {"[Content_Types].xml", "mimetype", "xl/workbook.xml", "content.xml"}
MOST_MEGAPIXELS = 1000  # in all. A few kilobytes of PNG can hold 30
WORKING_SIDE = 200
FINE = 5  # ink is thickened at so many times its final size
PLAIN, FAINT = 0.25, 0.35  # of the strongest contrast: the most in a margin, and the least in ink


def is_archive(content: bytes) -> bool:
    """A zip archive, and not one of the workbooks that are such."""
    with suppress(BadZipFile, ValueError, NotImplementedError):
        return content.startswith(b"PK") and WORKBOOK_PARTS.isdisjoint(
            ZipFile(io.BytesIO(content)).namelist()
        )
    return False


def read_folders(
    content: bytes, options: ReadingOptions, limits: Limits
) -> tuple[Table, DatasetInfo]:
    files = read_archive(content, limits, limits.max_pictures)
    megapixels = sum(pixels_to_decode(each, WORKING_SIDE) for each in files.values()) // 10**6
    at_most(MOST_MEGAPIXELS, megapixels, _("megapixels"), "file")
    paths = {PurePosixPath(_as_typed(name)): each for name, each in files.items()}
    greys, skipped, damaged = dict[PurePosixPath, Image.Image](), [], []
    for path in sorted(paths):
        if path.suffix.lower() not in PICTURE_ENDINGS or not path.parent.name.strip():
            skipped += [str(path)] * (path.name.lower() not in ("thumbs.db", "desktop.ini"))
            continue
        try:
            greys[path] = read_picture(paths.pop(path), WORKING_SIDE).convert("L")
        except Invalid:
            damaged.append(str(path))
    # Pictures that lie beside the labels' folders are in a folder that holds them all.
    above = {folder for path in greys for folder in path.parent.parents}
    skipped += [str(path) for path in greys if path.parent in above]
    greys = {path: each for path, each in greys.items() if path.parent not in above}
    labels = [" ".join(path.parent.name.split())[:100] for path in greys]
    if len(set(labels)) < (2 if options.purpose == "training" else 1):
        detail = _(
            "A zip archive needs a folder for each of at least two labels, with pictures in PNG, "
            "JPEG, WebP, GIF or BMP. For a table, upload its own file."
        )
        unread = [*damaged, *skipped]
        detail += (" " + _("Not read: {names}.", names=quoted(unread))) * bool(unread)
        raise Invalid(detail, field="file")
    at_most(limits.max_classes, len(set(labels)), _("classes"), "file")

    on_paper = sum(map(_is_on_plain_ground, greys.values())) > 0.6 * len(greys)
    kind = options.pictures or ("drawings" if on_paper else "photos")
    pixels = np.array(
        [(_as_drawing if kind == "drawings" else _as_photo)(g) for g in greys.values()]
    )
    # A copy in the test part of a picture in the training part would flatter the score.
    firsts = {(label, bytes(pixels[at])): at for at, label in reversed(list(enumerate(labels)))}
    kept = sorted(firsts.values()) if options.purpose == "training" else list(range(len(labels)))
    table = picture_table(pixels[kept], "label", [labels[at] for at in kept])
    notes = _notes(kind, skipped, damaged, copies=len(labels) - len(kept))
    split = {"test": 0.2 if len(kept) >= max(FEWEST_TO_SPLIT, 2 * len(set(labels))) else 0}
    return table, describe_pictures(table, split, list(notes))


def _notes(kind: str, skipped: Sequence[str], damaged: Sequence[str], copies: int) -> Iterator[str]:
    if kind == "drawings":
        yield later("Read as drawings: the ink of each is cut out and centred in 28 × 28 pixels.")
    else:
        yield later("Read as photos: the middle square of each becomes 28 × 28 grey pixels.")
    if skipped:
        yield later("Skipped {names}: no pictures in a label's folder.", names=quoted(skipped))
    if damaged:
        yield later("Skipped {names}: damaged, or over 30 megapixels.", names=quoted(damaged))
    if copies:
        yield later("Left out {count:,} that are the same as another.", count=copies)


def _as_typed(name: str) -> str:
    """zipfile takes an unmarked name as code page 437, which suits Windows. Macs write UTF-8."""
    with suppress(UnicodeError):
        name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name.replace("\\", "/"))


def _contrast(grey: Image.Image) -> tuple[np.ndarray, np.ndarray]:
    """From 0 to 1, how far each pixel is from the ground; and the same of the margin alone."""
    values = np.asarray(grey, float)
    ground = np.median(np.concatenate([values[0], values[-1], values[:, 0], values[:, -1]]))
    ink = ground - values if ground - values.min() >= values.max() - ground else values - ground
    ink = ink / max(ink.max(), 1)
    return ink.clip(0), np.abs(np.concatenate([ink[0], ink[-1], ink[:, 0], ink[:, -1]]))


def _is_on_plain_ground(grey: Image.Image) -> bool:
    ink, margin = _contrast(grey)
    return bool(np.mean(margin < PLAIN) > 0.9 and np.mean(ink > FAINT) < 0.4)


def _as_drawing(grey: Image.Image) -> Pixels:
    """As the pad's strokes become, with thin lines made as thick as its pen."""
    ink = _contrast(grey)[0]
    whole = Image.fromarray(
        np.where(ink > FAINT, np.minimum(1.5 * ink, 1) * 255, 0).astype(np.uint8)
    )
    if not (box := whole.getbbox()):
        return np.zeros(SIDE * SIDE, np.uint8)
    fine = _fitted(whole.crop(box), MNIST.box * FINE)
    inked = np.pad(np.asarray(fine) > 127, 1)
    outline = sum(np.count_nonzero(np.diff(inked, axis=axis)) for axis in (0, 1))
    width = (
        2.5 * inked.sum() / max(outline, 1)
    )  # of a line: an outline of steps is a quarter longer
    if (more := round((MNIST.pen * FINE - width) / 2)) > 0:
        blurred = ImageOps.expand(fine, more).filter(ImageFilter.BoxBlur(more))
        fine = blurred.point(lambda value: 255 * (value > 8))
    return centred(np.asarray(_fitted(fine, MNIST.box)), SIDE)


def _fitted(picture: Image.Image, side: int) -> Image.Image:
    width, height = (max(1, round(each * side / max(picture.size))) for each in picture.size)
    return picture.resize((width, height), Image.Resampling.HAMMING)


def _as_photo(grey: Image.Image) -> Pixels:
    return np.asarray(ImageOps.invert(ImageOps.fit(grey, (SIDE, SIDE)))).ravel()
