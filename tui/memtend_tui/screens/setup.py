"""Connecting an agent from the panes, as `memtend setup` does."""

from typing import Any

from textual.app import App

from memtend.agent.doctor.survey import find_installs
from memtend.agent.setup.backstop import keep_in_step
from memtend.agent.setup.items import items_to_install
from memtend.agent.setup.launcher import INSTALL_ADVICE, check_starts, this_install
from memtend.agent.setup.plan import Edit, apply_edits, plan_install, summary_of
from memtend.base.characters import printable
from memtend.folder.discovery import locate
from memtend.machine.clients import CLIENTS, Client
from memtend.store.registry import resolved
from memtend.store.store import Store
from memtend_tui.jobs import run
from memtend_tui.messages import confined_to
from memtend_tui.widgets.dialogs import Choose, Confirm

_NEWS_SECONDS = 15


def lacks_hooks(store: Store) -> bool:
    """Whether no client has the hooks, though with them it would find this store."""
    known = store.registry.find(store.root)
    if not (known and known.project):
        return False
    folder = locate(known.project).folder
    is_found = folder is not None and resolved(folder) == resolved(store.root)
    return is_found and not any(each.events for each in find_installs(known.project))


async def ask_and_connect(app: App[Any]) -> bool:
    """Whether it was done. Raises MemtendError if the client's settings cannot be changed."""
    if not (client := await _which_client(app)):
        return False
    edits, detail = await run(_plan, client)
    if not edits:
        app.notify(f"{client.title} is already set up.")
        return True
    if not await app.push_screen_wait(Confirm(f"Connect {client.title}?", detail)):
        return False
    await run(apply_edits, edits)
    app.notify(f"✓ {client.title} is set up. {client.next_step}", timeout=_NEWS_SECONDS)
    return True


async def keep_backstop(app: App[Any]) -> None:
    """Call it once a lock or a guard has changed."""
    if confined_to(app) is None and (remark := await run(keep_in_step)):
        app.notify(printable(remark), timeout=_NEWS_SECONDS, markup=False)


async def _which_client(app: App[Any]) -> Client | None:
    used = await run(lambda: [each for each in CLIENTS.values() if each.home().is_dir()])
    if len(used) == 1:
        return used[0]
    options = {str(number): each for number, each in enumerate(used or CLIENTS.values(), 1)}
    question = Choose("Which agent?", [(key, each.title) for key, each in options.items()])
    answer = await app.push_screen_wait(question)
    return options.get(answer or "")


def _plan(client: Client) -> tuple[list[Edit], str]:
    launcher = this_install(client.name)
    check_starts(launcher)
    edits = plan_install(items := items_to_install(client.name, launcher))
    lines = [
        *summary_of(edits, items),
        "",
        "This is for all your projects, and a backup is kept. To take it out again: "
        f"memtend setup {client.name} --remove",
    ]
    if launcher.is_temporary:
        lines += ["", f"This memtend is in a throwaway cache. {INSTALL_ADVICE}"]
    return edits, "\n".join(lines)
