"""The server that the conformance suite calls by name.

Most of the tools that the suite takes for tasks are so only behind Bawwab, which holds their calls.
"""

from typing import Any

import anyio
from mcp import MCPError
from mcp.server import Server, ServerRequestContext
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler
from mcp.shared.subscriptions import PromptsListChanged, ResourceUpdated, ToolsListChanged
from mcp_types import (
    INTERNAL_ERROR,
    INVALID_PARAMS,
    CallToolRequestParams,
    CompleteRequestParams,
    GetPromptRequestParams,
    ListToolsResult,
    PaginatedRequestParams,
    ReadResourceRequestParams,
    Tool,
)

import offerings
import questions
from blocks import AUDIO, IMAGE, STRING, Json, embedded, said, takes, text
from serve import serve

DONE = said("Done.")
FAILED = {**said("This tool always fails."), "isError": True}
RESOURCE = embedded("test://note")

# Every keyword that the suite expects to find again in the list.
RICH_SCHEMA = {
    "$schema": "https://json-schema.org/draft/2020-12/schema",
    "$defs": {"address": {"$anchor": "address", **takes(city=STRING)}},
    **takes(address={"$ref": "#/$defs/address"}, phone=STRING, email=STRING),
    "allOf": [{"anyOf": [{"required": ["phone"]}, {"required": ["email"]}]}],
    "if": {"required": ["address"]},
    "then": {"required": ["phone"]},
    "else": {"required": ["email"]},
    "additionalProperties": False,
}

# These take no arguments and always give the same answer.
ANSWERS: dict[str, Json] = {
    "test_simple_text": DONE,
    "test_image_content": {"content": [IMAGE]},
    "test_audio_content": {"content": [AUDIO]},
    "test_embedded_resource": {"content": [RESOURCE]},
    "test_multiple_content_types": {"content": [text("Three kinds."), IMAGE, RESOURCE]},
    "test_error_handling": FAILED,
    "test_reconnection": DONE,
    "test_logging_tool": DONE,
    "test_streaming_elicitation": DONE,
    "failing_job": FAILED,
}

schemas: dict[str, Json] = {
    **{name: takes() for name in [*ANSWERS, *questions.ROUNDS]},
    "test_tool_with_progress": takes(),
    "test_trigger_tool_change": takes(),
    "test_trigger_prompt_change": takes(),
    "touch": takes(uri=STRING),
    "json_schema_2020_12_tool": RICH_SCHEMA,
    "route_by_region": takes(region={**STRING, "x-mcp-header": "Region"}),
    "greet": takes(name=STRING),
    "slow_compute": takes(seconds={"type": "number"}, label=STRING),
    "protocol_error_job": takes(),
    "confirm_delete": takes(filename=STRING),
    # The list changes by losing one of these, since a new tool would wait for review unseen.
    **{f"spare_{number}": takes() for number in range(3)},
}
changes = InMemorySubscriptionBus()


async def list_tools(
    ctx: ServerRequestContext[Any], params: PaginatedRequestParams | None
) -> ListToolsResult:
    return ListToolsResult(
        tools=[
            Tool(name=name, description=f"The suite's {name}.", input_schema=schema)
            for name, schema in schemas.items()
        ]
    )


async def answer(ctx: ServerRequestContext[Any], name: str, arguments: Json) -> Json:
    match name:
        case "greet":
            return said(f"Hello, {arguments.get('name')}!")
        case "slow_compute":
            await anyio.sleep(arguments["seconds"])
        case "protocol_error_job":
            raise MCPError(INTERNAL_ERROR, "This tool always breaks.")
        case "test_tool_with_progress":
            for progress in (0, 50, 100):
                await ctx.session.report_progress(progress, 100)
                await anyio.sleep(0.05)
        case "test_trigger_tool_change":
            del schemas[next(name for name in schemas if name.startswith("spare_"))]
            await changes.publish(ToolsListChanged())
        case "test_trigger_prompt_change":
            del offerings.prompts[next(it for it in offerings.prompts if it.startswith("spare_"))]
            await changes.publish(PromptsListChanged())
        case "touch":
            await changes.publish(ResourceUpdated(arguments["uri"]))
        case _ if name in questions.ROUNDS:
            return questions.answer(dict(ctx.params or {}))
        case _ if name not in schemas:
            raise MCPError(INVALID_PARAMS, f"There is no tool {name}.")
    return ANSWERS.get(name, DONE)


async def call_tool(ctx: ServerRequestContext[Any], params: CallToolRequestParams) -> Json:
    return {"resultType": "complete", **await answer(ctx, params.name, params.arguments or {})}


server = Server(
    "fixture",
    version="1",
    on_list_tools=list_tools,
    on_subscriptions_listen=ListenHandler(changes),
)
handle = server.add_request_handler
handle("tools/call", CallToolRequestParams, call_tool)
handle("resources/list", PaginatedRequestParams, offerings.list_resources)
handle("resources/templates/list", PaginatedRequestParams, offerings.list_templates)
handle("resources/read", ReadResourceRequestParams, offerings.read_resource)
handle("prompts/list", PaginatedRequestParams, offerings.list_prompts)
handle("prompts/get", GetPromptRequestParams, offerings.get_prompt)
handle("completion/complete", CompleteRequestParams, offerings.complete)
for method in ("tasks/get", "tasks/update", "tasks/cancel"):
    handle(method, questions.AboutTask, questions.look_at_task)
serve(server)
