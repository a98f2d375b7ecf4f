"""Each fault of quality is planted beside a look-alike that is none."""

import pytest

from memtend import Store
from memtend.folder.header import read_header
from memtend.sweep.checks import (
    descriptions,
    entry_types,
    instructed,
    reasons,
    secrets,
    short_lived,
)
from memtend.sweep.survey import Survey
from tests.support import contents, entry_text, write_files

CHECKS = (descriptions, entry_types, short_lived, reasons, instructed, secrets)
TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
EXPLAINED = "Tag first.\n\n**Why:** a release was lost.\n**How to apply:** at each release.\n"


def note(body="Orders are kept for a year.\n", description="How long orders last", type="project"):
    return entry_text("order-retention", description, type, body)


def found(store, files, project=None):
    write_files(store.root, files)
    store.catch_up()
    survey = Survey(store, project)
    return [finding for check in CHECKS for finding in check.check(survey)]


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
@pytest.mark.parametrize(
    ("rule", "text"),
    [
        ("missing-description", note(description="")),
        ("vague-description", note(description="Some notes about the project")),
        ("vague-description", note(description="Order retention")),
        (None, note(description="Uses pnpm")),
        (None, note(description="订单保留一年")),
        ("feedback-unexplained", note("Tag first. Nobody knows why or how.", type="feedback")),
        ("feedback-unexplained", note("Tag first.\n**Why:** it broke.", type="feedback")),
        ("missing-type", note(type="")),
        ("unknown-type", note(type="feedbak")),
        ("unknown-type", note(type="banana")),
        (None, note(EXPLAINED, type="Feedback")),
        ("unlikely-type", note(description="The user is a data scientist")),
        ("unlikely-type", note(EXPLAINED, "Never release untagged", "reference")),
        (None, note(EXPLAINED, "Never release untagged")),
        ("two-in-one", note(EXPLAINED + "\n" + EXPLAINED, type="feedback")),
        ("two-in-one", note("Orders last a year.\n\nUnrelated: the office closes at six.")),
        (None, note(f"{EXPLAINED}**Why it matters:** money.\n```\n{EXPLAINED}```\n")),
        ("task-state", note("Currently debugging the importer; left off at step 3.")),
        ("task-state", note("- [x] model\n- [x] view\n- [x] tests\n")),
        (None, note("## Done\n- [x] model\n- [x] view\n- [x] form\n## Later\n- [ ] shard\n")),
        (None, note("Before a release:\n- [ ] tag\n- [ ] build\n- [ ] announce\n")),
        ("git-history", note("- a1b2c3d Add cart\n- `9f8e7d6` Fix tax\n- 0c1d2e3 Bump\n")),
        (None, note("Tax moved in a1b2c3d, 9f8e7d6 and 0c1d2e3, to please the auditor.")),
        ("fix-recipe", note("Fixed by adding a null check in cart.py.", "Cart crash on login")),
        (None, note("Fixed by a check in cart.py. Lesson: guests exist.", "Cart crash on login")),
        ("secret", note(f"Deploy with {TOKEN}.")),
        (None, note("Set token=$GITHUB_TOKEN first.")),
    ],
)
def test_planted_faults_and_look_alikes(store, rule, text, saved):
    findings = found(store, {"note.md": saved(text)})
    assert [(each.rule, each.path) for each in findings] == ([(rule, "note.md")] if rule else [])


@pytest.mark.parametrize(
    ("why", "how"),
    [
        ("**Why**:", "**How to apply**:"),
        ("## Why\n", "### How to apply\n"),
        ("**Why this matters:**", "- **How to apply now:**"),
        ("why:", "When to apply:"),
        ("**为什么：**", "**如何应用：**"),
        ("理由：", "適用方法："),
        ("**이유:**", "**적용 방법:**"),
        ("**Warum:**", "**Wie anwenden:**"),
        ("**Neden:**", "**Nasıl uygulanır:**"),
    ],
)
def test_why_and_how_in_any_spelling(store, why, how):
    assert found(store, {"note.md": note(f"Tag.\n{why} x\n{how} y\n", type="feedback")}) == []


