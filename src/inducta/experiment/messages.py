"""What the pages may send, and how it is refused. A participant's key is in the Authorization header."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

Reply = dict[str, Any]


class Refusal(Exception):
    """A request that will not be carried out, with its HTTP status and a `kind` that the page acts on."""

    def __init__(self, status: int, reason: str, kind: str = "") -> None:
        super().__init__(reason)
        self.status, self.kind = status, kind


def _printable(text: str) -> str:
    if not text.isprintable():
        raise ValueError("must have only printable characters")
    return text


Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100), AfterValidator(_printable)
]
Seconds = Annotated[float, Field(ge=0, le=1e9)]


class About(BaseModel):
    """A request about one participant."""

    model_config = ConfigDict(strict=True, allow_inf_nan=False)

    participant: Name


class Visit(About):
    """A participant's arrival, perhaps from a study on Prolific."""

    prolific_study: Name | None = None
    prolific_session: Name | None = None


class Answers(About):
    """The place of the answer chosen for each of the task's questions."""

    answers: list[int] = []


class Cue(About):
    """Whether right and wrong are to be shown on screen."""

    cue: bool = False


class Join(Visit, Answers, Cue):
    """`setup` and `task` are those of the page as it was loaded, which a restart may since have changed."""

    setup: int | None = Field(default=None, ge=1, le=2**53)
    task: str | None = None
    consented_ago: Seconds = 0
    quiz_attempts: int = Field(default=1, ge=1, le=2**53)


class Press(About):
    """An answer to the run's `number`th trial. The page makes up a `nonce` for each, and resends it as is.

    Without a `response`, the deadline passed. A press that is `unseen` will never have its feedback given.
    """

    number: int = Field(ge=1, le=2**53)
    stage: Literal[1, 2] = 1
    nonce: Name
    response: str | None
    rt: Seconds | None
    shown: float = Field(ge=0, le=1e12)
    device: Literal["keypad", "keyboard", "mouse", "touch", "pen"] | None
    visible_cue: bool
    interrupted: bool
    unseen: bool = False
