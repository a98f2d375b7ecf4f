"""Dead references and lost trust, against real repositories."""

import os
import subprocess

import pytest

from memtend import Store
from memtend.sweep.cards import choose_cards
from memtend.sweep.checks import cited_files, doubts, missing_files
from memtend.sweep.runner import run_checks, suspects
from memtend.sweep.survey import Survey
from tests.repository import Repository, days_ago, source
from tests.support import contents, entry_text, write_files


@pytest.fixture
def repo(tmp_path):
    return Repository(tmp_path / "shop")


@pytest.fixture
def remember(store):
    def write(body, *, age=50, path="note.md"):
        write_files(store.root, {path: entry_text("note", "How orders are stored", body=body)})
        os.utime(store.root / path, (days_ago(age),) * 2)

    return write


def found(check, store, root, rule=None):
    store.catch_up()
    survey = Survey(store, root)
    findings = list(check.check(survey))
    assert survey.skipped == []
    return [finding for finding in findings if rule in (None, finding.rule)]


def dead(store, repo):
    return [each.message for each in found(cited_files, store, repo.root, "dead-reference")]


def test_a_deleted_file_names_its_commit(store, repo, remember):
    repo.add("src/orders.py", "README.md")
    commit = repo.delete("src/orders.py")
    remember("Totals are in `src/orders.py`. Edit src/orders.py with care.\n")
    [finding] = found(cited_files, store, repo.root)
    assert finding.message == f"It cites src/orders.py, which was deleted in commit {commit}."
    assert "Drop old code" in finding.evidence[1]
    assert (finding.severity, finding.fix) == ("warning", None)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("`app/src/orders.py`", "`lib/sales.py`"),
        ("app/src/orders.py.", "lib/sales.py."),
        ("**app/src/orders.py**", "**lib/sales.py**"),
        ("`app/src/orders.py:42`", "`lib/sales.py:42`"),
        ("(./app/src/orders.py#L4)", "(./lib/sales.py#L4)"),
        ("`pytest app/src/orders.py::test_a`", "`pytest lib/sales.py::test_a`"),
        ("`src/orders.py`", "`lib/sales.py`"),
        ("orders.py", "lib/sales.py"),
        ("app\\src\\orders.py\r\n", "lib\\sales.py\r\n"),
        ("见app/src/orders.py中", "见lib/sales.py中"),
        ("[`app/src/orders.py`](../../app/src/orders.py)", "[`lib/sales.py`](../../lib/sales.py)"),
        ("[orders.py](../app/src/orders.py#L4)", "[lib/sales.py](../lib/sales.py#L4)"),
        ("[app/src/orders.py](app/src/orders.py)", "[lib/sales.py](lib/sales.py)"),
        ("app/src/orders.py, as of 2025-11-04", "lib/sales.py, as of 2025-11-04"),
        ("ROOT/app/src/orders.py", "ROOT/lib/sales.py"),
    ],
)
def test_the_fix_follows_a_chain_of_renames(store, repo, remember, before, after):
    repo.add("app/src/orders.py")
    repo.move("app/src/orders.py", "app/orders.py", age=20)
    repo.move("app/orders.py", "lib/sales.py")
    before, after = (text.replace("ROOT", repo.root.as_posix()) for text in (before, after))
    remember(f"See {before}")
    original, modified = contents(store.root), (store.root / "note.md").stat().st_mtime_ns
    [finding] = found(cited_files, store, repo.root)
    assert finding.message.endswith("which moved to lib/sales.py.")

    store.perform("fix", finding.fix.plan)
    assert store.read("note.md").endswith(f"See {after}")
    assert (store.root / "note.md").stat().st_mtime_ns == modified
    assert dead(store, repo) == []
    store.undo()
    assert contents(store.root) == original


def test_a_chain_may_end_in_a_deletion_and_a_name_may_be_reused(store, repo, remember):
    repo.add("src/a.py")
    repo.move("src/a.py", "src/b.py", age=30)
    commit = repo.delete("src/b.py", age=20)
    repo.add("src/b.py", age=10)
    remember("See src/a.py and src/b.py")
    assert dead(store, repo) == [f"It cites src/a.py, which was deleted in commit {commit}."]


