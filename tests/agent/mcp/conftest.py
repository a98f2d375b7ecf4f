import anyio
import pytest
from mcp import Client

from memtend.agent.mcp.server import Server


class Agent:
    """Calls tools through the SDK's client."""

    def __init__(self, server):
        self.server = server
        self.meta = None

    def call(self, tool, /, **arguments):
        return self._text(tool, arguments, is_error=False)

    def refused(self, tool, /, **arguments):
        return self._text(tool, arguments, is_error=True)

    def _text(self, tool, arguments, is_error):
        async def exchange():
            async with Client(self.server) as client:
                return await client.call_tool(tool, arguments, meta=self.meta)

        result = anyio.run(exchange)
        [content] = result.content
        assert result.is_error == is_error, content.text
        assert result.structured_content is None
        return content.text


@pytest.fixture
def connect():
    return lambda folder=None: Agent(Server(folder))


@pytest.fixture
def agent(connect, folder):
    return connect(folder)


@pytest.fixture
def fact():
    return {
        "type": "reference",
        "name": "deploy-window",
        "description": "Deploys happen on Tuesday mornings",
        "body": "Ask the release channel first.",
    }
