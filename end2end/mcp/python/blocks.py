"""Pieces of results and schemas, for the conformance suite's server."""

from typing import Any

Json = dict[str, Any]


def text(words: str) -> Json:
    return {"type": "text", "text": words}


def said(words: str) -> Json:
    return {"content": [text(words)]}


def takes(**properties: Json) -> Json:
    return {"type": "object", "properties": properties}


STRING = {"type": "string"}
# Only the signature of each format, since nothing decodes them.
IMAGE = {"type": "image", "mimeType": "image/png", "data": "iVBORw0KGgo="}
AUDIO = {"type": "audio", "mimeType": "audio/wav", "data": "UklGRgQAAABXQVZF"}


def embedded(uri: str) -> Json:
    return {
        "type": "resource",
        "resource": {"uri": uri, "mimeType": "text/plain", "text": "A note."},
    }
