from pydantic_ai import Agent
from pydantic_ai.mcp import MCPToolset
from pydantic_ai.models import Model


async def ask(model: Model, url: str, token: str, prompt: str) -> str:
    bawwab = MCPToolset(url, headers={"Authorization": f"Bearer {token}"})
    return (await Agent(model, toolsets=[bawwab]).run(prompt)).output
