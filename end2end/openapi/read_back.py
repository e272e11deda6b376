"""Sends requests through the generated package `bawwab`, and prints what it fails to read."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Iterator
from datetime import datetime
from importlib import import_module

import attrs

TIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+(Z|\+00:00)")


def comparable(value: object) -> object:
    """The same JSON with its times parsed, since Python spells them in another way."""
    match value:
        case dict():
            return {name: comparable(inner) for name, inner in value.items()}
        case list():
            return [comparable(inner) for inner in value]
        case str() if TIME.fullmatch(value):
            return datetime.fromisoformat(value)
        case _:
            return value


def unknown_fields(value: object) -> Iterator[str]:
    """The fields that an answer has and its models lack. A model with no fields is a map."""
    if isinstance(value, list):
        for inner in value:
            yield from unknown_fields(inner)
    elif attrs.has(model := type(value)):
        known = {field.name: getattr(value, field.name) for field in attrs.fields(model)}
        others = known.pop("additional_properties", {})
        if known:
            yield from (f"{model.__name__}.{name}" for name in others)
        yield from unknown_fields([*known.values(), *others.values()])


def faults_of(operation: str, client: object, arguments: dict[str, object]) -> Iterator[str]:
    answer = import_module(f"bawwab.api.{operation}").sync_detailed(client=client, **arguments)
    if answer.status_code >= 300:
        yield f"answered {answer.parsed}"
    elif answer.headers["content-type"] != "application/json":
        if answer.parsed != answer.content.decode():
            yield "lost its file"
    elif comparable(answer.parsed.to_dict()) != comparable(json.loads(answer.content)):
        yield f"read {answer.content.decode()} as {answer.parsed}"
    else:
        yield from (f"has no {field}" for field in sorted(set(unknown_fields(answer.parsed))))


def main() -> None:
    job = json.load(sys.stdin)
    new_client = import_module("bawwab").Client
    clients = {who: new_client(job["url"], headers=it) for who, it in job["headers"].items()}
    for request in job["requests"]:
        operation = request["operation"]
        for fault in faults_of(operation, clients[request["caller"]], request["arguments"]):
            print(operation, fault)


if __name__ == "__main__":
    main()
