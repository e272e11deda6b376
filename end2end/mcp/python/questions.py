"""The conformance suite's tools that ask questions, and those that the server runs as tasks."""

import json
import uuid
from typing import Any

from mcp.server import ServerRequestContext
from mcp_types import RequestParams

from blocks import STRING, Json, said, takes


def form(**fields: Json) -> Json:
    params = {"message": "Please fill this in.", "requestedSchema": takes(**fields)}
    return {"method": "elicitation/create", "params": params}


NAME = form(name=STRING)
CONFIRM = form(confirm={"type": "boolean"})
PAGE = {
    "method": "elicitation/create",
    "params": {"mode": "url", "message": "Pay here.", "url": "https://pay.example.com/1"},
}
WORDS = ["option1", "option2", "option3"]
TITLED = [{"const": word, "title": word.title()} for word in WORDS]
DEFAULTS = form(
    name={**STRING, "default": "John Doe"},
    age={"type": "integer", "default": 30},
    score={"type": "number", "default": 95.5},
    status={**STRING, "enum": ["active", "inactive", "pending"], "default": "active"},
    verified={"type": "boolean", "default": True},
)
CHOICES = form(
    untitledSingle={**STRING, "enum": WORDS},
    titledSingle={**STRING, "oneOf": TITLED},
    legacyEnum={**STRING, "enum": WORDS, "enumNames": ["One", "Two", "Three"]},
    untitledMulti={"type": "array", "items": {**STRING, "enum": WORDS}},
    titledMulti={"type": "array", "items": {"anyOf": TITLED}},
)

# The rounds of questions that each tool asks before it answers.
ROUNDS: dict[str, list[Json]] = {
    "test_elicitation": [{"who": form(username=STRING, email=STRING)}],
    "test_elicitation_sep1034_defaults": [{"defaults": DEFAULTS}],
    "test_elicitation_sep1330_enums": [{"choices": CHOICES}],
    "test_input_required_result_elicitation": [{"user_name": NAME}],
    "test_input_required_result_request_state": [{"confirm": form(ok={"type": "boolean"})}],
    "test_input_required_result_multi_round": [{"step1": NAME}, {"step2": form(color=STRING)}],
    "test_input_required_result_tampered_state": [{"confirm": CONFIRM}],
    "test_tool_with_task": [{"user_name": NAME}],
    "multi_input": [],
    "confirm_delete": [{"confirm": CONFIRM}],
    "pay": [{"page": PAGE}],
}
# The tools that then become tasks, and what each task asks.
TASKS: dict[str, Json] = {
    "test_tool_with_task": {},
    "multi_input": {"name": NAME, "confirm": CONFIRM},
}

tasks: dict[str, tuple[Json, Json]] = {}


def ask(rounds: list[Json], params: Json) -> tuple[Json | None, Json]:
    """Returns the result that asks the next round, if one is left, and the answers so far."""
    answers = json.loads(params.get("requestState") or "{}") | params.get("inputResponses", {})
    for questions in rounds:
        if not questions.keys() <= answers.keys():
            asking = {"inputRequests": questions, "requestState": json.dumps(answers)}
            return {"resultType": "input_required", **asking}, answers
    return None, answers


def answer(params: Json) -> Json:
    asking, answers = ask(ROUNDS[params["name"]], params)
    if asking or params["name"] not in TASKS:
        return asking or done(answers)
    task = str(uuid.uuid4())
    tasks[task] = (TASKS[params["name"]], answers)
    return {"resultType": "task", "taskId": task, "status": "working", "pollIntervalMs": 100}


def done(answers: Json) -> Json:
    return said(f"state-ok: {json.dumps(answers)}")


class AboutTask(RequestParams):
    task_id: str
    input_responses: Json | None = None


async def look_at_task(ctx: ServerRequestContext[Any], params: AboutTask) -> Json:
    questions, answers = tasks[params.task_id]
    answers |= params.input_responses or {}
    left = {key: question for key, question in questions.items() if key not in answers}
    if ctx.method != "tasks/get":
        return {}
    if left:
        return {"taskId": params.task_id, "status": "input_required", "inputRequests": left}
    return {"taskId": params.task_id, "status": "completed", "result": done(answers)}
