"""Several made-up weeks of work on one project, with patterns and gaps planted among noise."""

import random
from typing import NamedTuple

from memtend import Sessions
from memtend.audit.automatic import record_session
from memtend.base.clock import DAY, HOUR
from memtend.base.paths import data_home
from memtend.synthesis.material import gather, window_start
from memtend.synthesis.week import Week
from tests.sessions.transcripts import agent, person, tool, write_transcript

LAST = Week(2026, 12)
WEEKS = [LAST.shifted(-back) for back in (3, 2, 1, 0)]
SESSIONS_A_WEEK = 10


class Planted(NamedTuple):
    """One pattern. Its text has `word`, and each of `wordings` goes into a session of its own."""

    kind: str
    word: str
    wordings: list


class Story(NamedTuple):
    """`noise` is by kind: things that happen once or twice, or that are not worth knowing."""

    planted: list[Planted]
    noise: dict[str, list]
    tasks: list[str]


SHOP = Story(
    [
        Planted(
            "correction",
            "pnpm",
            [
                "no, use pnpm not npm",
                "we use pnpm here",
                "why did you run npm again? it's pnpm in this repo",
                "stop using npm, install with pnpm",
            ],
        ),
        Planted(
            "correction",
            "mock",
            [
                "don't mock the database in integration tests",
                "ugh, stop mocking the db",
                "integration tests should hit the real database, not a mock",
            ],
        ),
        Planted(
            "correction",
            "changelog",
            [
                "you forgot the changelog",
                "add a changelog entry for this too",
                "always add a changelog entry",
            ],
        ),
        Planted(
            "error",
            "EADDRINUSE",
            [
                "Exit code 1\nError: listen EADDRINUSE: address already in use :::3000\n    at x",
                "Exit code 1\n> shop@1.2.0 dev\nError: listen EADDRINUSE: address already in use "
                "127.0.0.1:3001",
                "EADDRINUSE: address already in use 0.0.0.0:8080",
            ],
        ),
    ],
    {
        "correction": [
            *["yes", "continue", "commit this", "/compact", "run the tests", "looks good"] * 4,
            *["no, try again", "fix the failing tests", "push it and open a PR"] * 3,
            *(f"add a test for the {page} page" for page in ("cart", "login", "search", "admin")),
            "always squash commits when merging",
            "squash the commits when merging",
            "never squash commits when merging",
            "don't log the card number",
            "don't touch the vendor folder",
            "don't rename the public endpoints",
            "use tabs in the Makefile",
            "use a dataclass for the settings",
            "no emojis in the headings",
        ],
        "error": [
            *["Exit code 1", "File has not been read yet. Read it first before writing to it."] * 4,
            *["The user doesn't want to proceed with this tool use.", "No matches found"] * 3,
            *["Exit code 1\n1 failed, 20 passed in 3.2s"] * 3,
            *(f"ModuleNotFoundError: No module named '{it}'" for it in ("yaml", "redis", "boto3")),
            "fatal: refusing to merge unrelated histories",
        ],
    },
    [
        f"{verb} the {thing}"
        for verb in ("Look into", "Speed up")
        for thing in """basket coupons wishlist invoices newsletter sitemap thumbnails reviews
        shipping taxes inventory receipts banners ratings returns vouchers filters exports
        breadcrumbs avatars""".split()  # noqa: SIM905
    ],
)


def turns_for(kind, wording):
    if kind == "correction":
        return [person(wording), agent("Understood.")]
    return [tool("Bash", command="./run", error=wording)]


def add_session(store, session, time, *turns, task="Carry on with the work", **keys):
    """Put a transcript of the store's project in the archive. Returns its id there."""
    folder = store.home / "made-up"
    path = write_transcript(folder, session, store.project, [person(task), *turns], time, **keys)
    with Sessions.open() as sessions:
        return sessions.import_files([path]).sessions[0]


def build_weeks(store, story=SHOP, *, seed=0, transcripts=True):
    """Fill `WEEKS` with sessions and their records. Each pattern is seen in the `LAST`.

    Without `transcripts`, only the audit trail is left. Returns each pattern's sessions, by word.
    """
    chance = random.Random(seed)
    count = len(WEEKS) * SESSIONS_A_WEEK
    events = [[] for _ in range(count)]
    planted = {}
    for kind, word, wordings in story.planted:
        latest = chance.randrange(count - SESSIONS_A_WEEK, count)
        places = [*chance.sample(range(count - SESSIONS_A_WEEK), len(wordings) - 1), latest]
        planted[word] = {f"s{place:02}" for place in places}
        for place, wording in zip(places, wordings, strict=True):
            events[place].append((kind, wording))
    for kind, wordings in story.noise.items():
        for wording in wordings:
            events[chance.randrange(count)].append((kind, wording))
    for place, happenings in enumerate(events):
        week, number = divmod(place, SESSIONS_A_WEEK)
        time = WEEKS[week].start + number // 2 * DAY + (9 + number % 2 * 5) * HOUR
        _work(store, f"s{place:02}", time, story.tasks[place % len(story.tasks)], happenings)
    if not transcripts:
        for file in data_home().glob("sessions*.db*"):
            file.unlink()
    return planted


def material_for(store, week=LAST):
    return gather(store, window_start(week), week.end)


def _work(store, session, time, task, happenings):
    add_session(
        store,
        session,
        time,
        tool("Bash", command="git status && ls src"),
        tool("Read", file="src/app.py"),
        tool("Edit", file=f"src/{session}.py"),
        *(turn for kind, wording in happenings for turn in turns_for(kind, wording)),
        tool("Bash", command=f"pytest tests/test_{session}.py -q"),
        tool("Bash", command=f'git add -A && git commit -m "{task}"'),
        task=task,
    )
    with Sessions.open() as sessions:
        record_session(store, sessions.conversation(session))