def test_a_type_used_on_purpose_and_a_plain_folder_are_left_alone(store, tmp_path):
    assert found(store, {"a.md": note(type="decision"), "b.md": note(type="decision")}) == []
    plain = write_files(tmp_path / "plain", {"a.md": "# Orders\nKept a year.", "b.md": "Notes"})
    with Store.open(plain) as other:
        assert found(other, {}) == []


@pytest.mark.parametrize(
    ("path", "text", "key", "value"),
    [
        ("note.md", note(EXPLAINED, type="feedbak"), "type", "feedback"),
        ("reference_orders.md", note(type=""), "type", "reference"),
        ("feedback_tags.md", note(EXPLAINED), "type", "feedback"),
        ("note.md", note(description=""), "description", "Orders are kept for a year."),
        (
            "note.md",
            note(description=f"{TOKEN} deploys"),
            "description",
            "[masked GitHub token] deploys",
        ),
    ],
)
def test_a_fix_settles_its_finding_and_can_be_undone(store, path, text, key, value):
    [finding] = found(store, {path: text})
    before = contents(store.root)
    store.perform("fix", finding.fix.plan)
    header = read_header(store.read(path))
    assert (header.get(key), header.flaws) == (value, [])
    assert found(store, {}) == []
    store.undo()
    assert contents(store.root) == before


def test_text_that_the_instructions_already_hold(store, tmp_path):
    rule = "Run the linter with make lint before every commit."
    project = write_files(tmp_path / "shop", {"AGENTS.md": f"# Rules\n- {rule}\n"})
    (project / ".git").mkdir()
    files = {
        "same.md": note(rule, "Run the linter"),
        "why.md": note(f"{rule}\n\n**Why:** CI is slow to say so.", "Run the linter"),
        "tail.md": note(f"{rule} Skip docs.", "Run the linter"),
        "more.md": note(f"{rule} It misses generated code, which needs a pass of its own by hand."),
    }
    fixes = {each.path: each.fix for each in found(store, files, project)}
    assert (fixes.pop("why.md"), fixes.pop("tail.md"), [*fixes]) == (None, None, ["same.md"])
    store.perform("fix", fixes["same.md"].plan)
    assert store.entry("same").archived


@pytest.mark.parametrize(
    ("text", "is_spent"),
    [
        (note("## Steps\n- [x] model\n- [x] view\n- [x] tests\n"), True),
        (note("- [x] model\n- [x] view\n- [x] tests\n\nThe view caches for a day.\n"), False),
        (note("- a1b2c3d Add cart\n- 9f8e7d6 Fix tax\n- 0c1d2e3 Bump\n"), True),
        (note("Do not revert these:\n- a1b2c3d Cart\n- 9f8e7d6 Tax\n- 0c1d2e3 Bump\n"), False),
        (note("Currently debugging the importer. Its dates are local time."), False),
        (note("Fixed by adding a null check in cart.py.", "Cart crash on login"), False),
    ],
)
def test_archiving_is_the_default_only_if_every_line_is_spent(store, text, is_spent):
    [finding] = found(store, {"note.md": text})
    assert bool(finding.fix) == is_spent


def test_a_file_name_alone_does_not_demote_a_rule(store):
    [finding] = found(store, {"project_tags.md": note(EXPLAINED, type="feedback")})
    assert (finding.rule, finding.fix) == ("unlikely-type", None)


@pytest.mark.parametrize(
    "path",
    ["MEMORY.md", "MEMORY-old.md", "message.md", ".archive/a.markdown", ".archive/INDEX.markdown"],
)
def test_a_secret_is_found_anywhere_and_never_shown(store, path):
    [finding] = found(store, {path: f"{'word ' * 30}{TOKEN} deploys\r\n"})
    assert (finding.path, finding.severity) == (path, "error")
    assert "history keeps" in finding.message
    assert "[masked GitHub token] deploys" in finding.evidence[0]
    assert TOKEN[:8] not in repr(finding)
    store.perform("fix", finding.fix.plan)
    assert contents(store.root)[path].endswith(b"word [masked GitHub token] deploys\r\n")


def test_other_findings_mask_what_they_quote(store):
    findings = found(store, {"a.md": f"Currently debugging {'it ' * 43}{TOKEN}"})
    assert len(findings) == 4
    assert TOKEN[:8] not in repr(findings)
