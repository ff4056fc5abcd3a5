"""Join slips to print and cut out, as one HTML file."""

from collections.abc import Iterable

import segno

from fnnlab_shared.local import is_loopback
from fnnlab_shared.plots.pages import templates
from fnnlab_shared.specs.people import Slip


def slips_page(class_name: str, url: str, slips: Iterable[Slip]) -> str:
    pictured = ((slip, None if is_loopback(url) else _qr_code(url, slip)) for slip in slips)
    return templates.get_template("slips.html").render(
        class_name=class_name, slips=pictured, url=url
    )


def _qr_code(url: str, slip: Slip) -> str:
    # After the #, a token is not sent with the request, so no proxy can log it.
    code = segno.make_qr(f"{url}/#token={slip.token}", error="m")
    return code.svg_data_uri(border=2, omitsize=True)
