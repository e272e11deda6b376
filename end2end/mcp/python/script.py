"""What a scripted model does: the calls of the program's first argument, one after another."""

import json
import re
import sys
from typing import Any, NamedTuple


class Call(NamedTuple):
    name: str
    arguments: dict[str, Any]


def next_call(seen: list[str]) -> Call | None:
    """Chooses a call from the tool results so far. After the last call, it prints those results."""
    calls = [Call(*it) for it in json.loads(sys.argv[1])]
    if len(seen) == len(calls):
        print(json.dumps(seen))
        return None
    call = calls[len(seen)]
    # Like a model, it has only a result's text to learn the id from.
    ids = re.findall(r"apr_\w+", " ".join(seen))
    return call if call.arguments else Call(call.name, {"approval_id": ids[-1]})
