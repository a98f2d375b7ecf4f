"""Serving the tools: each call gets the store, is checked for secrets, and answers in text."""

import inspect
import os
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any, cast

import anyio
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.stdio import stdio_server
from mcp.types import CallToolResult, InputRequiredResult, ToolAnnotations

from memtend.agent.hooks.scope import ROLE_ARGUMENT, SESSION_ARGUMENT, Scope
from memtend.agent.hooks.served import HookServer
from memtend.agent.mcp import entry_tools, review_tools, session_tools
from memtend.agent.mcp.tool import Caller, Effect, Tool, refuse_secrets
from memtend.agent.mcp.wire import Wire
from memtend.agent.setup.plugin import Taken, left_to_setup
from memtend.base.characters import for_agent
from memtend.base.errors import MemtendError, NoStoreError
from memtend.base.paths import ROLE_VARIABLE
from memtend.machine.global_store import global_folder
from memtend.store.store import Store

TOOLS = (*entry_tools.TOOLS, *session_tools.TOOLS, *review_tools.TOOLS)

# Until it asks for more, the model may see only this and the names of the tools.
INSTRUCTIONS = (
    "Your memory across sessions. `search`, then `read`, before you ask the user something "
    "they may have told you. `remember` what will still matter in three months; `update` an "
    "entry rather than add a second; `archive` what is finished and `prune` what is wrong. "
    "Leave a `handoff` when you end a piece of work, and note your own repeated mistakes in the "
    "`journal`. Call `brief` if this session began without one. You need not ask first: the user "
    "sees each change and can take it back. Never store secrets."
)

_NO_STORE = "There is no memory for this project yet. `remember` starts it."

# Calls of several agents run at once, each in a context of its own.
_caller: ContextVar[Caller] = ContextVar("caller")


class Server(MCPServer[Any]):
    """The tools over the store that `folder` and `project` select, as in `Store.open`.

    With a `role`, or when the hook has named the calling one, they use that role's store.
    As the `plugin`'s, it leaves out whatever `memtend setup` has also given the client.
    """

    def __init__(
        self,
        folder: Path | None = None,
        project: Path | None = None,
        role: str = "",
        *,
        plugin: bool = False,
    ) -> None:
        start = Path(os.environ.get("CLAUDE_PROJECT_DIR", ".")).absolute()
        taken = left_to_setup(start) if plugin else Taken()
        instructions = None if taken.tools else INSTRUCTIONS
        super().__init__(
            "memtend", instructions=instructions, version=version("memtend"), log_level="WARNING"
        )
        options = (str(each) if each else None for each in (folder, project, role))
        self._hooks = HookServer(Scope(*options), taken.events)
        self._expects_hooks = "CLAUDE_PROJECT_DIR" in os.environ and not taken.events
        self._folder = folder or os.environ.get("MEMTEND_DIR")
        # A folder that was named keeps its own project, wherever the client runs.
        self._project = project or (None if self._folder else os.environ.get("CLAUDE_PROJECT_DIR"))
        self._role = role or os.environ.get(ROLE_VARIABLE, "")
        if not taken.tools:
            self._offer_tools()

    async def run_stdio_async(self) -> None:
        wire = anyio.wrap_file(cast(IO[str], Wire.on_stdio(self._hooks.answer)))
        if self._expects_hooks:
            self._hooks.start()
        options = self._lowlevel_server.create_initialization_options()
        async with stdio_server(wire, wire) as (incoming, outgoing):
            await self._lowlevel_server.run(incoming, outgoing, options)
        self._hooks.close()

    def _offer_tools(self) -> None:
        self.prompt()(review_tools.sweep)
        self.prompt("verify")(review_tools.verify_memory)
        self.prompt()(review_tools.catch)
        self.prompt()(review_tools.review_week)
        for tool in TOOLS:
            self.add_tool(
                _for_sdk(tool),
                name=tool.run.__name__,
                description=inspect.getdoc(tool.run),
                annotations=ToolAnnotations(
                    read_only_hint=tool.effect is Effect.READS,
                    destructive_hint=tool.effect is Effect.CHANGES,
                    open_world_hint=False,
                ),
                # Otherwise the client shows the model the text wrapped in JSON.
                structured_output=False,
            )

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        """Refuse a misnamed argument: the SDK would drop it, and with it what the model wrote."""
        arguments = dict(arguments)
        # Gemini adds this to every tool's schema for its own use, and passes it on all the same.
        arguments.pop("wait_for_previous", None)
        role = str(arguments.pop(ROLE_ARGUMENT, "") or self._role)
        session = str(arguments.pop(SESSION_ARGUMENT, "") or _session_of(context))
        _caller.set(Caller(self._folder, self._project, role, session))
        for tool in await self.list_tools():
            known = tool.input_schema.get("properties", {})
            if tool.name == name and (unknown := ", ".join(sorted(arguments.keys() - known))):
                takes = ", ".join(known) or "none"
                raise ToolError(f"`{name}` has no argument {unknown}. It takes: {takes}.")
        return await super().call_tool(name, arguments, context)


def _session_of(context: Context[Any, Any] | None) -> object:
    """If no hook has said: Codex names it with each call, and Claude Code names its first."""
    meta: Mapping[str, object] = (context.request_context.meta if context else None) or {}
    return meta.get("sessionId") or os.environ.get("CLAUDE_CODE_SESSION_ID", "")


def _for_sdk(tool: Tool) -> Callable[..., str]:
    """The tool as a function of the model's arguments alone, from which the SDK makes a schema."""

    def call(**arguments: Any) -> str:
        try:
            return for_agent(_answer(tool, _caller.get(), arguments))
        except (MemtendError, OSError) as error:
            raise ToolError(for_agent(str(error))) from error

    _store, *parameters = inspect.signature(tool.run).parameters.values()
    call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return call


def _answer(tool: Tool, caller: Caller, arguments: dict[str, Any]) -> str:
    if tool.effect is not Effect.READS:
        for name, value in arguments.items():
            if isinstance(value, str) and name not in tool.quoting:
                refuse_secrets(value, f"`{name}`")
    if not tool.needs_store:
        return tool.run(caller, **arguments)
    # Only the audit trail is common to all of a project's agents.
    open_store = caller.open_project if tool.run is session_tools.audit else caller.open_own
    try:
        store = open_store()
    except NoStoreError as error:
        if tool.effect is Effect.READS:
            return _read_without_store(tool, caller, arguments)
        if tool.effect is Effect.CHANGES:
            raise MemtendError(_NO_STORE) from error
        Store.create(error.default).close()
        store = open_store()
    with store:
        return tool.run(store, **arguments)


def _read_without_store(tool: Tool, caller: Caller, arguments: dict[str, Any]) -> str:
    """A project that has no memory yet can still read the global store."""
    if not os.path.isdir(global_folder()):
        return _NO_STORE
    with caller.open_global() as shared:
        if tool.run is session_tools.brief:
            return f"{session_tools.brief_of_global(shared)}\n\n{_NO_STORE}".lstrip()
        return tool.run(shared, **arguments)
