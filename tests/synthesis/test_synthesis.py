import json
import os
import re
import subprocess
import sys
import time
from unittest import mock

import pytest
import yaml

from memtend import Sessions, Store
from memtend.audit.record import Decision
from memtend.audit.writer import add_record
from memtend.base.clock import DAY, HOUR
from memtend.base.errors import MemtendError, NewerFormatError
from memtend.base.git import git
from memtend.history.reports import literal
from memtend.sweep.runner import run_checks
from memtend.synthesis.model import Claim
from memtend.synthesis.procedures import export_skill, make_procedure
from memtend.synthesis.recommendations import recommendation, recommendations, set_state
from memtend.synthesis.synthesis import read_synthesis, synthesize, weeks
from memtend.synthesis.topics import Sighting, Topics, chart, trend_of
from memtend.synthesis.week import Week
from tests.sessions.transcripts import person
from tests.support import contents, entry_text, write_files
from tests.synthesis.weeks import add_session

FIRST = Week(2026, 10)
SECOND, THIRD = FIRST.shifted(1), FIRST.shifted(2)
PNPM = ["no, use pnpm not npm", "use pnpm instead of npm", "stop using npm, install with pnpm"]
RELEASE = ("make changelog", "cargo publish --locked", "gh release create")


def work(store, week, said=(), quiet=0, **parts):
    """A session for each thing `said`, and `quiet` more. Returns their records' references."""
    summaries = [*(f"Correction: {text}" for text in said), *["Done"] * quiet]
    return [
        add_record(
            store,
            session=f"{week.label}-{n}",
            time=week.start + n % 5 * DAY + (9 + n) * HOUR,
            summary=summary,
            **parts,
        ).reference
        for n, summary in enumerate(summaries)
    ]


def at(moment):
    return mock.patch("time.time", return_value=moment)


def headings(synthesis):
    return re.findall(r"(?m)^## (.*)", synthesis.path.read_text())


@pytest.fixture
def pnpm(store):
    """The id of a correction that the first week found."""
    work(store, FIRST, PNPM, quiet=2)
    [pattern] = synthesize(store, FIRST).patterns
    return pattern.id


def test_a_report_cites_what_can_be_opened_and_leaves_the_folder_alone(store, folder):
    before = contents(folder)
    references = work(store, FIRST, PNPM)
    synthesis = synthesize(store, FIRST)
    assert headings(synthesis) == ["Recommendations", "Patterns", "Not read"]
    assert all(f"`memtend audit show {it}`" in read_synthesis(store, FIRST) for it in references)
    assert (weeks(store), contents(folder)) == ([FIRST], before)


def test_a_thin_week_says_so_and_names_what_was_not_read(store):
    [reference] = work(store, FIRST, quiet=1)
    (store.home / "audit" / reference).with_name("bad.md").write_bytes(b"")
    report = synthesize(store, FIRST).path.read_text()
    assert all(part in report for part in ("A thin week", "bad.md", "no git repository"))
    assert "Patterns" not in report


def test_weeks_that_cannot_be_had_are_refused(store):
    with pytest.raises(MemtendError, match="not begun"):
        synthesize(store, Week.of(time.time()).shifted(1))
    with pytest.raises(MemtendError, match="no synthesis"):
        read_synthesis(store, FIRST)


def test_a_pattern_keeps_its_id_as_it_grows_fades_and_goes(store, pnpm):
    work(store, SECOND, ["why did you run npm again? use pnpm, not npm", *PNPM], quiet=1)
    work(store, THIRD, PNPM[:1], quiet=4)
    work(store, THIRD.shifted(1), quiet=5)
    later = [synthesize(store, FIRST.shifted(n)) for n in (1, 2, 3)]
    seen = [(it.id, it.trend) for each in later for it in (*each.patterns, *each.receding)]
    assert seen == [(pnpm, "growing"), (pnpm, "fading"), (pnpm, "gone")]
    assert "gone ▇█▃▁" in later[-1].path.read_text()


