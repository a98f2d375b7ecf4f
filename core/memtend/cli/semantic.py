"""The `setup semantic` command."""

from contextlib import suppress

import click

from memtend.base.characters import counted
from memtend.base.errors import NoStoreError
from memtend.base.paths import abbreviate
from memtend.cli.choosing import open_store, store_options
from memtend.cli.output import note, say
from memtend.cli.progress import progress_bar
from memtend.store.store import Store


@click.command()
@store_options
@click.option("--remove", is_flag=True, help="Delete the model, and go back to keywords.")
@click.option("--yes", "-y", is_flag=True, hidden=True, expose_value=False)
def semantic(remove: bool) -> None:
    """Let recall and search go by meaning as well as by words.

    Downloads a model of 24 MB from huggingface.co, once, and embeds this store and the kept
    sessions with it. The model runs on this machine. It needs the extra `memtend[semantic]`.
    """
    from memtend.search.semantic import download
    from memtend.search.semantic.status import model_folder

    if remove:
        removed = download.remove()
        say("Removed the model. Recall goes by keywords." if removed else "No model is set up.")
        return
    download.require_extra()
    if not download.has_working_model():
        note(f"Downloading {download.REPOSITORY} to {abbreviate(model_folder())}")
        download.download()
    # Without a store the model is still of use: entries are embedded as they come.
    with suppress(NoStoreError), open_store(click.get_current_context()) as store:
        say(f"Embedded {counted(_embed(store), 'entry', 'entries')}.")
    if sessions := _embed_sessions():
        say(f"Embedded {counted(sessions, 'session')}.")
    say("Recall and search now also go by meaning.")


def _embed(store: Store) -> int:
    from memtend.search.semantic.vectors import embed_pending

    store.catch_up()
    with progress_bar("Embedding entries") as progress:
        return embed_pending(store.catalog, progress=progress)


def _embed_sessions() -> int:
    from memtend.sessions.archive import Sessions

    if not Sessions.exists():
        return 0
    with Sessions.open() as sessions:
        sessions.level_index()
        with progress_bar("Embedding sessions") as progress:
            return sessions.index.embed_pending(progress)
