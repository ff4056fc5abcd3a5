"""What is printed or handed on: reports, worksheets and answer keys."""

import io
import re
from base64 import b64encode
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from PIL import Image

from fnnlab_service.classroom.variants import shown
from fnnlab_service.store.drafts import Pictures
from fnnlab_shared.i18n import _, language

PICTURE = re.compile(r'<img src="pictures/([\w.]+)" alt="([^"]*)">')

_templates = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined
)
_templates.globals.update(_=_, number=shown)


def render(name: str, pictures: Pictures, **facts: Any) -> str:
    """It needs no server. Each picture is in it once, however many seats' sheets show it."""
    html = _templates.get_template(f"{name}.html").render(language=language.get(), **facts)
    stored = {name: pictures.get(name) for name, _alt in dict(PICTURE.findall(html)).items()}
    sizes = {name: Image.open(io.BytesIO(each)).size for name, each in stored.items() if each}

    def used(found: re.Match[str]) -> str:
        name, about = found.groups()
        width, height = sizes.get(name, (0, 0))
        frame = f'width="{width}" viewBox="0 0 {width} {height}" role="img" aria-label="{about}"'
        return f'<svg {frame}><use href="#p{name}"/></svg>'

    images = "".join(
        f'<image id="p{name}" width="{width}" height="{height}" '
        f'href="data:image/webp;base64,{b64encode(stored[name] or b"").decode()}"/>'
        for name, (width, height) in sizes.items()
    )
    definitions = f'<svg width="0" height="0"><defs>{images}</defs></svg>' * bool(images)
    return PICTURE.sub(used, html).replace("</body>", f"{definitions}</body>")
