"""Mends each generated request just before it is sent, so that it is safe and names real rows."""

from __future__ import annotations

import json
import os
import re
from collections import Counter
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import urlopen

import schemathesis

OURS = urlsplit(os.environ["OUR_ENDPOINT"])
SPARED = os.environ["SPARED_IDS"].split()
# The parameters of one row for each path that ends in one, and a value for each field with an id.
ROWS: dict[str, dict[str, str]] = json.loads(os.environ["ROWS"])
FIELDS: dict[str, str] = json.loads(os.environ["FIELDS"])
ROW_MAKER = os.environ["ROW_MAKER"]
ANSWERS = Path(os.environ["ANSWERS_FILE"])

# Bawwab takes an address only with one of these schemes, and a host only in the field `host`.
SCHEME = re.compile("https?:", re.IGNORECASE)
ADDRESS_FIELD = re.compile("(^|_)(url|endpoint|issuer)$")
WAITS = ("hold_seconds", "wait_seconds")

# One in so many of an operation's requests keeps the ids that were generated, which name nothing.
UNKNOWN_EVERY = 4
sent: Counter[str] = Counter()
succeeded: set[str] = set()
# Each DELETE has a row of its own, which is replaced once it is gone.
doomed: dict[str, dict[str, str]] = {}


def confined(value: object, field: str = "") -> object:
    """The same value, but naming no server but ours and asking for no long wait."""
    match value:
        case dict():
            fields = {confined(name): confined(inner, name) for name, inner in value.items()}
            # A port that is left out is the driver's usual one, which may be anybody's.
            is_database = "host" in fields or "port" in fields
            return fields | {"host": OURS.hostname, "port": OURS.port} if is_database else fields
        case list():
            return [confined(inner) for inner in value]
        case str() if field == "remote":
            return f"{OURS.geturl()}/{{repo}}.git"
        case str() if SCHEME.search(value) or ADDRESS_FIELD.search(field):
            return OURS.geturl()
        case int() | float() | str() if field in WAITS and str(value)[:1].isdigit():
            return 0
        case _:
            return value


def with_real_ids(value: object, field: str = "") -> object:
    """The same value, with a real row in each field that names one."""
    match value:
        case dict():
            return {name: with_real_ids(inner, name) for name, inner in value.items()}
        case list():
            return [with_real_ids(inner, field) for inner in value]
        case str():
            return FIELDS.get(field, value)
        case _:
            return value


def row_for(case: schemathesis.Case[Any]) -> dict[str, str]:
    """The path's parameters for a row that exists."""
    path = case.path[: case.path.rindex("}") + 1]
    if case.method != "DELETE":
        return ROWS[path]
    if path not in doomed:
        with urlopen(ROW_MAKER, path.encode()) as answer:
            doomed[path] = json.load(answer)
    return doomed[path]


def is_ours_to_fill(case: schemathesis.Case[Any]) -> bool:
    """A stateful step has its ids from earlier answers, and a wrong method needs none."""
    is_step = case.meta is not None and case.meta.phase.name == "stateful"
    return not is_step and case.method == case.operation.method.upper()


def name_real_rows(case: schemathesis.Case[Any]) -> None:
    if "{" in case.path:
        case.path_parameters = dict(row_for(case))
    case.query = {name: with_real_ids(value, name) for name, value in case.query.items()}
    body: Any = with_real_ids(case.body)
    case.body = body
    # A generated version is hardly ever the row's.
    if case.operation.label not in succeeded:
        case.headers.pop("If-Match", None)


@schemathesis.hook
def before_call(
    _: schemathesis.HookContext, case: schemathesis.Case[Any], __: dict[str, Any]
) -> None:
    # Without its key and its token, the rest of the run would see nothing but 401.
    if case.method != "GET":
        for name, value in (case.path_parameters or {}).items():
            if value in SPARED:
                case.path_parameters[name] = value[:4] + "0" * 32

    if is_ours_to_fill(case):
        sent[case.operation.label] += 1
        if sent[case.operation.label] % UNKNOWN_EVERY:
            name_real_rows(case)

    body: Any = case.body
    if isinstance(body, bytes | str):
        # It may be sent as it is, and could then spell any JSON.
        body = b"\xff" if isinstance(body, bytes) else "text"
    if case.path.startswith("/v1/catalog/") and case.method == "POST":
        # An entry's own endpoint is on the internet.
        body = (body if isinstance(body, dict) else {}) | {"endpoint": ""}
    body = confined(body)
    case.body = body
    # A query can hold an address too: Bawwab fetches a `client_id` that is one.
    case.query = {name: confined(value, name) for name, value in case.query.items()}


@schemathesis.hook
def after_call(
    _: schemathesis.HookContext, case: schemathesis.Case[Any], response: schemathesis.Response
) -> None:
    if not is_ours_to_fill(case):
        return
    label, status = case.operation.label, response.status_code
    if status < 300:
        succeeded.add(label)
        if case.method == "DELETE":
            doomed.pop(case.path, None)
    with ANSWERS.open("a") as answers:
        print(label, status, sep="\t", file=answers)
