import os
import random
import shutil
from itertools import pairwise

import pytest

from memtend import Store
from memtend.demo.stage import lay_out
from memtend.search.semantic.status import NETWORK, model_folder
from memtend.sweep.checks.pairs import check
from memtend.sweep.merge import supersede
from memtend.sweep.survey import Survey
from tests.search.model import downloaded_model
from tests.support import contents, entry_text, write_files
from tests.sweep.checks.pair_cases import CONFLICTS, DUPLICATES, LOOK_ALIKES


def rule(text, body="", type="feedback"):
    return entry_text("note", text, type, f"{body or text}.\n")


def plant(root, files):
    """The first is the oldest."""
    write_files(root, files)
    for day, path in enumerate(files, 20_000):
        os.utime(root / path, (day * 86_400, day * 86_400))
    return root


def findings(root, **options):
    with Store.open(root) as store:
        store.catch_up()
        return list(check(Survey(store, **options)))


def rules(root, older, newer):
    return [found.rule for found in findings(plant(root, {"a.md": older, "b.md": newer}))]


@pytest.mark.parametrize(("older", "newer"), CONFLICTS)
def test_a_conflict_is_shown_side_by_side(tmp_path, older, newer):
    [found] = findings(plant(tmp_path, {"b.md": rule(older), "a.md": rule(newer)}))
    assert (found.rule, found.path, found.other) == ("conflict", "b.md", "a.md")
    assert found.evidence == (f"b.md: {older}", f"a.md: {newer}")
    assert found.fix is None


@pytest.mark.parametrize(("older", "newer"), DUPLICATES)
def test_a_duplicate_is_found(tmp_path, older, newer):
    assert rules(tmp_path, rule(older), rule(newer)) == ["duplicate"]


@pytest.mark.parametrize(("older", "newer"), LOOK_ALIKES)
def test_a_look_alike_gets_no_warning(tmp_path, older, newer):
    assert rules(tmp_path, rule(older), rule(newer)) in ([], ["related"])


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_conflict_is_found_deep_in_entries_that_share_little_else(tmp_path, newline):
    older = rule(
        "The quality checklist for stories",
        "It came out of the spring retrospective.\n\n- Every story must\n  pass the full checklist",
    )
    newer = rule("Lighter process, shorter checklist", "Ship faster. The checklist is now optional")
    assert rules(tmp_path, older.replace("\n", newline), "\ufeff" + newer) == ["conflict"]


@pytest.mark.parametrize(
    "body",
    [
        "Be brief.\n\n**Why:** he said so. Use npm",
        "Be brief.\n\n```\nUse npm\n```\n",
        "~~Use npm~~",
    ],
)
def test_reasons_code_and_struck_text_are_not_instructions(tmp_path, body):
    assert rules(tmp_path, rule("Notes on npm", body), rule("Use pnpm")) == []


def test_a_sentence_takes_its_subject_from_its_entry(tmp_path):
    billing = rule("The billing service", "It listens on port 8080. Billing is in Go", "reference")
    search = rule("The search service", "It listens on port 9090. Search is in Go", "reference")
    assert rules(tmp_path, billing, search) == []


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        (rule("Use npm").replace("  type", "  superseded_by: b.md\n  type"), rule("Use pnpm")),
        (rule("Use npm"), rule("Use pnpm", "Use pnpm.\n\nThis replaces [[a]]")),
    ],
)
def test_a_settled_pair_is_left_alone(tmp_path, older, newer):
    assert rules(tmp_path, older, newer) == []


@pytest.mark.parametrize("longer", ["a.md", "b.md"])
def test_a_duplicate_is_superseded_by_default_only_if_it_adds_nothing(tmp_path, longer):
    text = "Run the linter and the type checker before every commit to a shared branch"
    files = {"a.md": rule(text), "b.md": rule(text), longer: rule(text, f"{text}. Sign tags")}
    [found] = findings(plant(tmp_path, files))
    assert (found.rule, bool(found.fix)) == ("duplicate", longer == "b.md")


@pytest.mark.parametrize(
    ("paths", "type", "count"),
    [
        (("run-2025-06-01.md", "run-2025-06-02.md"), "project", 0),
        (("20250601/run.md", "20250602/run.md"), "project", 0),
        (("run-2025-06-01.md", "rerun-2025-06-01.md"), "project", 1),
        (("run-2025-06-01.md", "run-2025-06-02.md"), "feedback", 1),
    ],
)
def test_records_of_different_days_are_no_pair(tmp_path, paths, type, count):
    texts = (rule("Nightly crawl", f"The crawl fetched all feeds. Errors: {n}", type) for n in "40")
    assert len(findings(plant(tmp_path, dict(zip(paths, texts, strict=True))))) == count


