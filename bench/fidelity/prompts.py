"""The request that each contender gets for a case."""

import json

from cases import CASES, Case, Json


def as_users_send_it(case: Case) -> Json:
    """The text, and a `response_format` or tools. The server decides what the model is shown."""
    return {"messages": [{"role": "user", "content": case.prompt}]} | _constraint(case)


def unconstrained(case: Case) -> Json:
    """The text, under a system message that has the whole schema or the tools."""
    system = {"role": "system", "content": "You are a helpful assistant. " + _instruction(case)}
    return {"messages": [system, {"role": "user", "content": case.prompt}]}


def told_and_constrained(case: Case) -> Json:
    """The prompt of `unconstrained`, with the answer held to `answer_schema`."""
    return unconstrained(case) | silent_constraint(case)


def told_only_of_tools(case: Case) -> Json:
    """llama-server ignores `tools` if the chat template has none, so its users spell them out."""
    return told_and_constrained(case) if case.tools else as_users_send_it(case)


def after_an_example(case: Case) -> Json:
    """Unconstrained, after another text of the group and its answer. The reply is often valid."""
    other = next(c for c in CASES if (c.kind, c.group) == (case.kind, case.group) and c != case)
    turns = [
        ("user", other.prompt),
        ("assistant", json.dumps(other.expected)),
        ("user", case.prompt),
    ]
    return {"messages": [{"role": role, "content": content} for role, content in turns]}


def silent_constraint(case: Case) -> Json:
    """Fields that hold the answer to `answer_schema`, and add nothing to the prompt."""
    return response_format(answer_schema(case)) | {"show_schema": False}


def answer_schema(case: Case) -> Json:
    """The case's schema, or one for a call that is written as the system message asks."""
    if not case.tools:
        return case.schema
    calls = [
        {
            "type": "object",
            "properties": {"tool": {"const": tool["name"]}, "arguments": tool["parameters"]},
            "required": ["tool", "arguments"],
        }
        for tool in case.tools
    ]
    return {"anyOf": calls}


def response_format(schema: Json) -> Json:
    wrapped = {"name": "answer", "schema": schema}
    return {"response_format": {"type": "json_schema", "json_schema": wrapped}}


def _constraint(case: Case) -> Json:
    if not case.tools:
        return response_format(case.schema)
    tools = [{"type": "function", "function": tool} for tool in case.tools]
    return {"tools": tools, "tool_choice": "required", "parallel_tool_calls": False}


def _instruction(case: Case) -> str:
    if not case.tools:
        return (
            "Answer only with a JSON object that holds the user's information and follows this "
            f"JSON Schema:\n{json.dumps(case.schema)}"
        )
    listed = "\n".join(json.dumps(tool) for tool in case.tools)
    return (
        f"You can call these tools:\n{listed}\n"
        'Answer only with one call, as JSON: {"tool": "NAME", "arguments": {...}}'
    )
