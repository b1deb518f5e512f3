"""The consent and the instructions: reading the experimenter's files, and making them safe to show."""

from pathlib import Path

import nh3

from inducta.errors import InputError
from inducta.files import PathLike

MAX_BYTES = 1_000_000
_ID_PREFIX = "wording-"


def read_wording(file: PathLike, boxes: bool = False) -> str:
    """A file of HTML, Markdown or plain text, as HTML. With `boxes`, it may have some that must be ticked."""
    from markdown_it import MarkdownIt

    from inducta.tables.text import decode  # It loads pandas, which a restart need not wait for.

    path = Path(file)
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_BYTES:,} bytes.")
    suffix = path.suffix.lower()
    if suffix in (".pdf", ".rtf", ".doc", ".docx", ".odt"):
        raise InputError(f"{path}: save this as plain text, Markdown or HTML.")
    try:
        text = decode(path.read_bytes())
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if not text.strip():
        raise InputError(f"{path} is empty.")
    if suffix not in (".html", ".htm"):
        return MarkdownIt("js-default", {"breaks": suffix == ".txt"}).render(text)
    _check_fields(path, text, boxes)
    return text


def _check_fields(path: Path, html: str, boxes: bool) -> None:
    """Nothing that is entered in the wording is stored, so it must not seem to be."""
    from bs4 import BeautifulSoup

    for field in BeautifulSoup(html, "html.parser").find_all(["input", "select", "textarea"]):
        if not (boxes and str(field.get("type")).lower() == "checkbox" and field.has_attr("required")):
            raise InputError(
                f"{path}, line {field.sourceline}: What is entered in this field would not be stored, so "
                'take it out. A consent may have boxes that must be ticked: <input type="checkbox" required>.'
            )


def harmless(html: str) -> str:
    """The wording without scripts, style sheets, forms, classes, or ids that the page might have."""
    return nh3.clean(
        html,
        tags=nh3.ALLOWED_TAGS | {"input", "label", "section", "fieldset", "legend", "tfoot"},
        clean_content_tags={"script", "style", "title", "button", "select", "textarea"},
        attributes=nh3.ALLOWED_ATTRIBUTES
        | {"*": {"id", "style", "lang", "dir", "title", "hidden"}, "label": {"for"}, "input": {"required"}},
        attribute_filter=_kept,
        set_tag_attribute_values={"input": {"type": "checkbox"}},
        url_schemes={"http", "https", "mailto", "tel", "data"},
    )


def _kept(tag: str, attribute: str, value: str) -> str:
    if attribute in ("id", "for"):
        return _ID_PREFIX + value
    return f"#{_ID_PREFIX}{value[1:]}" if attribute == "href" and value.startswith("#") else value