def test_weeks_in_any_order_give_the_same_trends(store):
    work(store, FIRST, PNPM, quiet=2)
    work(store, SECOND, PNPM[:1], quiet=4)
    for week in (SECOND, FIRST, FIRST):
        synthesize(store, week)
    assert "gone" not in read_synthesis(store, SECOND)
    [pattern] = synthesize(store, SECOND).patterns
    assert (pattern.trend, pattern.series) == ("fading", [3, 1])
    assert [it.id for it in recommendations(store)] == [pattern.id]


@pytest.mark.parametrize(
    ("counts", "sessions", "trend"),
    [
        ([3, 6], [10, 20], "steady"),
        ([6, 3], [20, 5], "steady"),
        ([3, 0], [10, 2], None),
        ([3, 0, None, 4], [10, 1, None, 10], "growing"),
        ([3, 0, 3], [10, 10, 10], "back"),
    ],
)
def test_a_busy_quiet_or_missing_week_is_no_trend(counts, sessions, trend):
    assert trend_of(counts, sessions, known=True) == trend


def test_a_chart_tells_none_from_few_and_from_unmeasured():
    assert chart([0, 1, None, 100]) == "▁▂·█"


def test_commit_pace_comes_from_kept_state(folder, tmp_path, monkeypatch):
    git(tmp_path, "init")
    for week in (FIRST, *[SECOND] * 3):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"{int(week.start + DAY)} +0000")
        author = ("-c", "user.name=x", "-c", "user.email=x@example.com")
        git(tmp_path, *author, "commit", "--allow-empty", "-m", "Work")
    with Store.open(folder, project=tmp_path) as store:
        synthesize(store, FIRST)
        report = synthesize(store, SECOND).path.read_text()
    assert "Commits a week: ▄█ (1, 3)" in report
    assert "Not read" not in report


def test_recommendations_are_ranked_and_a_rule_in_memory_is_not_proposed_again(store, folder):
    os.utime(folder / "feedback_no_force_push.md", (FIRST.start - DAY,) * 2)
    work(store, FIRST, PNPM, commands=RELEASE, errors=("listen EADDRINUSE: address in use",))
    work(store, SECOND, ["never force push a shared branch"] * 3)
    synthesize(store, FIRST)
    kinds = [it.kind for it in synthesize(store, SECOND).recommendations]
    assert kinds == ["error", "ignored-rule", "correction"]
    with pytest.raises(MemtendError, match="only a pattern"):
        make_procedure(store, recommendations(store)[1].id)


@pytest.mark.parametrize(
    "kind", ["commands", "decision", "overdue", "missing-entry", "missing-notes"]
)
def test_a_kind_that_is_no_longer_looked_for_opens_and_is_not_called_gone(store, kind):
    work(store, FIRST, quiet=3)
    synthesize(store, FIRST)
    topics = Topics(store.history.database)
    seen = Sighting(0, FIRST.label, 3, found=True, advised=True, text="From before")
    topics.put(seen._replace(topic=(id := topics.add(kind, "", seen, ()))), ())
    assert "From before" in read_synthesis(store, FIRST)
    with at(FIRST.end - HOUR):
        set_state(store, id, "accepted")
    work(store, SECOND, quiet=4)
    assert synthesize(store, SECOND).receding == []
    assert recommendation(store, id).follow_up == "Not carried out yet."


def test_a_rerun_keeps_decisions_and_notes(store, pnpm):
    set_state(store, pnpm, "dismissed")
    path = synthesize(store, FIRST).path
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + b"Caf\xe9\r\n")
    work(store, SECOND, ["use pnpm, never npm", "don't use npm, use pnpm"], quiet=1)
    synthesize(store, FIRST)
    assert path.read_bytes().endswith(b"Caf\xe9\r\n")
    assert path.read_bytes().count(b"# 2026-W10") == 1
    assert "pnpm" not in synthesize(store, SECOND).path.read_text()
    assert [(it.id, it.state) for it in recommendations(store)] == [(pnpm, "dismissed")]


def test_a_report_that_lost_its_mark_is_kept_whole_and_a_newer_one_untouched(store, pnpm):
    path = synthesize(store, FIRST).path
    path.write_text("All my own.\n")
    assert synthesize(store, FIRST).path.read_text().endswith("All my own.\n")
    path.write_text("---\nformat: 2\n---\n")
    with pytest.raises(NewerFormatError):
        synthesize(store, FIRST)
    assert path.read_text() == "---\nformat: 2\n---\n"