def test_folders(store, repo, remember):
    repo.add("app/views.py", "app/models.py", "web/ui/a.js", "web/ui/b/c.js")
    repo.move("web/ui", "front")
    commit = repo.delete("app")
    remember("A Flask app in app/ with pages in `web/ui`. The app is small.")
    [finding] = found(cited_files, store, repo.root)
    assert finding.evidence[:2] == (
        f"app/, which was deleted in commit {commit}",
        "web/ui, which moved to front/",
    )


def test_one_fix_follows_every_move_in_an_entry(store, repo, remember):
    repo.add("src/a.py", "src/b.py", "src/c.py")
    repo.move("src/a.py", "src/x.py")
    repo.move("src/b.py", "src/y.py")
    repo.delete("src/c.py")
    remember("See src/a.py, src/b.py and src/c.py")
    [finding] = found(cited_files, store, repo.root)
    store.perform("fix", finding.fix.plan)
    assert store.read("note.md").endswith("See src/x.py, src/y.py and src/c.py")
    [left] = found(cited_files, store, repo.root)
    assert left.fix is None


@pytest.mark.parametrize(
    "story",
    [
        "On 2025-11-04 a bad merge emptied `src/cart.py`.",
        "**Why:** `git checkout src/cart.py` threw away a morning.",
        "We broke src/cart.py twice.",
        "The leak was in src/cart.py.",
        "- 2025-11-04: tests for src/cart.py",
        "## 2025-11-04\n- Touched src/cart.py",
    ],
)
def test_an_account_of_the_past_is_neither_reported_nor_rewritten(store, repo, remember, story):
    repo.add("src/cart.py")
    repo.move("src/cart.py", "src/basket.py")
    remember(story)
    assert dead(store, repo) == []
    remember(f"Discounts handled in src/cart.py.\n\n{story}")
    [finding] = found(cited_files, store, repo.root)
    store.perform("fix", finding.fix.plan)
    assert store.read("note.md").endswith(f"Discounts handled in src/basket.py.\n\n{story}")


def test_a_dated_log_may_cite_what_has_gone(store, repo, remember):
    repo.add("src/old.py")
    repo.delete("src/old.py")
    remember("- `src/old.py`: new helper", path="logs/2025-11-04.md")
    assert dead(store, repo) == []


def test_the_label_of_a_url_is_not_rewritten(store, repo, remember):
    repo.add("src/a.py")
    repo.move("src/a.py", "src/b.py")
    remember("See [`src/a.py`](https://example.com/blob/1a2b3c/src/a.py)")
    assert [finding.fix for finding in found(cited_files, store, repo.root)] == [None]


@pytest.mark.parametrize("name", ["CLAUDE.md", "web/AGENTS.md", "README.md", "package.json"])
def test_a_file_that_always_changes_costs_no_trust(store, repo, remember, name):
    repo.add(name, "src/busy.py")
    repo.commit({name: source("new"), "src/busy.py": source("other")}, age=20)
    remember(f"See `{name}`")
    remember("See `src/busy.py`", path="code.md")
    assert [finding.path for finding in found(cited_files, store, repo.root)] == ["code.md"]


@pytest.mark.parametrize(
    "name", ["my docs/a b.md", "app/[id]/(x)/page.tsx", "文档/设计.md", "-n/:a.c"]
)
def test_odd_names(store, repo, remember, name):
    repo.add(name, "line\nbreak.txt")
    repo.delete(name, "line\nbreak.txt")
    remember(f"See `{name}`.")
    [message] = dead(store, repo)
    assert name in message


