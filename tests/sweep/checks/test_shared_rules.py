import pytest

from memtend import Store
from memtend.machine.global_store import global_folder
from memtend.sweep.runner import run_checks
from memtend.sweep.sweep import Sweep
from tests.cli.conftest import CommandLine
from tests.machine.support import memory_of, project_at
from tests.support import contents, entry_text, write_files

memtend = CommandLine()

RULE = "Always run the linter before each commit, and fix what it reports."


@pytest.fixture
def project(tmp_path):
    def make(name, body=RULE, type="feedback", of=None):
        root = tmp_path / (of or name)
        root.mkdir(exist_ok=True)
        files = {
            "MEMORY.md": "- [Lint](lint.md) — before commits\n",
            "lint.md": entry_text("lint", body, type, body),
        }
        store = Store.open(write_files(tmp_path / f"{name}-memory", files), project=root)
        store.catch_up()
        return store

    return make


def shared_rules(store, **options):
    return [each for each in run_checks(store, **options).findings if each.rule == "shared-rule"]


def fix(store):
    sweep = Sweep.open(store, run_checks(store))
    sweep.apply_fixes(shared_rules(store))
    return sweep


def test_a_rule_in_several_projects_is_promoted_and_undone(project):
    shop, blog = project("shop"), project("blog", RULE.replace("each", "every"))
    before = contents(shop.root)
    [finding] = shared_rules(shop)
    assert "blog" in finding.evidence[0]
    assert not global_folder().exists()

    sweep = fix(shop)
    assert (global_folder() / "lint.md").read_bytes() == before["lint.md"]
    assert "(lint.md) — before commits" in (global_folder() / "MEMORY.md").read_text()
    assert not shop.entries()
    [finding] = shared_rules(blog)
    assert finding.fix.label == "Archive this project's copy"

    sweep.undo()
    assert contents(shop.root) == before
    assert not (global_folder() / "lint.md").exists()


def test_a_copy_that_says_more_than_the_global_rule_has_no_fix(project):
    shop, blog = project("shop"), project("blog", f"{RULE} Mind drafts.")
    fix(shop)
    assert [finding.fix for finding in shared_rules(blog)] == [None]


def test_a_copy_of_a_global_rule_is_archived(project):
    shop, blog = project("shop"), project("blog")
    fix(shop)
    fix(blog)
    assert not blog.entries()
    assert [path.name for path in global_folder().glob("lint*")] == ["lint.md"]


@pytest.mark.parametrize(
    "other",
    [
        {"body": RULE.replace("Always", "Never")},
        {"body": "Write commit messages in the imperative."},
        {"type": "project"},
        {"of": "shop"},
    ],
    ids=["opposite", "unrelated", "not a rule", "same project"],
)
def test_what_is_not_one_rule_in_two_projects_is_left(project, other):
    project("blog", **other)
    assert not shared_rules(project("shop"))


@pytest.mark.parametrize(
    ("rule", "ours", "theirs"),
    [
        ("Install the dependencies of every package with {}.", ["pnpm"], ["yarn"]),
        ("Wrap the lines of every source file at {} columns.", [80], [100]),
        ("In examples use {}, not {}.", ["gadgets", "widgets"], ["widgets", "gadgets"]),
    ],
)
def test_another_choice_in_the_same_words_is_another_rule(project, rule, ours, theirs):
    shop = project("shop", rule.format(*ours))
    project("blog", rule.format(*theirs))
    assert not shared_rules(shop)
    project("wiki", rule.format(*ours))
    assert shared_rules(shop)


def test_only_a_sweep_offers_it(project):
    project("blog")
    shop = project("shop")
    assert shared_rules(shop)
    assert not shared_rules(shop, proposals=False)


@pytest.mark.parametrize("options", [(), ("--all",)])
def test_the_first_sweep_knows_projects_that_were_never_opened(monkeypatch, options):
    for name in ("blog", "shop"):
        root = memory_of(project_at(name))
        write_files(root, {"lint.md": entry_text("lint", RULE, "feedback", RULE)})
    monkeypatch.chdir(project_at("shop"))
    rules = [finding["rule"] for finding in memtend.json("sweep", *options)]
    assert rules.count("shared-rule") == 1 + len(options)


@pytest.mark.parametrize("where", ["blog/.claude/agent-memory/qa", "blog-memory/qa"])
def test_a_roles_rule_stays_its_own(project, tmp_path, where):
    blog, shop = project("blog", "Write commit messages in the imperative."), project("shop")
    files = {"MEMORY.md": "", "lint.md": entry_text("lint", RULE, "feedback", RULE)}
    with Store.open(write_files(tmp_path / where, files), project=blog.project) as role:
        blog.catch_up()
        assert not shared_rules(role)
        assert not shared_rules(shop)
