import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtend.search.recall import PASSAGE_LENGTH, recall
from memtend.text.words import fold
from tests.benchmarks.harness import generate_files
from tests.search.support import feed, paths
from tests.support import entry_text

FILLER = "Nothing of note happened here. " * 60
PUSH, PUSHING = "feedback_no_force_push.md", "can I force push this shared branch?"
DEPLOY = entry_text(
    "deploy-process",
    "How to deploy to staging",
    body="Run make ship from a clean checkout. Staging listens on port 8443.\n",
)
UNRELATED = [
    "",
    "thanks!",
    "yes, go ahead and do that",
    "go ahead",
    "rename the route variable in this file",
    "write a haiku about autumn",
    "what is the difference between a list and a tuple?",
    "run it again and show me the output",
]


@pytest.mark.parametrize("others", [0, 1, 2, 9, 300])
def test_a_store_of_any_size_recalls_what_a_prompt_is_plainly_about(empty, others):
    feed(empty, dict(generate_files(others)) | {"deploy.md": DEPLOY})
    for prompt in ("deploy this to staging", "which port does staging listen on?"):
        assert paths(recall(empty, prompt))[:1] == ["deploy.md"]
    assert [prompt for prompt in UNRELATED if recall(empty, prompt)] == []


def test_two_entries_on_one_subject_do_not_cancel_out(empty):
    feed(empty, {"deploy.md": DEPLOY, "deploy_too.md": DEPLOY})
    assert len(recall(empty, "deploy this to staging")) == 2


def test_a_word_tells_more_when_other_entries_only_mention_it(empty):
    def score_beside(description, body):
        notes = {f"note{n}.md": entry_text(f"note{n}", description, body=body) for n in range(6)}
        feed(empty, dict(generate_files(40)) | notes | {"deploy.md": DEPLOY})
        return recall(empty, "deploy this to staging on port 8443")[0].score

    aside, subject = "A note", "Seen on staging after a deploy"
    assert score_beside(aside, subject) > 1.03 * score_beside(subject, aside)


@pytest.mark.parametrize("prompt", UNRELATED)
def test_nothing_is_recalled_when_nothing_fits(catalog, prompt):
    assert recall(catalog, prompt) == []


def test_why_has_the_words_that_matched(catalog):
    [hit] = recall(catalog, PUSHING + " my zebra insists")
    assert sorted(hit.why.split()) == ["branch", "force", "push", "shared"]


@pytest.mark.parametrize(
    ("description", "prompt", "words"),
    [
        ("Keep SQLite in WAL mode", "is SQLite in WAL mode?", {"SQLite", "WAL", "mode"}),
        ("Parse each HTTP header lazily", "fix parseHTTPHeader", {"parseHTTPHeader"}),
        ("数据库迁移之前先备份", "数据库迁移怎么做", {"数据库迁移"}),
    ],
)
def test_why_has_whole_words_as_spelled_and_can_be_rejected(empty, description, prompt, words):
    feed(empty, {"rule.md": entry_text("rule", description)})
    [hit] = recall(empty, prompt)
    assert sorted(hit.why.split()) == sorted(words)
    assert recall(empty, prompt, rejections={"rule.md": [hit.why]}) == []


def test_an_unindexed_entry_counts(catalog):
    assert paths(recall(catalog, "I am a backend engineer, go slow on React")) == ["user_role.md"]


@pytest.mark.parametrize("form", ["{request}\n{log}", "{log}\n{request}"])
def test_a_request_is_heard_beside_a_long_paste(catalog, form):
    log = "\n".join(f"worker{n} emitted frame {n * 7919:x} in slot{n}" for n in range(20_000))
    assert paths(recall(catalog, form.format(request=PUSHING, log=log))) == [PUSH]
    assert recall(catalog, form.format(request="any idea about the flag?", log=log)) == []


@pytest.mark.parametrize(
    ("description", "body", "about", "unrelated"),
    [
        (
            "数据库迁移前必须备份",
            "我们可以使用这个脚本。",
            "帮我做数据库迁移",
            "谢谢，我们可以使用这个",
        ),
        (
            "本番環境への配備手順",
            "金曜日は避けてください。",
            "本番環境に配備して",
            "直してください",
        ),
        (
            "배포 전에 데이터베이스 백업",
            "꼭 해주세요.",
            "데이터베이스를 배포해",
            "감사합니다 해주세요",
        ),
    ],
)
def test_cjk(catalog, description, body, about, unrelated):
    feed(catalog, {"cjk.md": entry_text("cjk", description, body=body)})
    assert paths(recall(catalog, about)) == ["cjk.md"]
    assert recall(catalog, unrelated) == []


