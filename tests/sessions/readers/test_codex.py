import json

from tests.sessions.transcripts import json_lines, read_conversation


def item(type, **keys):
    return {"type": "response_item", "payload": {"type": type} | keys}


def message(role, text):
    return item("message", role=role, content=[{"text": text}])


def event(type, text):
    return {"type": "event_msg", "payload": {"type": type, "message": text}}


def read(*records, **about):
    header = {"type": "session_meta", "payload": {"id": "c1", "cwd": "/shop"} | about}
    return read_conversation(json_lines([header, *records]).splitlines(), "rollout.jsonl")


def said(conversation):
    return [(turn.role, turn.text) for turn in conversation.turns]


def test_what_is_recorded_twice_is_read_once():
    conversation = read(
        message("user", "Unmarked instructions"),
        message("user", "Add a cart"),
        event("user_message", "Add a cart"),
        event("agent_message", "Done"),
        message("assistant", "Done"),
    )

    assert conversation[:3] == ("c1", "codex", "/shop")
    assert said(conversation) == [("person", "Add a cart"), ("agent", "Done")]


def test_an_early_rollout_has_no_envelopes_or_events():
    context = "<environment_context>zsh</environment_context>"
    records = [
        {"id": "c0", "timestamp": "2025-06-01T10:00:00Z", "instructions": None},
        message("user", context)["payload"],
        message("user", "Add a cart")["payload"],
    ]

    conversation = read_conversation(json_lines(records).splitlines(), "rollout.jsonl")

    assert conversation.session == "c0"
    assert said(conversation) == [("machine", context), ("person", "Add a cart")]


def test_patches_name_files_and_commands_can_fail():
    conversation = read(
        item("custom_tool_call", name="apply_patch", input="*** Add File: cart.py\n+x"),
        item("function_call", call_id="a", arguments='{"command": ["zsh", "-lc", "make"]}'),
        item("function_call", call_id="b", arguments='{"cmd": "ls"}'),
        item("function_call_output", call_id="b", output="Exit code: 2\nOutput:\nNo such file"),
        item(
            "function_call_output",
            call_id="a",
            output=json.dumps({"output": "No rule", "metadata": {"exit_code": 1}}),
        ),
    )

    assert conversation.files == ["/shop/cart.py"]
    assert [(turn.text, turn.error) for turn in conversation.turns[1:]] == [
        ("make", "No rule"),
        ("ls", "No such file"),
    ]


def test_a_subagents_prompt_is_not_the_persons():
    spawn = {"thread_spawn": {"parent_thread_id": "c0", "agent_role": "explorer"}}

    conversation = read(event("user_message", "Look"), source={"subagent": spawn})

    assert (conversation.parent, conversation.agent) == ("c0", "explorer")
    assert said(conversation) == [("machine", "Look")]


def completed(type, **keys):
    return {
        "type": "event_msg",
        "payload": {"type": "item_completed", "item": {"type": type} | keys},
    }


def script(id, source, *events, output="Script completed\nOutput:\n"):
    return [
        item("custom_tool_call", call_id=id, name="exec", input=source),
        {"type": "token_usage_record", "payload": {"usage": {}}},
        *events,
        item("custom_tool_call_output", call_id=id, output=[{"text": output}]),
    ]


def test_what_a_script_did_is_read_from_its_events():
    shell = ["/bin/bash", "-lc"]
    conversation = read(
        message("user", "Unmarked instructions"),
        message("user", "Add a cart"),
        completed("UserMessage", content=[{"type": "text", "text": "Add a cart"}]),
        *script(
            "a",
            "await tools.apply_patch(`\n*** Add File: ${name}\n`)",
            completed("CommandExecution", id="1", command=[*shell, "ls"], exit_code=0),
            completed(
                "CommandExecution",
                id="2",
                command=[*shell, "make"],
                exit_code=2,
                aggregated_output="No rule\n",
            ),
            completed("FileChange", id="3", changes={"/shop/a.py": {"move_path": "/shop/b.py"}}),
            completed("FileChange", id="4", changes={"/etc/c": {}}, status="declined"),
            completed("McpToolCall", id="5", server="docs", tool="ask", arguments={"query": "tax"}),
        ),
        *script("b", "nonsense()", output="Script failed\nScript error:\nNot defined"),
        completed("AgentMessage", content=[{"type": "Text", "text": "Done"}]),
        message("assistant", "Done"),
    )

    assert [(turn.tool or turn.role, turn.text, turn.error) for turn in conversation.turns] == [
        ("person", "Add a cart", ""),
        ("exec_command", "ls", ""),
        ("exec_command", "make", "No rule"),
        ("apply_patch", "/shop/a.py, /shop/b.py", ""),
        ("apply_patch", "/etc/c", "failed"),
        ("mcp__docs__ask", "tax", ""),
        ("exec", "nonsense()", "Not defined"),
        ("agent", "Done", ""),
    ]
    assert (conversation.files, conversation.skipped) == (["/shop/a.py", "/shop/b.py"], {})


def test_a_direct_call_is_not_read_again_from_its_event():
    conversation = read(
        item("function_call", call_id="a", name="exec_command", arguments='{"cmd": "ls"}'),
        completed("CommandExecution", id="a", command=["sh", "-c", "ls"], exit_code=0),
        completed("FileChange", changes=[5], id=None),
    )

    assert [turn.text for turn in conversation.turns if turn.text] == ["ls"]
