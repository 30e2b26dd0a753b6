"""Turns pydantic models and their instances into schemas, tools and expected values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel
from pydantic.alias_generators import to_snake

Json = dict[str, Any]


@dataclass(frozen=True)
class Case:
    kind: str
    group: int
    number: int
    prompt: str
    expected: Json  # For a call, {"tool": its name, "arguments": its arguments}.
    schema: Json  # Empty if there are tools.
    tools: list[Json]  # Each is the `function` of a request's tool.

    @property
    def name(self) -> str:
        return f"{self.kind}/{self.group}/{self.number}"

    @property
    def half(self) -> str:
        return "held-out" if self.group % 2 else "tuning"

    @property
    def is_in_quarter(self) -> bool:
        """The cases for a slow model. All of them are held out."""
        return self.group % 4 == 1


@dataclass(frozen=True)
class Extraction:
    """Texts whose answers are instances of one model. `task` goes before each text."""

    task: str
    answers: Mapping[str, BaseModel]

    def cases(self, kind: str, group: int) -> list[Case]:
        return [
            Case(kind, group, n, self.task + text, _values(answer), answer.model_json_schema(), [])
            for n, (text, answer) in enumerate(self.answers.items())
        ]


@dataclass(frozen=True)
class Calls:
    """Requests that each need one call of one of `tools`."""

    tools: Sequence[type[BaseModel]]
    answers: Mapping[str, BaseModel]

    def cases(self, kind: str, group: int) -> list[Case]:
        tools = [_function(tool) for tool in self.tools]
        return [
            Case(kind, group, n, text, _call(answer), {}, tools)
            for n, (text, answer) in enumerate(self.answers.items())
        ]


def _values(answer: BaseModel) -> Json:
    return answer.model_dump(mode="json")


def _call(answer: BaseModel) -> Json:
    return {"tool": to_snake(type(answer).__name__), "arguments": _values(answer)}


def _function(tool: type[BaseModel]) -> Json:
    parameters = tool.model_json_schema()
    description = parameters.pop("description")
    return {"name": to_snake(tool.__name__), "description": description, "parameters": parameters}
