"""The MCP server's tools and prompts, as a client is told of them."""

import anyio

from memtend.agent.mcp.server import Server


def tool_surface():
    server = Server()
    for tool in anyio.run(server.list_tools):
        yield from _object(f"tool {tool.name}", tool.input_schema, tool.input_schema.get("$defs"))
    for prompt in anyio.run(server.list_prompts):
        yield f"prompt {prompt.name}"
        yield from (f"prompt {prompt.name} takes {each.name}" for each in prompt.arguments or ())


def _object(label, schema, definitions):
    yield f"{label}({', '.join(schema.get('required', ()))})"
    for name, argument in schema.get("properties", {}).items():
        yield from _value(f"{label} takes {name}", argument, definitions)


def _value(label, schema, definitions):
    if reference := schema.get("$ref"):
        schema = definitions[reference.rpartition("/")[2]]
    if "anyOf" in schema:
        for each in schema["anyOf"]:
            yield from _value(label, each, definitions)
    elif schema["type"] == "array":
        yield from _value(f"{label}[]", schema["items"], definitions)
    elif schema["type"] == "object":
        yield from _object(label, schema, definitions)
    else:
        yield from (f"{label}: {each}" for each in schema.get("enum", [schema["type"]]))
