"""What the pages may send. The participant's key travels apart, in the Authorization header."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints


def _printable(text: str) -> str:
    if not text.isprintable():
        raise ValueError("must have only printable characters")
    return text


Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100), AfterValidator(_printable)
]


class About(BaseModel):
    """A request about one participant."""

    model_config = ConfigDict(strict=True, allow_inf_nan=False)

    participant: Name


class Join(About):
    prolific_study: Name | None = None
    prolific_session: Name | None = None


class Press(About):
    """An answer to the run's `number`th trial. The page makes up a `nonce` for each, and resends it as is."""

    number: int = Field(ge=1, le=2**53)
    nonce: Name
    response: str
    rt: float = Field(ge=0, le=1e9)
    shown: float = Field(ge=0, le=1e12)
    device: Literal["keypad", "keyboard", "mouse", "touch", "pen"]
    visible_cue: bool
    interrupted: bool
