"""No record and no byte is fatal to a transcript, or hides the sound lines around it."""

import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtend.inbox.rules import catch_by_rules
from memtend.sessions.titles import class_of, title_of
from tests.safety.random_texts import fuzz, texts_of
from tests.sessions.transcripts import (
    agent,
    claude_transcript,
    json_lines,
    person,
    read_conversation,
    tool,
)

CLAUDE = claude_transcript("s1", "/shop", [person("Café?"), tool("Edit", file="a"), agent("Yes")])
CODEX = [
    {"type": "session_meta", "payload": {"id": "s1", "cwd": "/shop", "source": "cli"}},
    {"type": "event_msg", "payload": {"type": "user_message", "message": "Hi"}},
    *(
        {"type": "response_item", "timestamp": "2026-01-01T10:00:00Z", "payload": payload}
        for payload in (
            {"type": "message", "role": "assistant", "content": [{"text": "Yes"}]},
            {"type": "function_call", "name": "shell", "call_id": "1", "arguments": '{"cmd": "a"}'},
            {"type": "custom_tool_call", "name": "apply_patch", "input": "*** Add File: a"},
            {"type": "function_call_output", "call_id": "1", "output": "Exit code: 1"},
        )
    ),
]
CALL = {"id": "c", "name": "replace", "args": {"file_path": "/a"}, "status": "error", "result": []}
GEMINI = [
    {"id": "1", "timestamp": "2026-01-01T10:00:00Z", "type": "user", "content": [{"text": "Hi"}]},
    {"id": "2", "timestamp": "", "type": "gemini", "content": "Yes", "toolCalls": [CALL]},
    {"$set": {"summary": "Greeting", "sessionId": "s1"}},
]
SOUND = {
    "claude": [json.loads(line) | {"uuid": ""} for line in CLAUDE.splitlines()],
    "codex": CODEX,
    "gemini": GEMINI,
}

KEYS = """type message content text payload role name input arguments output attachment prompt id
    uuid timestamp toolCalls args status messages $set $rewindTo is_error isSidechain source
    command metadata exit_code"""
WORDS = """user assistant attachment queued_command tool_use tool_result Edit response_item message
    event_msg user_message function_call function_call_output gemini error 0001-01-01 \ud83d
    9999-12-31T23:59:59-23:59 {"cmd":[1]} {"metadata":{"exit_code":[]}}"""
keys = st.sampled_from(KEYS.split())
values = st.recursive(
    st.sampled_from([None, True, 0, -1, 1e308, 10**30, "", "\0", *WORDS.split()]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=4,
)


def read(data):
    return read_conversation(io.BytesIO(data), "s1.jsonl")


def damaged(draw, value):
    """`value` with one place, at any depth, replaced or added."""
    if isinstance(value, dict) and value:
        key = draw(st.sampled_from(list(value)) | keys)
        return value | {key: damaged(draw, value.get(key)) if draw(st.booleans()) else draw(values)}
    if isinstance(value, list) and value:
        return [damaged(draw, value[0]), *value[1:]]
    return draw(values)


def check_usable(conversation):
    assert "".join(turn.text + turn.error + turn.uuid for turn in conversation.turns).encode()
    assert title_of(conversation)
    assert class_of(conversation)
    assert all(caught.text for caught in catch_by_rules(conversation))


@pytest.mark.parametrize("client", SOUND)
@fuzz
@given(data=st.data())
def test_no_shape_of_record_is_fatal(client, data):
    sound = SOUND[client]
    record = damaged(data.draw, data.draw(st.sampled_from(sound)))

    conversation = read(json_lines([*sound, record, *sound]))

    assert conversation.client == client
    check_usable(conversation)


@fuzz
@given(st.sampled_from(list(SOUND)), st.integers(0, 400), st.binary(max_size=9))
def test_a_torn_line_hides_no_other(client, cut, junk):
    whole = json_lines(SOUND[client])
    data = whole + whole.partition(b"\n")[0][:-1][:cut] + b"\0" + junk
    assert read(data).turns == read(whole).turns


MARKUP = [
    *("<system-reminder>", "</system-reminder>", "<command-name>", "<command-args>", "<a>", "</a>"),
    *("The user sent a new message:\n", "```", "`", '"', "> ", "- ", ". ", "?", "!", ", ", "\0"),
    *("No, ", "never ", "always use ", "remember that ", "I prefer ", "we decided to ", "pnpm"),
]


@fuzz
@given(texts_of(MARKUP), texts_of(MARKUP))
def test_any_words_can_be_caught_from(said, answered):
    turns = [person("Hi"), agent(answered), tool("Bash", command=said, error=said), person(said)]
    check_usable(read(claude_transcript("s1", "/shop", turns)))