def test_a_few_words_in_a_prompt_about_something_else_point_nowhere(empty):
    feed(
        empty, {"kiln.md": entry_text("kiln", "Firing", body="Glaze after the bisque has cooled.")}
    )
    assert paths(recall(empty, "has the bisque glaze cooled")) == ["kiln.md"]
    menu = "lobster bisque, cooled cucumber soup, ham with honey glaze, trifle, sorbet and coffee"
    assert recall(empty, menu) == []


def test_a_skipped_entry_makes_no_room_for_a_poorer_one(catalog):
    feed(catalog, {"tags.md": entry_text("tags", "Tags", body="A force push moves them.")})
    assert paths(recall(catalog, PUSHING)) == [PUSH]
    assert recall(catalog, PUSHING, skip={PUSH}) == []


def test_a_rejection_counts_most_against_like_prompts(store):
    other = "a review was lost, add a commit instead"
    [hit], [before] = store.recall(PUSHING), store.recall(other)
    usage = store.history.usage
    usage.note_recalls("session", {hit.path: hit.why})
    usage.reject(usage.recalls(1)[0].id)
    assert store.recall(PUSHING) == store.recall("force pushing my branches") == []
    [after] = store.recall(other)
    assert after.score < before.score


def test_an_archived_entry_is_left_out(store):
    store.archive(PUSH)
    assert store.recall(PUSHING) == []


@pytest.mark.parametrize(
    ("old", "new", "is_superseded"),
    [
        ("metadata:", "superseded_by: user_role.md\nmetadata:", True),
        ("metadata:", "metadata:\n  status: Superseded", True),
        ("description: ", "description: SUPERSEDED — ", True),
        ("branch\n", "branch (superseded)\n", True),
        ("Some", "# Pushing\n\n> **SUPERSEDED** by [[role]]\n\nSome", True),
        ("Some", "Intro.\n\n**Status:** superseded\n\nSome", True),
        ("Some", "Superseded by the new rule.\n\nSome", True),
        ("Some", "This superseded the old rule. Some", False),
        ("branch\n", "branch; see ADR-3 (superseded)\n", False),
        ("Some", "NOT SUPERSEDED. Some", False),
        ("text.", "text.\n\n**SUPERSEDED:** this one detail.", False),
    ],
)
def test_a_superseded_entry_is_left_out(catalog, old, new, is_superseded):
    text = entry_text("no-force-push", "Never force push a shared branch", "feedback")
    feed(catalog, {PUSH: text.replace(old, new)})
    assert paths(recall(catalog, PUSHING)) == ([] if is_superseded else [PUSH])


def passage_of(catalog, body):
    feed(catalog, {"walrus.md": entry_text("walrus", "Rotating the certificate", body=body)})
    [hit] = recall(catalog, "when do we rotate the walrus certificate?")
    assert len(hit.snippet) <= PASSAGE_LENGTH
    return hit.snippet


def test_the_passage_is_the_part_that_fits(catalog):
    body = f"{FILLER}\nRotate the walrus certificate in March.\n{FILLER}"
    assert passage_of(catalog, body).startswith("Rotate the walrus certificate in March.")


def test_the_passage_keeps_the_opening_and_how_to_apply_it(catalog):
    body = f"Ask first. Rotate the walrus certificate.\n{FILLER}\n**How to apply:** in March."
    passage = passage_of(catalog, body)
    assert passage.startswith("Ask first.")
    assert passage.endswith("\n**How to apply:** in March.")


def given_for(catalog, prompt, **options):
    return [(hit.path, hit.given) for hit in recall(catalog, prompt, **options)]


@pytest.mark.parametrize("others", [0, 4, 300])
@pytest.mark.parametrize(
    ("description", "sure", "in_passing"),
    [
        (
            "Rotate the walrus certificate in March",
            "when do we rotate the walrus certificate?",
            "draw a walrus holding a certificate, with tusks, whiskers and an iceberg",
        ),
        (
            "数据库迁移之前必须先备份",
            "帮我做一下数据库迁移的备份",
            "数据库迁移那篇博客的封面图片颜色太暗，换成蓝色",
        ),
    ],
)
def test_a_passage_needs_most_of_the_prompt(empty, others, description, sure, in_passing):
    feed(empty, dict(generate_files(others)) | {"rule.md": entry_text("rule", description)})
    assert given_for(empty, sure) == [("rule.md", "passage")]
    assert given_for(empty, in_passing) in ([], [("rule.md", "pointer")])


def test_rivals_get_three_pointers_and_no_passage(empty):
    feed(empty, dict(generate_files(40)) | {f"deploy{n}.md": DEPLOY for n in range(5)})
    prompt = "make ship listens on port 8443"
    hits = recall(empty, prompt)
    assert [hit.given for hit in hits] == ["pointer"] * 3
    assert recall(empty, prompt, skip={hit.mark for hit in hits}) == []


