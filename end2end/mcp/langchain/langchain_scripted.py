"""Runs the recipe for langchain-mcp-adapters with a scripted model."""

import asyncio
import os
from typing import Self

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult

from langchain_recipe import ask
from script import next_call


class Scripted(BaseChatModel):
    @property
    def _llm_type(self) -> str:
        return "scripted"

    def bind_tools(self, *_: object, **__: object) -> Self:
        return self

    def _generate(self, messages: list[BaseMessage], *_: object, **__: object) -> ChatResult:
        seen = [str(it.content) for it in messages if isinstance(it, ToolMessage)]
        answer = AIMessage("That is all.")
        if call := next_call(seen):
            asked = {"name": call.name, "args": call.arguments, "id": f"call-{len(seen)}"}
            answer = AIMessage("", tool_calls=[asked])
        return ChatResult(generations=[ChatGeneration(message=answer)])


asyncio.run(ask(Scripted(), os.environ["URL"], os.environ["TOKEN"], "Refund the order."))
