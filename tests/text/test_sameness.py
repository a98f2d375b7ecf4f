import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtend.text.claims import terms_of
from memtend.text.sameness import (
    Match,
    compare,
    covers,
    is_covered,
    is_repeat,
    matching_sentences,
    overlap,
    restates,
    similar_pairs,
)
from memtend.text.sentences import sentences_of
from tests.sweep.checks.pair_cases import CONFLICTS, LOOK_ALIKES

SAME = """
Run the linter before every commit | Before every commit, run the linter.
Never force push to a shared branch | Don’t force push shared branches
Use pnpm, not npm | Use `pnpm` instead of npm
Prefer rebase over merge | Don't use merge, use rebase
Keep answers short and lead with the result | Lead with the result, keep the answer short
don't force push | stop force pushing, it breaks my checkout
We decided to use Kafka for events | From now on, use kafka for events because it scales
Don't forget to update the changelog | Always update the changelog
Обновляем сертификаты сервера | обновляем сертификат серверов
"""
OPPOSITE = """
Never restart the workers on production by hand. | Always restart the workers on production by hand.
Never rebase onto main | Always rebase onto main
use uv, not pip | use pip not uv
Never skip the smoke tests | Skip the smoke tests
Wir deployen freitags | Wir deployen freitags nicht
Запускаем миграции вручную | Не запускаем миграции вручную
提交之前运行测试 | 提交之前不运行测试
"""
DIFFERENT = """
The idle timeout of the mail relay pool is 20 seconds. | The idle timeout of the mail relay pool is 45 seconds.
Use yarn to install packages. | Use npm to install packages.
We agreed to use redis for the page cache because it is cheap | We agreed to use memcached for the page cache because it is cheap
Use nats for the event bus. | Use kafka for the event bus.
The default region is eu-west-1 | The default region is us-east-2
"""  # noqa: E501
NOT_SAME = """
Copy staging to production | Copy production to staging
Lint before testing | Test before linting
Lint before testing | Lint after testing
Billing calls search | Search calls billing
Wait 30 seconds and retry 5 times | Wait 5 seconds and retry 30 times
Do not deploy if tests fail | Deploy if tests do not fail
Delete with `git branch -d` | Delete with `git branch -D`
Commit with --verify | Commit with --no-verify
Write it in C++ | Write it in C#
Serve over http | Serve over https
Keep coverage > 80 | Keep coverage < 80
Set the offset to -5 | Set the offset to 5
Wait 30 s | Wait 30 m
Ask Ana or Bo | Ask Ana and Bo
The job queue runs on redis | we picked nats as the queue for jobs
nats is our event bus | Use kafka for the event bus
Only admins deploy | Admins deploy
Scale the pool up | Scale the pool down
Reviews are allowed | Reviews are required
The build was green | The build was not green
Use redis because it is fast | Use redis because it is not fast
Use redis because Ana knows it | Use redis because Bo knows it
Migrations ✅ | Migrations ❌
Do it | Don't do it
Tests live in the api folder | Tests live in the web folder
Käytä välimuistia | Älä käytä välimuistia
"""
UNRELATED = """
never log the password | never log the request
The project targets Python 3 | The project targets Python 3.12
Never deploy the billing worker image nightly | Deploy the search worker image nightly
Warnings: the log is long | No warnings
The export is not signed | The export (CSV only) is not signed by the gateway
Did you push to main? | Never push to main
"""


def pairs(table):
    return [tuple(line.split(" | ")) for line in table.strip().splitlines()]


def is_loosely_same(one, other):
    return any(
        test(*pair) for test in (restates, is_repeat) for pair in ((one, other), (other, one))
    )


def both_ways(one, other):
    return {compare(one, other), compare(other, one)}


@pytest.mark.parametrize(
    ("one", "other", "relation"),
    [
        *((*pair, "same") for pair in pairs(SAME)),
        *((*pair, "opposite") for pair in pairs(OPPOSITE)),
        *((*pair, "different value") for pair in pairs(DIFFERENT)),
        *((*pair, "unrelated") for pair in pairs(UNRELATED) + LOOK_ALIKES),
    ],
)
def test_two_statements_have_one_relation(one, other, relation):
    assert both_ways(one, other) == {relation}


@pytest.mark.parametrize(("one", "other"), pairs(NOT_SAME))
def test_a_small_difference_is_a_difference(one, other):
    assert "same" not in both_ways(one, other)
    assert not covers(one, other)


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("no emojis in commit messages", "drop the emoji from the commit message", True),
        ("run the linter before you push", "never push without linting", True),
        ("don't force push", "stop force pushing, it breaks my checkout", True),
        ("use uv, not pip", "use pip, not uv", False),
        ("add docstrings to the helpers", "don't add docstrings to the helpers", False),
        ("you forgot the changelog", "don't touch the changelog", False),
        ("never log the password", "never log the request", False),
        ("set the timeout to 30 seconds", "set the timeout to 60 seconds", False),
    ],
)
def test_paraphrases_meet_but_other_subjects_and_opposites_do_not(one, other, same):
    assert restates(one, other) == same
    assert restates(other, one) == same


