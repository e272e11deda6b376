from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_mcp_adapters.client import MultiServerMCPClient


async def ask(model: BaseChatModel, url: str, token: str, prompt: str) -> str:
    headers = {"Authorization": f"Bearer {token}"}
    client = MultiServerMCPClient(
        {"bawwab": {"transport": "streamable_http", "url": url, "headers": headers}}
    )
    agent = create_agent(model, await client.get_tools())
    state = await agent.ainvoke({"messages": [{"role": "user", "content": prompt}]})
    return str(state["messages"][-1].text)
