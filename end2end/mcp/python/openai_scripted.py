"""Runs the recipe for openai-agents with a scripted model."""

import asyncio
import os

from agents import set_tracing_disabled
from agents.items import TResponseOutputItem
from agents.testing import ModelCall, ModelStep, ScriptedModel, assistant_message, function_call

from openai_recipe import ask
from script import next_call


def respond(asked: ModelCall) -> list[TResponseOutputItem]:
    items = [dict(it) for it in asked.input if not isinstance(it, str)]
    seen = [str(it["output"]) for it in items if it.get("type") == "function_call_output"]
    if call := next_call(seen):
        return [function_call(call.name, call.arguments, call_id=f"call-{len(seen)}")]
    return [assistant_message("That is all.")]


# Traces would be sent to OpenAI.
set_tracing_disabled(True)
model = ScriptedModel([ModelStep.respond(respond)] * 10)
asyncio.run(ask(model, os.environ["URL"], os.environ["TOKEN"], "Refund the order."))
