"""Pages that are one offline file. Their templates extend templates/base.html.

templates/parts.html has the macros for plots and tables that fit a phone and a sheet of A4.
"""

import base64
import functools
import io
from pathlib import Path
from typing import Any

import jinja2
from matplotlib.figure import Figure
from PIL import Image

from marki.common.files import replacing
from marki.common.wording import counted
from marki.views.style import figure_bytes


def data_uri(picture: Figure | Image.Image) -> str:
    """A plot as SVG or a picture as PNG, for the `src` of an image."""
    if isinstance(picture, Figure):
        kind, content = "svg+xml", figure_bytes(picture, "page")
    else:
        buffer = io.BytesIO()
        picture.save(buffer, "png")
        kind, content = "png", buffer.getvalue()
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


@functools.cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("marki.views"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(
        counted=counted,
        data_uri=data_uri,
        percent=lambda share: "n/a" if share is None else f"{share:.1%}",
        thousands="{:,}".format,
    )
    return templates


def render_page(template: str, **values: Any) -> str:
    """Fill a template. Every value is escaped; base.html needs `title`, and takes `conclusion`."""
    return _templates().get_template(template).render(values)


def write_page(path: Path, page: str) -> None:
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")