@pytest.mark.parametrize(
    ("said", "quiet", "effect"),
    [([], 0, "Too early"), ([], 4, "It stopped"), (PNPM[:1], 0, "happened again in 1 session")],
)
def test_an_accepted_recommendation_is_followed_up(store, pnpm, folder, said, quiet, effect):
    with at(FIRST.end - HOUR):
        set_state(store, pnpm, "accepted")
    work(store, SECOND, said, quiet)
    assert "Since you decided" in headings(synthesize(store, SECOND))
    assert re.match(f"Not carried out.*{effect}", recommendation(store, pnpm).follow_up)
    rule = entry_text("pnpm", "Use pnpm not npm", "feedback", "Use pnpm, not npm.\n")
    write_files(folder, {"feedback_pnpm.md": rule})
    assert "Carried out: memory now says it" in synthesize(store, SECOND).path.read_text()


def test_finishing_one_ends_the_reminder_at_once(store, pnpm):
    with at(FIRST.end - HOUR):
        set_state(store, pnpm, "accepted")
    synthesize(store, SECOND)
    set_state(store, pnpm, "done")
    assert recommendation(store, pnpm).follow_up.startswith("Too early")


def test_an_open_recommendation_lapses(store, pnpm):
    assert synthesize(store, FIRST.shifted(3)).recommendations
    assert not synthesize(store, FIRST.shifted(4)).recommendations


def test_a_procedure_is_recalled_and_its_state_follows_undo(store, folder):
    cited = work(store, FIRST, quiet=3, commands=RELEASE)
    claim = Claim(text="Publish a release", kind="commands", steps=RELEASE, evidence=cited)
    [pattern] = synthesize(store, FIRST, claims=[claim]).patterns
    before = contents(folder)
    path = make_procedure(store, pattern.id).paths[0]
    assert (path.startswith("sops/"), store.entry(path).indexed) == (True, True)
    parts = ("2. Run `cargo publish --locked`", "**Why:**", "**How to apply:**", "audit show")
    assert all(part in store.read(path) for part in parts)
    assert [hit.path for hit in store.recall("publish a release with cargo")] == [path]
    assert not [it for it in run_checks(store).findings if it.path == path]
    assert recommendation(store, pattern.id).state == "done"
    with pytest.raises(MemtendError, match="already a procedure"):
        make_procedure(store, pattern.id)
    store.undo()
    assert (recommendation(store, pattern.id).state, contents(folder)) == ("open", before)
    store.redo()
    assert recommendation(store, pattern.id).state == "done"


def test_a_skill_is_valid_holds_no_quotes_and_overwrites_nothing(store, pnpm, tmp_path):
    path = make_procedure(store, pnpm).paths[0]
    file = export_skill(store, path, tmp_path)
    assert "## Steps" in file.read_text()
    assert "stop using" not in file.read_text()
    file.write_text("Mine")
    with pytest.raises(MemtendError, match="exists already"):
        export_skill(store, path, tmp_path)
    assert file.read_text() == "Mine"


@pytest.mark.parametrize("name", ["../Déploy -- Now_", "发布", "a" * 63 + " b", "Claude tips"])
def test_any_entry_makes_a_valid_skill(store, name):
    entry = store.add(type="feedback", name=name, description="a: <b> #c " * 200, body="Do it.")
    file = export_skill(store, entry.path)
    header = yaml.safe_load(file.read_text().split("---\n")[1])
    assert file == store.project / ".claude/skills" / header["name"] / "SKILL.md"
    assert re.fullmatch(r"(?=.{1,64}$)(?!.*claude)[a-z0-9]+(-[a-z0-9]+)*", header["name"])
    assert re.fullmatch(r"[^<>]{1,1024}", header["description"])