def test_roles_with_their_own_index_may_differ(tmp_path):
    files = {"web/a.md": rule("Use npm"), "api/b.md": rule("Use pnpm")}
    assert len(findings(plant(tmp_path, files))) == 1
    assert findings(write_files(tmp_path, {"web/MEMORY.md": "- [a](a.md)\n"})) == []


def test_a_close_pair_of_rules_is_a_hint_but_of_work_logs_is_nothing(tmp_path):
    texts = [
        ("Review migrations for table locks", "Long locks stall checkout"),
        ("Review migrations for table locks twice", "Ask the platform team"),
    ]
    assert rules(tmp_path / "rules", *(rule(*text) for text in texts)) == ["related"]
    assert rules(tmp_path / "logs", *(rule(*text, "project") for text in texts)) == []


def test_evidence_holds_no_secret(tmp_path):
    token = "ghp_" + "aB3dE5fG7h" * 3 + "J9kL1m"
    text = rule(f"The deploy token is {token}")
    [found] = findings(plant(tmp_path, {"a.md": text, "b.md": text}))
    assert "[masked" in found.evidence[0]
    assert token not in str(found.evidence)


def test_only_pairs_with_a_judged_entry_are_reported(tmp_path):
    plant(tmp_path, {"a.md": rule("Use npm"), "b.md": rule("Use pnpm"), "c.md": rule("Be brief")})
    assert [found.path for found in findings(tmp_path, only=["b.md"])] == ["a.md"]
    assert findings(tmp_path, only=["c.md"]) == []


def test_a_crowd_of_copies_is_a_chain(tmp_path):
    text = "Run the linter before every commit"
    paths = [f"copy_{number:03}.md" for number in range(300)]
    copies = (entry_text(f"lint-{n}", text, body=f"{text}. Build {n} broke.") for n in range(300))
    plant(tmp_path, dict(zip(paths, copies, strict=True)))
    chain = [(found.path, found.other) for found in findings(tmp_path)]
    assert chain == list(pairwise(paths))


def test_sixty_corrections_hold_one_conflict_and_one_duplicate(tmp_path):
    verbs = ["Always review", "Never rename", "Document", "Do not cache", "Measure", "Version"]
    things = "queues invoices templates webhooks exports fonts locales reports feeds avatars"
    others = [f"{verb} {thing}" for verb in verbs for thing in things.split()]
    texts = random.Random(0).sample(others, 56)
    files = {"npm.md": rule("Use npm to install packages"), "lint.md": rule(DUPLICATES[0][0])}
    files |= {f"rule_{number}.md": rule(text) for number, text in enumerate(texts)}
    files |= {"pnpm.md": rule("Always use pnpm"), "linter.md": rule(DUPLICATES[0][1])}
    found = findings(plant(tmp_path, files))
    assert [(each.rule, each.path, each.other) for each in found] == [
        ("conflict", "npm.md", "pnpm.md"),
        ("duplicate", "lint.md", "linter.md"),
    ]
    before = contents(tmp_path)
    with Store.open(tmp_path) as store:
        store.perform("supersede", lambda draft: supersede(draft, "pnpm.md", "npm.md"))
        assert "npm.md" not in [hit.path for hit in store.recall("install packages with npm")]
        assert [each.rule for each in check(Survey(store))] == ["duplicate"]
        store.undo()
    assert contents(tmp_path) == before


def test_the_model_finds_a_rule_in_other_words(tmp_path):
    model = downloaded_model() or pytest.skip("the model cannot be downloaded")
    older = rule("Keep answers short and concise")
    newer = rule("Keep responses brief and succinct")
    assert rules(tmp_path, older, newer) == []
    shutil.copytree(model, model_folder())
    assert rules(tmp_path, older, newer) == ["related"]


def test_a_broken_model_leaves_the_words(store, folder):
    write_files(model_folder(), {NETWORK: "not a model"})
    plant(folder, {"a.md": rule("Use npm"), "b.md": rule("Use pnpm")})
    store.catch_up()
    survey = Survey(store)
    assert [found.rule for found in check(survey)] == ["conflict"]
    assert "by their words only" in survey.skipped[0]


def test_the_demo_has_its_two_pairs(tmp_path):
    found = {each.rule: {each.path, each.other} for each in findings(lay_out(tmp_path))}
    assert found == {
        "conflict": {"feedback_use_poetry.md", "feedback_use_uv.md"},
        "duplicate": {"feedback_no_recaps.md", "feedback_short_answers.md"},
    }