@pytest.mark.parametrize(
    ("one", "other"), CONFLICTS + pairs(OPPOSITE) + pairs(DIFFERENT) + pairs(NOT_SAME)
)
def test_accepting_other_words_hides_no_difference(one, other):
    assert not is_loosely_same(one, other)


@pytest.mark.parametrize(("one", "other"), CONFLICTS + pairs(OPPOSITE) + pairs(DIFFERENT))
def test_a_clash_is_found_among_other_sentences(one, other):
    ours, theirs = ["Be brief.", one, "Sign every tag."], ["Sign every tag.", other]
    found = [it for it in matching_sentences(ours, theirs) if it.relation != "same"]
    assert found == [Match(compare(one, other), one, other)]


@given(
    st.lists(st.sampled_from(["deploy", "the", "cache", "in", "before", "use", ",", "worker"])),
    st.integers(0, 20),
    st.sampled_from([("", "not"), ("", "never"), ("redis", "valkey"), ("3", "30"), ("", "7")]),
)
def test_no_number_of_shared_words_hides_a_negation_a_name_or_a_number(words, at, change):
    one, other = (" ".join(["Build", *words[:at], word, *words[at:]]) for word in change)
    assert "same" not in both_ways(one, other)
    assert not is_loosely_same(one, other)


@given(st.text(), st.text("ab not`-,;(?é語\n"))
def test_any_text_can_be_compared(one, other):
    assert len(both_ways(one, other)) == 1
    assert not restates(one, "")
    assert compare(one, one) == "same" or not one.strip()


RULES = "# Testing\n- Write the test first, because it proves the bug.\n- Never mock\n  the clock."


@pytest.mark.parametrize(
    ("other", "covered"),
    [
        ("Don't mock the clock. **Always** write the tests first.", True),
        ("## Tests\nDo not mock the clock", True),
        ("## On Windows\nDo not mock the clock", False),
        ("Write the test first. Aim at full coverage.", False),
        ("Never mock the clock, because timers drift.", False),
        ("Mock the clock.", False),
        ("", False),
    ],
)
def test_a_text_is_covered_only_if_it_adds_nothing(other, covered):
    assert covers(RULES, other) == covered


COVER = """# Rules
1. Tag the release before
   you deploy. Never push to main.
- Prefer rebase over merge
- Use pnpm for the docs site
- Keep coverage > 80
"""


@pytest.mark.parametrize(
    ("description", "body", "covered"),
    [
        ("Tag releases", "Tag each release before you deploy.\r\n\r\n- never push to `main`", True),
        ("Never push to main", "", True),
        ("", "Never push to main. Sign tags.", False),
        ("", "Push to main.", False),
        ("", "Prefer merge over rebase", False),
        ("", "Use pnpm", False),
        ("", "Keep coverage < 80", False),
        ("Hotfixes are exempt", "Never push to main.", False),
    ],
)
def test_every_sentence_has_to_be_there(description, body, covered):
    assert is_covered(description, body, by=COVER) == covered


def test_one_clash_is_found_between_long_texts():
    ours = " ".join(f"Always restart worker{number} first." for number in range(2_000))
    found = matching_sentences(sentences_of(ours), ["Never restart worker77 first."])
    assert [clash.ours for clash in found] == ["Always restart worker77 first."]


def test_a_further_name_is_no_repeat():
    assert compare("Use tabs", "Use tabs in Makefiles") == "unrelated"
    assert not is_repeat("Indent recipes with tabs in Makefiles", "Indent recipes with tabs")


def test_a_note_is_no_denial():
    assert terms_of("Notes") == terms_of("a note") != terms_of("not")


def test_forms_of_a_word_are_one_term():
    assert overlap(terms_of("Deploying the Cafés"), terms_of("always deploy a cafe")) == 1


def test_planted_twins_are_found_among_thousands():
    chance = random.Random(1)
    texts = [[f"w{number}" for number in chance.sample(range(20_000), 10)] for _ in range(3_000)]
    texts += [[*text[:8], "other"] for text in texts[:50]]
    twins = [(first, 3_000 + first) for first in range(50)]
    assert similar_pairs(texts, 0.8) == similar_pairs(texts, 0.8, split=3_000) == twins


def test_a_crowd_is_linked_without_all_its_pairs():
    found = similar_pairs([("same", "words")] * 5_000, 1)
    assert {(place, place + 1) for place in range(4_999)} <= set(found)
    assert len(found) < 50_000