def test_claims_need_evidence_are_marked_and_survive_a_rerun(store):
    cited = work(store, FIRST, quiet=3)
    for evidence in ([], [*cited, "nothing.md"], cited[:2]):
        with pytest.raises(MemtendError, match="refused"):
            synthesize(store, FIRST, claims=[Claim(text="A", kind="decision", evidence=evidence)])
    claims = [
        Claim(text="Ship on Mondays", kind="decision", evidence=cited),
        Claim(text="Summaries say little.", evidence=cited[:1]),
    ]
    synthesize(store, FIRST, claims=claims)
    synthesize(store, FIRST, claims=claims)
    synthesis = synthesize(store, FIRST)
    assert (len(synthesis.patterns), len(synthesis.remarks)) == (1, 1)
    assert "Ship on Mondays *(a model's claim)*" in synthesis.path.read_text()


def use_model(program):
    command = json.dumps([sys.executable, "-c", program])
    write_files(Sessions.open().home, {"config.toml": f"[model]\ncommand = {command}\n"})


def test_a_model_command_adds_only_what_has_evidence(store, pnpm):
    use_model(
        "import json, re, sys; cited = re.findall(r'(?m)^\\d+-\\S+md', sys.stdin.read())\n"
        "claims = [dict(text='True', evidence=cited), dict(text='False', evidence=['x'])]\n"
        "print(json.dumps(dict(claims=claims)))"
    )
    assert not synthesize(store, FIRST, rules=True).remarks
    synthesis = synthesize(store, FIRST)
    assert [(it.text, len(it.evidence)) for it in synthesis.remarks] == [("True", 5)]
    assert "“False” was refused" in synthesis.path.read_text()
    use_model("raise SystemExit('Out of quota')")
    synthesis = synthesize(store, FIRST)
    assert (len(synthesis.patterns), len(synthesis.remarks)) == (1, 1)
    assert "Out of quota" in synthesis.path.read_text()


def test_runs_at_once_from_a_bare_environment_agree(store, folder):
    work(store, FIRST, PNPM)
    command = [sys.executable, "-m", "memtend", "--dir", folder, "synthesize", "--json"]
    bare = {name: os.environ[name] for name in ("HOME", "MEMTEND_HOME", "CLAUDE_CONFIG_DIR", "TZ")}
    options = {"env": bare, "stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE}
    runs = [subprocess.Popen([*command, "--week", FIRST.label], **options) for _ in range(3)]
    found = [json.loads(run.communicate()[0])["patterns"] for run in runs]
    assert [[it["id"] for it in patterns] for patterns in found] == [[1]] * 3


def copies_of(words, store):
    files = [*store.home.glob("synthesis/*"), *store.home.glob("history.db*")]
    return [file.name for file in files if words.encode() in file.read_bytes().lower()]


def test_forgetting_a_session_takes_its_words_and_keeps_the_decision(store):
    said = ["use pnpm not npm", "no, use pnpm here, not npm", *PNPM[1:]]
    for n, text in enumerate(said):
        add_session(store, f"talk{n}", FIRST.start + n * DAY, person(text))
    [pattern] = (synthesis := synthesize(store, FIRST)).patterns
    set_state(store, pattern.id, "accepted")
    synthesize(store, SECOND)
    assert copies_of(said[0], store)
    with Sessions.open() as sessions:
        assert not any("report" in it for it in sessions.forget("talk0"))
        assert not copies_of(said[0], store)
        synthesis.path.write_text(synthesis.path.read_text() + "See talk1.\n")
        assert f"the report {synthesis.path}" in sessions.forget("talk1")
    assert "talk1#" not in synthesis.path.read_text()
    assert recommendation(store, pattern.id).state == "accepted"


def test_forgetting_an_entry_takes_its_words(store, folder):
    write_files(folder, {"rule.md": entry_text("rule", "Never deploy Zanzibar on a Friday")})
    os.utime(folder / "rule.md", (FIRST.start - DAY,) * 2)
    work(store, FIRST, ["don't deploy Zanzibar on Fridays"], decisions=(Decision("Wait"),))
    assert [gap.entry for gap in synthesize(store, FIRST).gaps] == ["rule.md"]
    assert store.forget("rule.md") == []
    assert not copies_of("zanzibar", store)
    assert not recommendations(store)


def test_quotes_cannot_become_markup():
    assert literal("![a](b)\n<img> `<ok>` ``x`<b>`") == r"!\[a](b) \<img> `<ok>` \`\`x`<b>`"
