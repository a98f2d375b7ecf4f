import json
from hashlib import sha256

import pytest

from memtend.sessions.titles import title_of
from tests.sessions.transcripts import json_lines, read_conversation
from tests.support import write_files

HEADER = {"sessionId": "g1", "projectHash": sha256(b"/shop").hexdigest()}


def message(id, type, content, **keys):
    return {"id": id, "type": type, "content": content} | keys


@pytest.mark.parametrize("indent", [None, 2])
def test_a_chat_in_one_object(indent):
    calls = [
        {"id": "a", "name": "write_file", "args": {"file_path": "/shop/src/cart.py"}},
        {"id": "b", "name": "replace", "args": {"file_path": "/shop/x.py"}, "status": "error"},
    ]
    messages = [
        message("1", "user", "Add a cart\n--- Content from referenced files ---\nNever do it"),
        message("2", "gemini", "Done", toolCalls=calls),
    ]
    lines = json.dumps(HEADER | {"messages": messages}, indent=indent).encode().splitlines(True)

    conversation = read_conversation(lines, "session.json")

    assert conversation[:3] == ("g1", "gemini", "/shop")
    assert [turn.text for turn in conversation.turns[:2]] == ["Add a cart", "Done"]
    assert conversation.files == ["/shop/src/cart.py"]


def test_later_lines_amend_earlier_ones(tmp_path):
    write_files(tmp_path, {".project_root": "/elsewhere\n"})
    records = [
        HEADER,
        message("1", "user", [{"text": "Add a cart"}]),
        message("2", "gemini", "Wor"),
        message("2", "gemini", "Working"),
        message("3", "user", "Taken back"),
        message("4", "gemini", "Also gone"),
        {"$rewindTo": "3"},
        {"$rewindTo": "unknown"},
        {"$set": {"summary": "Cart"}},
    ]

    conversation = read_conversation(
        json_lines(records).splitlines(), str(tmp_path / "chats/session.jsonl")
    )

    assert [turn.text for turn in conversation.turns] == ["Add a cart", "Working"]
    assert (conversation.title, conversation.cwd) == ("Cart", "/elsewhere")


def test_a_subagent_is_named_for_its_task_and_not_for_its_context():
    sent = "<loaded_context>\nThese are the project's rules.\n</loaded_context>\nFind the cart"
    records = [HEADER | {"kind": "subagent"}, message("1", "user", sent)]

    conversation = read_conversation(json_lines(records).splitlines(True), "session.jsonl")

    assert {turn.role for turn in conversation.turns} == {"machine"}
    assert title_of(conversation) == "Find the cart"
