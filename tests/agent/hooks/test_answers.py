import json

import pytest

from memtend.agent.hooks.events import Answer, Stop
from tests.agent.events import read_event


def call(client, tool="Bash"):
    name = "BeforeTool" if client == "gemini" else "PreToolUse"
    return read_event(json.dumps({"hook_event_name": name, "tool_name": tool}).encode(), client)


@pytest.mark.parametrize("how", ["ask", "deny"])
def test_claude_is_told_to_ask_or_refuse(how):
    assert Answer(stop=Stop(how, "Use uv.")).for_client(call("claude")) == {
        "hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": how,
            "permissionDecisionReason": "Use uv.",
        }
    }


def test_a_client_that_cannot_ask_refuses_and_says_why():
    answer = Answer(stop=Stop("ask", "Use uv."))
    codex = answer.for_client(call("codex"))["hookSpecificOutput"]
    gemini = answer.for_client(call("gemini"))
    assert codex["permissionDecision"] == gemini["decision"] == "deny"
    assert codex["permissionDecisionReason"] == gemini["reason"]
    assert gemini["reason"].startswith("Use uv.\nThis client cannot ask")


def test_context_decides_nothing_and_silence_prints_nothing():
    assert Answer("Mind the gap.").for_client(call("claude")) == {
        "hookSpecificOutput": {"hookEventName": "PreToolUse", "additionalContext": "Mind the gap."}
    }
    assert Answer().for_client(call("claude")) == {}


@pytest.mark.parametrize(
    ("tool", "ours"),
    [
        ("mcp__memtend__remember", "remember"),
        ("mcp__plugin_memtend_memtend__remember", "remember"),
        ("mcp_memtend_read_entry", "read_entry"),
        ("mcp__other__remember", ""),
        ("Bash", ""),
    ],
)
def test_memtends_own_tools_are_known_under_each_clients_name(tool, ours):
    assert call("claude", tool).own_tool == ours
