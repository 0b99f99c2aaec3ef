"""What the pages send."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

LARGEST_NUMBER = 2**53

Number = Annotated[int, Field(ge=0, le=LARGEST_NUMBER)]
Moment = Annotated[float, Field(ge=0, le=LARGEST_NUMBER)]
Text = Annotated[str, Field(max_length=1000)]


class Body(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class Place(Body):
    step: Number | None = None


class Selection(Body):
    antecedents: list[Text]
    best: Text = ""


class PracticeAnswer(Selection):
    number: Number


class Choice(Body):
    """`chosen_at` is in seconds since 1970, by the clock of the header `Server-Time`."""

    chosen_at: Moment | None = None


class Decision(Selection, Choice):
    pass


class TicketAnswer(Selection, Choice):
    ticket: Number
    stay: bool = False


class Entry(Body):
    worker: Text
    key: Annotated[str, Field(pattern="^[0-9a-f]{32}$")]


class Person(Body):
    annotator: Text


class Exclusion(Person):
    excluded: bool


class Code(Body):
    code: Text
