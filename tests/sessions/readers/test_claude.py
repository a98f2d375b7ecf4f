import pytest

from tests.sessions.transcripts import (
    START,
    agent,
    claude_transcript,
    person,
    read_conversation,
    record,
    timestamp,
    tool,
    write_transcript,
)

REJECTED = "The user doesn't want to proceed with this tool use. The tool use was rejected. "


def read(*turns):
    return read_conversation(claude_transcript("s1", "/shop", turns).splitlines(), "s1.jsonl")


def typed(*turns):
    return [turn.text for turn in read(agent("Hello"), *turns).turns if turn.role == "person"]


def test_turns_keep_their_author_record_and_time():
    conversation = read(
        person("Add a cart"),
        tool("Edit", file="/shop/cart.py"),
        tool("Write", file="/shop/locked.py", error="<tool_use_error>Denied</tool_use_error>"),
        tool("Read", file="/shop/old.py"),
        agent("Done"),
    )

    assert conversation[:3] == ("s1", "claude", "/shop")
    assert [(turn.role, turn.text, turn.error) for turn in conversation.turns] == [
        ("person", "Add a cart", ""),
        ("tool", "/shop/cart.py", ""),
        ("tool", "/shop/locked.py", "Denied"),
        ("tool", "/shop/old.py", ""),
        ("agent", "Done", ""),
    ]
    assert (conversation.turns[-1].uuid, conversation.turns[-1].time) == ("s1-7", START + 70)
    assert conversation.files == ["/shop/cart.py"]


@pytest.mark.parametrize(
    "turn",
    [
        person("Use uv here", promptSource="sdk", turnOrigin="sdk"),
        person([{"type": "image"}, {"type": "text", "text": "Use uv here"}]),
        person("<system-reminder>a</system-reminder>Use uv here<ide_selection>b</ide_selection>"),
        person(
            "<system-reminder>\nThe user sent the following message:\nUse uv here\n\n"
            "Please address this message and continue.\n</system-reminder>"
        ),
        person("<command-name>/do</command-name>\n<command-args>Use uv here</command-args>"),
        record("attachment", attachment={"type": "queued_command", "prompt": "Use uv here"}),
        tool("Bash", error=REJECTED + "To tell you how to proceed, the user said:\nUse uv here"),
        person(
            [],
            toolUseResult={
                "questions": [{"question": q, "options": [{"label": "pip"}]} for q in "AB"],
                "answers": {"A": "pip", "B": "Use uv here"},
            },
        ),
    ],
)
def test_typed_words_are_found_wherever_the_client_puts_them(turn):
    assert typed(turn) == ["Use uv here"]


@pytest.mark.parametrize(
    "turn",
    [
        person("Always do it", isMeta=True),
        person("Always do it", isCompactSummary=True),
        person("Always do it", isSidechain=True),
        person("Always do it", origin={"kind": "task-notification"}),
        person("[Request interrupted by user]"),
        person("Stop hook feedback:\nAlways run the tests"),
        person("Implement the following plan:\n\nAlways do it"),
        person("<command-name>/model</command-name><command-args>opus</command-args>"),
        person("<local-command-stdout>Always do it</local-command-stdout>"),
        person("<system_instruction>Always do it, and this was cut sh"),
        person("<not-seen-before>Always do it</not-seen-before>"),
        record("api-request-blob", message={"role": "user", "content": "Always do it"}),
        record(
            "attachment",
            attachment={"type": "queued_command", "commandMode": "bash", "prompt": "ls -l"},
        ),
        tool("Bash", error=REJECTED + "STOP what you are doing."),
        tool("Read", output=REJECTED + "the user said: Always do it"),
    ],
)
def test_machine_text_is_not_the_persons(turn):
    assert typed(turn) == []


@pytest.mark.parametrize("text", ["<div>a</div> is misaligned", "Why is <system-reminder> here?"])
def test_a_person_may_type_tags(text):
    assert typed(person(text)) == [text]


def test_copies_and_retries_count_once_but_a_real_repeat_stays():
    assert typed(
        person("Go", uuid="a"),
        agent("API Error: overloaded", isApiErrorMessage=True),
        person("Go"),
        agent("Gone"),
        person("Go", uuid="a"),
        agent("Again?"),
        person("Go"),
    ) == ["Go", "Go"]


def test_time_may_go_backwards_or_be_missing():
    early = START - 60
    conversation = read(
        person("a"), agent("b", timestamp=timestamp(early)), person("c", timestamp="soon")
    )

    assert (conversation.started, conversation.ended) == (early, START)
    assert [turn.time for turn in conversation.turns] == [START, early, early]


def test_the_title_is_never_another_sessions_summary():
    foreign = record("summary", summary="Other work", leafUuid="elsewhere")
    own = record("summary", summary="Cart", leafUuid="s1-0")

    assert read(person("a"), foreign).title == ""
    assert read(person("a"), own, foreign).title == "Cart"
    assert read(person("a"), record("custom-title", customTitle="Mine"), own).title == "Mine"


def test_a_fork_has_its_own_id_and_a_missing_id_comes_from_the_name():
    assert read(person("a", sessionId="original"), agent("b")).session == "s1"
    assert read(person("a", sessionId=None)).session == "s1"


def test_a_subagent_is_its_own_session_with_no_person_in_it(tmp_path):
    path = write_transcript(tmp_path, "s1", "/shop", [person("Look"), agent("Ok")], subagent="a7")
    path.with_suffix(".meta.json").write_text('{"agentType": "reviewer"}')

    conversation = read_conversation(path.read_bytes().splitlines(), str(path))

    assert (conversation.session, conversation.parent) == ("agent-a7-s1", "s1")
    assert conversation.agent == "reviewer"
    assert [turn.role for turn in conversation.turns] == ["machine", "agent"]
