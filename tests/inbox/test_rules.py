import pytest

from memtend.inbox.cues import CUES
from memtend.inbox.proposals import KINDS, Catch
from memtend.inbox.ranking import WEIGHTS
from memtend.inbox.rules import catch_by_rules
from tests.benchmarks.catching import fit_weights
from tests.sessions.transcripts import (
    START,
    agent,
    claude_transcript,
    person,
    read_conversation,
    tool,
)


def caught(*turns):
    lines = claude_transcript("s1", "/shop", turns).splitlines()
    return catch_by_rules(read_conversation(lines, "s1.jsonl"))


def texts(*turns):
    return [catch.text for catch in caught(*turns)]


def test_the_cues_cover_every_kind():
    assert {cue.kind for cue in CUES} == set(KINDS)


def test_a_reason_stays_whole_after_a_letter_that_grows_in_lower_case():
    [catch] = caught(person("We decided on İzmir because the team is there."))
    assert catch.why == "the team is there."


def test_a_catch_says_where_it_came_from_and_why():
    prompt = "Thanks. ok, we decided on Postgres because we need row locks. Now add the table."

    assert caught(agent("Done"), person(prompt)) == [
        Catch(
            "decision",
            "We decided on Postgres because we need row locks.",
            0.85,
            START + 10,
            "s1",
            "s1-1",
            prompt,
            why="we need row locks.",
        )
    ]


@pytest.mark.parametrize(
    ("kind", "prompt"),
    [
        ("pattern", "From now on, write commit messages in the imperative."),
        ("pattern", "Remember: use uv, not pip."),
        ("pattern", "please never push to main"),
        ("pattern", "I prefer small pull requests"),
        ("pattern", "we use pnpm in this repo, can you redo the install?"),
        ("correction", "Stop summarising what you did at the end of each reply."),
        ("correction", "dont mock the database in these tests, we got burned last quarter"),
        ("correction", "No, don't use mocks here. We got burned by them."),
        ("correction", "Don’t commit without asking me."),
        ("decision", "Let's use SQLite for the queue since we only have one writer."),
        ("decision", "We moved the images from S3 to R2."),
        ("commitment", "I'll send the migration plan to finance by Friday."),
        ("insight", "I just realised that every flaky test touches the clock."),
        ("learning", "Turns out the sandbox rejects amounts over 500."),
        ("workflow", "Always run make lint before committing."),
        ("workflow", "To deploy, tag the commit and push the tag."),
        ("cross-agent", "The billing agent needs to know that invoices are in cents."),
        ("gap", "The support workflow never hears about schema changes."),
        ("gap", "The billing workflow and the support workflow should share customer notes."),
    ],
)
def test_plain_statements_are_caught(kind, prompt):
    assert [catch.kind for catch in caught(agent("Done"), person(prompt))] == [kind]


@pytest.mark.parametrize(
    "prompt",
    [
        "Should we always run the linter?",
        "why do we never cache this",
        "Add a button and use a grid instead of a table.",
        "It always crashes and never recovers.",
        "I always get a timeout here.",
        "never mind, carry on",
        "Don't commit yet.",
        "No, run the tests.",
        "Remember to bump the version in this PR.",
        "Maybe the root cause is the cache.",
        "I don't remember where the config is.",
        "Stop the server.",
        "I'll check the logs.",
        'Change the label to "Never share your password".',
        "Fix this:\n```\n# Always close the file\nnever = True\n```",
        "> Always rebase first\nwhat do they mean",
        "warning: always pin your dependencies",
        "The reviewer wrote:\n\nNever use globals.",
        "The docs say you should always pin versions.",
        "Look at this\n" + "Always retry.\n" * 500,
    ],
    ids=lambda prompt: prompt[:30],
)
def test_questions_orders_guesses_and_pastes_are_not(prompt):
    assert caught(agent("Done"), person(prompt)) == []


def test_only_the_person_is_listened_to():
    rule = "From now on, always use tabs."

    assert caught(person(rule, isMeta=True), agent(rule), tool("Bash", command=rule)) == []


