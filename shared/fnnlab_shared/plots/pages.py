"""The templates of HTML files that load nothing from anywhere."""

import base64

from jinja2 import Environment, PackageLoader, StrictUndefined

from fnnlab_shared.i18n import _, language

templates = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined
)
templates.globals |= {"_": _, "language": language.get}
templates.filters["base64"] = lambda content: base64.b64encode(content).decode()
