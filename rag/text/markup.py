"""Keeps users' text as text in a terminal, in Markdown and in HTML."""

import re
from functools import cache
from pathlib import Path
from typing import Any

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    return _CONTROL.sub("\ufffd", text)


def markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&$~]|:(?=//)|^[#+-]", r"\\\g<0>", " ".join(printable(text).split()))


def render(template: str, **values: Any) -> str:
    """Templates named .html or .xml escape every value."""
    return str(_templates().get_template(template).render(values))


@cache
def _templates() -> Any:
    import jinja2

    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent.parent / "templates"),
        autoescape=jinja2.select_autoescape(),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"markdown": markdown_text, "printable": printable}
    return templates