def test_look_alikes_are_not_findings(store, repo, remember):
    gone = ["api/users", "src/old.py", "a/util.py", "b/util.py", "config.py", ".env", "back.py"]
    repo.add(*gone, "pkg/config.py", "pkg/lib/live.py", "user_role.md")
    repo.delete(*gone, "user_role.md")
    repo.commit({".gitignore": ".env\n"})
    write_files(repo.root, {"back.py": ""})
    remember(
        "`/api/users` `@scope/src` `src/*.py` `**/old.py` src/<name>.py if/else `origin/main`\n"
        "https://example.com/src/old.py ~/src/old.py ../other/src/old.py `never/was.py` `users`\n"
        "`util.py` `config.py` `lib/live.py` `.env` back.py user_role.md\n"
    )
    assert dead(store, repo) == []


@pytest.mark.parametrize(
    ("body", "count"),
    [
        ("`src/old.py` was removed in March.", 0),
        ("## Deleted files\n- src/old.py", 0),
        ("~~src/old.py~~", 0),
        ("已删除 src/old.py", 0),
        ("The flag was removed. Totals are in src/old.py.", 1),
        ("Never delete `src/old.py`.", 1),
    ],
)
def test_an_entry_may_know_that_the_file_went(store, repo, remember, body, count):
    repo.add("src/old.py")
    repo.delete("src/old.py")
    remember(body)
    assert len(dead(store, repo)) == count


def test_an_entry_written_afterwards_is_left_unless_its_date_is_a_copys(store, repo, remember):
    repo.add("src/old.py")
    repo.delete("src/old.py", age=30)
    remember("See src/old.py", age=5)
    remember("See src/old.py", age=0, path="copied.md")
    assert [each.path for each in found(cited_files, store, repo.root)] == ["copied.md"]


def test_a_committed_entry_is_dated_by_its_commit(repo):
    repo.add("src/old.py", "src/busy.py")
    repo.commit({"memory/early.md": "See src/old.py and src/busy.py"}, age=50)
    repo.delete("src/old.py", age=30)
    repo.commit({"src/busy.py": source("new")}, age=20)
    repo.commit({"memory/late.md": "See src/old.py and src/busy.py"}, age=5)
    with Store.open(repo.root / "memory") as store:
        for rule in ("dead-reference", "cited-file-changed"):
            assert [each.path for each in found(cited_files, store, repo.root, rule)] == [
                "early.md"
            ]


def test_no_commits_and_a_shallow_clone(store, repo, remember, tmp_path):
    remember("See src/old.py and src/new.py")
    write_files(repo.root, {"src/new.py": ""})
    assert dead(store, repo) == found(cited_files, store, repo.root) == []
    repo.add("src/old.py", "src/new.py")
    repo.delete("src/old.py")
    repo.git("clone", "--depth=1", repo.root.as_uri(), tmp_path / "shallow")
    assert found(cited_files, store, tmp_path / "shallow") == []


@pytest.mark.parametrize("cause", ["not in a git repository", "Cannot run git"])
def test_without_git_the_rest_still_runs(store, repo, tmp_path, monkeypatch, cause):
    monkeypatch.setenv("PATH", "")
    store.history.decisions.doubt("user_role.md")
    report = run_checks(store, repo=repo.root if "run" in cause else tmp_path)
    assert sum(cause in line for line in report.skipped) == 1
    assert "doubted" in {finding.rule for finding in report.findings}


def test_the_repositorys_config_runs_no_program(store, repo, remember, tmp_path):
    repo.add("src/a.py", "src/b.py")
    repo.commit({".gitattributes": "* diff=x filter=x\n", "src/a.py": source("new")}, age=20)
    repo.move("src/b.py", "src/c.py")
    marker = tmp_path / "ran"
    for key in (
        "core.fsmonitor",
        "core.pager",
        "diff.external",
        "diff.x.textconv",
        "filter.x.clean",
    ):
        repo.git("config", key, f"touch {marker.as_posix()}; false")
    remember("See src/a.py and src/b.py")
    assert (
        len(dead(store, repo))
        == len(found(cited_files, store, repo.root, "cited-file-changed"))
        == 1
    )
    assert not marker.exists()


