"""The agent clients. Each module here declares one as its `CLIENT`, and is named for it.

To add a client, add such a module. One of the same name in `machine/loaders` finds its instruction
files, and one in `sessions/readers` reads its transcripts.
"""

import os
from collections.abc import Callable, Iterator, Mapping
from importlib import import_module
from pathlib import Path
from typing import Literal, NamedTuple

# "call" comes before a tool runs, and "tool" or "failure" after it.
Moment = Literal[
    "start", "prompt", "call", "tool", "failure", "reply", "delegate", "report", "compact", "end"
]
# The way to a value in a settings file.
Keys = tuple[str, ...]
# What switches something off: this value at these keys, or one of these names in the list there.
Switches = Mapping[Keys, bool | tuple[str, ...]]

SERVER = "memtend"
ALL_TOOLS = f"mcp__{SERVER}"
# Among keys, this stands for the project's path.
PROJECT = "<project>"


class Headless(NamedTuple):
    """How the program of the client's name answers a question on stdin, unable to write.

    In `arguments`, `{schema}` is the answer's JSON schema, `{cost}` the dollars that it may spend,
    and `{policy}` a file with the text `policy`. The rest say where its JSON output has each
    thing: the first that is there for `answer` and `error`, and the sum for `cost` and `tokens`.
    """

    arguments: tuple[str, ...]
    answer: tuple[Keys, ...]
    error: tuple[Keys, ...]
    tokens: tuple[Keys, ...]
    cost: tuple[Keys, ...] = ()
    policy: str = ""


class Client(NamedTuple):
    """All that differs between clients. Of each pair, the first is the user's, for all projects,
    and the second is one project's. Their files are relative to `home` and to `folder`.
    """

    name: str
    title: str
    # The most that one hook may add, in UTF-16 units, before the client cuts it.
    cap: int
    # Its hook events, and what they mean here.
    events: Mapping[str, Moment]
    # Matches the tools whose use is worth a hook.
    tools: str
    # What the person must do before new hooks run.
    next_step: str

    # Its folder for the user, and the name of its folder in a checkout.
    home: Callable[[], Path]
    folder: str
    hook_files: tuple[str, str]
    # A function gives the whole path of a file that lies elsewhere.
    server_files: tuple[str, str] | Callable[[], Path]
    server_keys: tuple[Keys, Keys] = (("mcpServers",), ("mcpServers",))
    # The files whose settings hold in a folder, the deciding one first, if not just those above.
    other_files: Callable[[Path], list[Path]] | None = None
    # What is wrong with a file's values, if the client ignores the whole file for that.
    wrong_values: Callable[[dict[str, object]], Iterator[str]] | None = None
    allows_comments: bool = False
    # Globs under `home` for the folders of transcripts.
    transcripts: tuple[str, ...] = ()
    # Where it has the agent save memory, if not in the project's, given the session's folder.
    second_memory: Callable[[Path], Path | None] | None = None
    # The list of the folders outside the project that its file tools may use.
    folder_list: Keys = ()

    hook_options: Mapping[str, object] = {}
    # How many units of a hook's `timeout` make a second, and the most seconds that it accepts.
    timeout_units: int = 1
    longest_timeouts: Mapping[Moment, int] = {}
    # Whether a hook can be a program with `args`, which needs no shell.
    has_exec_form: bool = False
    # The moments at which it can call the MCP server in place of a command.
    served: tuple[Moment, ...] = ()
    # The `trigger` of a "compact" event that does not prove a compaction.
    idle_trigger: str | None = None
    # The tag around what hooks have added, if that comes back as a part of the prompt.
    context_tag: str = ""
    # The variable that tells a hook where the session began.
    project_variable: str = ""
    # Whether a command's `cwd` is that command's own, while the hook runs where the session began.
    cwd_follows_commands: bool = False

    # Matches how the names of memtend's own tools begin.
    tool_prefix: str = f"{ALL_TOOLS}__"
    # What a hook can do before a tool runs: have the person asked, give the agent context, and
    # change the call's arguments without also allowing it.
    can_ask: bool = False
    can_tell: bool = True
    can_sign: bool = False
    # The key under which it takes a call's changed arguments.
    arguments_key: str = "updatedInput"
    # Whether it reads a refusal as `decision` and `reason`, outside `hookSpecificOutput`.
    stops_at_top_level: bool = False
    # Whether a resumed session still holds what hooks gave it.
    resumes_context: bool = True

    server_options: Mapping[str, object] = {}
    # What lets the tools run unasked: options of the server, or a list in the file of the hooks.
    trust_options: Mapping[str, object] = {}
    allow_list: Keys = ()

    hook_switches: Switches = {}
    tool_switches: Switches = {}

    headless: Headless | None = None


class _Clients(Mapping[str, Client]):
    """Imports a client only when it is asked for, since a hook needs just one."""

    def __iter__(self) -> Iterator[str]:
        files = sorted(file for folder in __path__ for file in os.listdir(folder))
        return (file[:-3] for file in files if file.endswith(".py") and file[0].isalpha())

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __getitem__(self, name: str) -> Client:
        if name not in iter(self):
            raise KeyError(name)
        client: Client = import_module(f"{__name__}.{name}").CLIENT
        return client


CLIENTS = _Clients()
