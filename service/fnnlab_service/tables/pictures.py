"""A user's picture, drawn afresh: only its pixels are kept, and not where or when it was taken."""

import io
import threading
from contextlib import suppress

from PIL import Image, ImageOps

from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _

FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP")
MOST_PIXELS = 30_000_000  # decoded at once. A JPEG can have more, as it is decoded smaller
LONGEST_SIDE = 1400
MOST_BYTES = 400_000

_decoder = threading.Lock()  # one at a time, for the memory's sake


def read_picture(content: bytes, longest_side: int = LONGEST_SIDE) -> Image.Image:
    """Upright, in RGB on white, and no larger than `longest_side`."""
    try:
        with _decoder:
            opened = Image.open(io.BytesIO(content), formats=FORMATS)
            opened.draft("RGB", (longest_side, longest_side))
            if opened.width * opened.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            # A palette cannot be averaged, and 16 bits of grey would be cut off at 255.
            picture = opened.point(lambda v: v / 257) if opened.mode == "I;16" else opened
            picture = picture.convert("RGBA")
            picture.thumbnail((longest_side, longest_side))
            picture = ImageOps.exif_transpose(picture)
    except Image.DecompressionBombError:
        detail = _("A picture can have at most {limit} megapixels.", limit=MOST_PIXELS // 10**6)
        raise Invalid(detail, field="file") from None
    except (OSError, ValueError, SyntaxError, EOFError):
        detail = _("This is not a picture in PNG, JPEG, WebP, GIF or BMP, or it is damaged.")
        raise Invalid(detail, field="file") from None
    plain = Image.new("RGB", picture.size, "white")
    plain.paste(picture, mask=picture)
    return plain


def pixels_to_decode(content: bytes, longest_side: int) -> int:
    """What `read_picture` would have to do, going by the file's header. 0 if it would refuse."""
    with suppress(OSError, ValueError, SyntaxError, EOFError, Image.DecompressionBombError):
        opened = Image.open(io.BytesIO(content), formats=FORMATS)
        opened.draft("RGB", (longest_side, longest_side))
        return (pixels := opened.width * opened.height) * (pixels <= MOST_PIXELS)
    return 0


def as_webp(picture: Image.Image) -> bytes:
    """A drawing stays exact. A photo is compressed, and if need be made smaller."""
    exact = picture.getcolors(4096) is not None
    while True:
        file = io.BytesIO()
        picture.save(file, "WEBP", lossless=exact, quality=85, method=2)
        if file.tell() <= MOST_BYTES:
            return file.getvalue()
        picture, exact = picture if exact else ImageOps.scale(picture, 0.7), False