def test_git_runs_a_few_times_however_many_entries(store, repo, remember, monkeypatch):
    paths = [f"src/file{number}.py" for number in range(40)]
    repo.add(*paths)
    repo.delete(*paths[:20])
    for number, path in enumerate(paths):
        remember(f"See {path}", path=f"note{number}.md")
    runs, run = [], subprocess.run
    monkeypatch.setattr(subprocess, "run", lambda *a, **k: runs.append(a) or run(*a, **k))
    findings = run_checks(store, repo=repo.root).findings
    assert sum(finding.rule == "dead-reference" for finding in findings) == 20
    assert len(runs) <= 7


def test_much_change_costs_trust_until_the_entry_is_confirmed(store, repo, remember):
    repo.add("src/busy.py", "CHANGELOG.md")
    repo.commit({"src/big.py": source("big", 1000)}, age=90)
    for version in (1, 2, 3):
        start = source("changed", 8, version)
        files = {
            "src/big.py": start + source("big", 1000),
            "CHANGELOG.md": source("c", 40, version),
        }
        repo.commit(files | {"src/busy.py": start + source("src/busy.py")}, age=40 - version)
    body = "See `src/busy.py`, src/big.py and CHANGELOG.md"
    remember(body)
    remember(body, age=5, path="fresh.md")
    [finding] = found(cited_files, store, repo.root)
    assert finding.path == "note.md"
    assert finding.evidence == ("src/busy.py: 24 lines (50% of its length) in 3 commits",)
    store.history.decisions.confirm("note.md")
    assert found(cited_files, store, repo.root) == []


def test_a_doubt_stands_until_the_entry_is_confirmed(store):
    store.history.decisions.doubt("user_role.md")
    assert [finding.path for finding in found(doubts, store, None)] == ["user_role.md"]
    store.history.decisions.confirm("user_role.md")
    assert found(doubts, store, None) == []


def test_a_partial_clone_is_judged_without_fetching(store, repo, remember, tmp_path):
    repo.add("src/a.py", "src/b.py")
    (repo.root / "src/a.py").unlink()
    repo.add("src/other.py", age=20)
    repo.move("src/b.py", "src/c.py")
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "--filter=blob:none", repo.root.as_uri(), tmp_path / "partial")
    remember("See src/a.py and src/b.py")
    findings = found(cited_files, store, tmp_path / "partial")
    assert [finding.key for finding in findings] == ["src/a.py  src/b.py src/c.py"]


def test_files_that_never_were_queue_the_entry_and_make_no_card(store, repo, remember):
    repo.add("lib/shop.rb")
    remember("Intro.\nPrices are in `web/prices.py`. Run tools/seed.sh first. See tax_notes.md.\n")
    [finding] = found(missing_files, store, repo.root)
    assert "web/prices.py, tools/seed.sh, tax_notes.md" in finding.message
    text = store.read("note.md")
    [number] = finding.lines_in("note.md", text)
    assert text.split("\n")[number - 1].startswith("Prices")
    assert (finding.severity, finding.action) == ("hint", None)
    assert choose_cards([finding]) == ([], 0)
    assert list(suspects([finding])) == ["note.md"]


def test_what_is_not_plainly_a_missing_file_stays_quiet(store, repo, remember):
    repo.add("lib/shop.rb", "lib/old.rb")
    repo.commit({".gitignore": "local/\n"})
    repo.delete("lib/old.rb")
    lines = [
        "It is in shop.rb, lib/old.rb and user_role.md.",
        "The feed is at /api/feed.json and https://example.org/a/b.py.",
        "We use Next.js, @scope/kit/index.js and github.com/acme/kit/main.go.",
        "Tests are tests/*_test.py and src/<area>/views.py.",
        "Keep helpers apart, e.g. util/dates.py.",
        "Create docs/plan.md first.",
        "Keys are in local/keys.json.",
        "We removed bin/start.sh.",
        "```\npython demo/run.py\n```",
    ]
    remember("\n\n".join(lines))
    assert found(missing_files, store, repo.root) == []
