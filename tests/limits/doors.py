"""The same request at each door that takes a token."""

import pytest

API, MEM0, MCP = "/api/v1", "/compat/mem0", "/mcp"


def headers_of(caller):
    return {
        "Authorization": f"Bearer {caller.token}",
        "Accept": "application/json, text/event-stream",
        "Content-Type": "application/json",
    }


def tool(name, **arguments):
    return MCP, {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}


def api(path, **body):
    return API + path, body


def mem0_add(messages="Ann likes tea", **fields):
    return f"{MEM0}/v3/memories/add/", {"messages": messages, "user_id": "ann", "infer": False, **fields}


def mem0_search(query="tea", **fields):
    return f"{MEM0}/v3/memories/search/", {"query": query, "filters": {"user_id": "ann"}, **fields}


def outcome_of(response):
    """MCP refuses a tool's arguments within a 200."""
    if response.is_success and response.json().get("result", {}).get("isError"):
        return "tool error"
    return "done" if response.is_success else response.status_code


async def never_read():
    pytest.fail("The body was read.")
    yield b""


WRITES = {
    "API": api("/memories", text="Ann likes tea"),
    "mem0": mem0_add(),
    "MCP": tool("remember", text="Ann likes tea"),
}
