"""The resources and prompts that the conformance suite asks for by name."""

from typing import Any

from mcp.server import ServerRequestContext
from mcp_types import (
    CompleteRequestParams,
    GetPromptRequestParams,
    PaginatedRequestParams,
    ReadResourceRequestParams,
)

from blocks import IMAGE, STRING, Json, embedded, text
from questions import ask, form

Context = ServerRequestContext[Any]

RESOURCES = ["static-text", "static-binary", "watched-resource"]
UNCACHED = {"ttlMs": 0, "cacheScope": "private", "resultType": "complete"}

# The arguments of each prompt.
prompts: dict[str, list[str]] = {
    "test_simple_prompt": [],
    "test_prompt_with_arguments": ["arg1", "arg2"],
    "test_prompt_with_embedded_resource": ["resourceUri"],
    "test_prompt_with_image": [],
    "test_input_required_result_prompt": [],
    # The list changes by losing one of these, since a new prompt would wait for review unseen.
    **{f"spare_{number}": [] for number in range(3)},
}


async def list_resources(ctx: Context, params: PaginatedRequestParams | None) -> Json:
    listed = [{"uri": f"test://{it}", "name": it, "description": f"The {it}."} for it in RESOURCES]
    return {"resources": listed, **UNCACHED}


async def list_templates(ctx: Context, params: PaginatedRequestParams | None) -> Json:
    template = {"uriTemplate": "test://template/{id}/data", "name": "data"}
    return {"resourceTemplates": [template], **UNCACHED}


async def read_resource(ctx: Context, params: ReadResourceRequestParams) -> Json:
    contents = {"mimeType": "text/plain", "text": f"The text of {params.uri}."}
    if params.uri == "test://static-binary":
        contents = {"mimeType": "image/png", "blob": IMAGE["data"]}
    return {"contents": [{"uri": params.uri, **contents}], **UNCACHED}


async def list_prompts(ctx: Context, params: PaginatedRequestParams | None) -> Json:
    listed = [
        {
            "name": name,
            "description": f"The suite's {name}.",
            "arguments": [{"name": argument, "required": True} for argument in arguments],
        }
        for name, arguments in prompts.items()
    ]
    return {"prompts": listed, **UNCACHED}


async def get_prompt(ctx: Context, params: GetPromptRequestParams) -> Json:
    blocks = [text(f"Asked with {params.arguments}.")]
    match params.name:
        case "test_prompt_with_embedded_resource":
            blocks.append(embedded((params.arguments or {})["resourceUri"]))
        case "test_prompt_with_image":
            blocks.append(IMAGE)
        case "test_input_required_result_prompt":
            asking, _ = ask([{"user_context": form(context=STRING)}], dict(ctx.params or {}))
            if asking:
                return asking
    messages = [{"role": "user", "content": block} for block in blocks]
    return {"messages": messages, "resultType": "complete"}


async def complete(ctx: Context, params: CompleteRequestParams) -> Json:
    return {"completion": {"values": [f"{params.argument.value}is"]}, "resultType": "complete"}
