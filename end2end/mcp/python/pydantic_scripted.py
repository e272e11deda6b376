"""Runs the recipe for pydantic-ai with a scripted model."""

import asyncio
import os

from pydantic_ai import (
    ModelMessage,
    ModelResponse,
    RetryPromptPart,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
)
from pydantic_ai.models.function import AgentInfo, FunctionModel

from pydantic_recipe import ask
from script import next_call


def respond(messages: list[ModelMessage], _: AgentInfo) -> ModelResponse:
    parts = [part for message in messages for part in message.parts]
    seen = [str(it.content) for it in parts if isinstance(it, ToolReturnPart | RetryPromptPart)]
    if call := next_call(seen):
        return ModelResponse([ToolCallPart(call.name, call.arguments)])
    return ModelResponse([TextPart("That is all.")])


model = FunctionModel(respond)
asyncio.run(ask(model, os.environ["URL"], os.environ["TOKEN"], "Refund the order."))
