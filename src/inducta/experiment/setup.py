"""What the experimenter chooses about the participant's page."""

from dataclasses import dataclass
from pathlib import Path

from inducta.errors import InputError
from inducta.files import PathLike
from inducta.tables.text import decode

MAX_WORDING_BYTES = 1_000_000


@dataclass(frozen=True)
class Setup:
    """Stored with each run, so that it is known what each person agreed to. The wording is HTML."""

    consent: str
    instructions: str
    visible_cue: bool
    pause: float
    completion_url: str | None

    def __post_init__(self) -> None:
        if not 0 <= self.pause <= 60:
            raise InputError(f"The pause must be from 0 to 60 seconds; got {self.pause}.")
        if self.completion_url and not self.completion_url.lower().startswith(("https://", "http://")):
            raise InputError(f"The completion link must start with https://; got {self.completion_url!r}.")


def read_wording(file: PathLike) -> str:
    """A file of HTML, Markdown or plain text, as HTML."""
    from markdown_it import MarkdownIt

    path = Path(file)
    if path.stat().st_size > MAX_WORDING_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_WORDING_BYTES:,} bytes.")
    try:
        text = decode(path.read_bytes())
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if not text.strip():
        raise InputError(f"{path} is empty.")
    suffix = path.suffix.lower()
    if suffix in (".pdf", ".rtf", ".doc", ".docx", ".odt"):
        raise InputError(f"{path}: save this as plain text, Markdown or HTML.")
    if suffix in (".html", ".htm"):
        return text
    return MarkdownIt("js-default", {"breaks": suffix == ".txt"}).render(text)