def test_one_word_is_never_enough_for_a_passage(empty):
    feed(empty, {"walrus.md": entry_text("walrus", "Walrus", body="The walrus. " * 9)})
    assert given_for(empty, "walrus") == [("walrus.md", "pointer")]


@pytest.mark.parametrize(
    "prompt",
    [
        "Go on",
        "commit this",
        "ok, commit these changes and push",
        "继续",
        "好的，提交一下",
        "2026-03-01 10:00:01 ERROR staging deploy failed on port 8443",
        "[10:00:01] deploy to staging\n[10:00:02] make ship\n[10:00:03] port 8443",
        'Traceback (most recent call last):\n  File "deploy.py", line 3, in staging\n'
        "    ship(port)\nOSError: staging port 8443",
        "INFO deploy to staging\nERROR port 8443 busy",
        "On branch staging\nYour branch is up to date with 'origin/staging'.\n\n"
        'Changes not staged for commit:\n  (use "git add" to update what will be committed)\n'
        '\tmodified:   deploy.sh\n\nno changes added to commit (use "git add")',
        "On branch staging-deploy\nYour branch is ahead of 'origin/main' by 1 commit.\n"
        "nothing to commit, working tree clean",
        " M deploy.sh\n?? staging/\nA  ship.py",
        "4b8a224 Deploy to the staging box\n10af18f Ship it\n287ad11 Use the port for staging",
        '{"level":"error","message":"deploy to staging failed"}',
        "what is this?\n```\ndeploy to staging\n```",
    ],
)
def test_routine_prompts_and_pasted_output_get_nothing(empty, prompt):
    routine = entry_text("commit", "Go on, commit and push these changes. 继续提交")
    feed(empty, {"deploy.md": DEPLOY, "commit.md": routine})
    assert recall(empty, prompt) == []


@pytest.mark.parametrize(
    "prompt",
    [
        "Today:\n1. deploy v2 to staging\n2. check port 8443\n  - also make ship\n3. lunch",
        "Deploy v2 staging tonight\nCheck port 8443 first\nALWAYS make ship before 10:30",
        "DEBUG should be off when the deploy goes to staging",
        "at 10:30:00 can we deploy to staging?",
        'fix this\nTraceback:\n  File "a.py", line 3\n    go(x)\nOSError: staging port 8443',
    ],
)
def test_what_was_typed_is_heard_with_the_error_it_is_about(empty, prompt):
    feed(empty, {"deploy.md": DEPLOY})
    assert paths(recall(empty, prompt)) == ["deploy.md"]


@pytest.mark.parametrize(
    ("filler", "subject"),
    [
        ("Bunu benim için şimdi daha sonra gibi yapar mısın", "veritabanı yedeği"),
        ("Kannst du das bitte noch einmal mit mir machen", "Datenbank Sicherung"),
        ("Puedes hacer esto ahora pero con todo lo nuestro", "respaldo semanal"),
        ("Peux-tu faire cela maintenant mais aussi tout ça", "sauvegarde hebdomadaire"),
        ("Você pode fazer isso agora mas também tudo", "cópia semanal"),
        ("Puoi fare questo adesso ma anche tutto quello", "salvataggio settimanale"),
        ("Kun je dat nu ook nog even met mij doen", "wekelijkse reservekopie"),
        ("Czy możesz to teraz zrobić jeszcze tylko tutaj", "kopia zapasowa"),
        ("Tolong lakukan yang ini dengan saya sekarang juga", "cadangan mingguan"),
        ("Bạn hãy làm việc này cho tôi bây giờ được không", "khôi phục dữ liệu"),
    ],
)
def test_other_languages_do_not_match_on_their_fillers(catalog, filler, subject):
    feed(catalog, {"rule.md": entry_text("rule", f"{filler} {subject}")})
    assert recall(catalog, filler) == recall(catalog, fold(filler).replace("đ", "d")) == []
    assert given_for(catalog, f"{filler} {subject}") == [("rule.md", "passage")]


def test_english_keeps_words_that_are_fillers_elsewhere(empty):
    feed(empty, {"van.md": entry_text("van", "The van door sticks")})
    assert paths(recall(empty, "why is the van door open?")) == ["van.md"]
    assert paths(recall(empty, "van door sticks")) == ["van.md"]


@given(st.text(st.characters() | st.sampled_from('"*^:( ')))
def test_any_text_is_only_text(catalog, text):
    assert PUSH in paths(recall(catalog, f"{PUSHING} {text}"))
