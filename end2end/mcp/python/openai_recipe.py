from agents import Agent, Model, Runner
from agents.mcp import MCPServerStreamableHttp


async def ask(model: Model, url: str, token: str, prompt: str) -> str:
    headers = {"Authorization": f"Bearer {token}"}
    async with MCPServerStreamableHttp({"url": url, "headers": headers}) as bawwab:
        agent = Agent(name="Support", model=model, mcp_servers=[bawwab])
        return str((await Runner.run(agent, prompt)).final_output)