def test_words_that_lean_on_the_agents_turn_get_it_as_context():
    rejection = "The user doesn't want to proceed. To tell you how, the user said: use pnpm"
    options = agent("Either:\n1. **Redis** streams\n2. A table in Postgres")

    assert texts(tool("Bash", command="npm install", error=rejection)) == [
        "Use pnpm. (In reply to: Bash npm install)"
    ]
    assert texts(options, person("go with option 2 because we run it already")) == [
        "Go with option 2 because we run it already. (Option 2: A table in Postgres)"
    ]


def test_what_is_taken_back_is_not_offered():
    rule = [person("Never push to main."), agent("Noted")]
    guess = [person("Turns out the export endpoint drops rows."), agent("Looking")]
    later = [person("Any luck"), agent("No")]

    assert texts(*rule, *guess, person("Scratch that.")) == ["Never push to main."]
    assert texts(*guess, *later, *rule, person("I was wrong, the export endpoint works.")) == [
        "Never push to main."
    ]
    assert texts(person("Always use tabs. Actually no, leave it.")) == []


def test_a_finding_gives_way_to_a_later_one_about_the_same_thing():
    guess = person("The root cause is the export endpoint.")
    finding = "Turns out the export endpoint works and the script was wrong."

    assert texts(guess, agent("Looking"), person(finding)) == [finding]


@pytest.mark.parametrize(
    ("one_off", "lasting"),
    [
        ("dont edit the snapshot", "dont edit the snapshot anywhere in this repo"),
        ("don't add the index, we have one", "don't add indexes, we write more than we read"),
        ("use ripgrep", "ugh, use ripgrep"),
        ("the lockfile must change", "the lockfile must not be edited, ever"),
        ("lets keep the queue", "lets keep the queue, we need retries"),
        ("lets go with the first", "lets go with postgres"),
        ("i like option b", "i like short functions"),
        ("turns out i had the wrong tab open", "turns out the proxy strips that header"),
        ("it opens and never closes", "fix it, and never swallow errors"),
        ("we need to fix this before merging", "you must run the linter before merging"),
        ("why do you need that?", "why do you keep adding comments?"),
        ("can you sort the imports?", "can you always sort the imports?"),
    ],
)
def test_a_small_change_of_wording_makes_a_remark_last(one_off, lasting):
    assert caught(agent("Done"), person(one_off)) == []
    assert len(caught(agent("Done"), person(lasting))) == 1


def test_an_alternative_is_a_correction_only_after_a_refused_tool_call():
    call, refusal = tool("Bash", command="make all"), "[Request interrupted by user for tool use]"
    alternative = person("not on the host, but inside the container")

    assert texts(call, person(refusal), alternative) == [
        "Not on the host, but inside the container. (In reply to: Bash make all)"
    ]
    assert texts(call, alternative) == []
    assert texts(call, person(refusal), person("ok carry on with the rest of it")) == []


def test_a_casual_remark_is_ranked_by_what_surrounds_it_and_below_a_plain_one():
    remark = person("our fixtures go in git, so they all need to stay small")
    stopped = [tool("Bash", command="make fixtures"), person("[Request interrupted by user]")]
    [casual] = caught(*stopped, remark, agent("You're right."))

    assert caught(agent("Done"), remark) == []
    assert casual.text == "Our fixtures go in git, so they all need to stay small."
    assert casual.confidence <= min(cue.confidence for cue in CUES)


def test_an_interruption_and_an_apology_do_not_make_a_one_off_last():
    stopped = [tool("Edit", file_path="cart.py"), person("[Request interrupted by user]")]
    remark = person("no, that isn't the file, it should be the checkout one")

    assert caught(*stopped, remark, agent("Sorry, you're right.")) == []


def test_the_weights_are_those_that_the_written_remarks_give():
    assert fit_weights() == pytest.approx(WEIGHTS, abs=0.011)
