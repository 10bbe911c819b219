"""The tools and the resource, as the SDK serves them over streamable HTTP."""

import json
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

from mcp import MCPError, types
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from memoryhub import __version__, limits
from memoryhub.access import Actor
from memoryhub.errors import NotFound, Refusal
from memoryhub.mcp import tools
from memoryhub.mcp.schemas import schema_of
from memoryhub.mcp.threads import in_thread

LISTED_TOOLS = {
    name: types.Tool(
        name=name,
        title=tool.title,
        description=tool.description,
        input_schema=schema_of(tool.takes),
        output_schema=schema_of(tool.gives),
        annotations=types.ToolAnnotations(
            read_only_hint=tool.read_only,
            destructive_hint=tool.destructive,
            idempotent_hint=tool.idempotent,
            open_world_hint=False,
        ),
    )
    for name, tool in tools.TOOLS.items()
}

IDENTITY = types.Resource(
    uri=tools.IDENTITY_URI,
    name="identity",
    title="Identity",
    description="Who you are: the lines that people have approved, to load on every turn.",
    mime_type="text/markdown",
)


@dataclass(frozen=True)
class Exchange:
    """One HTTP request, with a server of its own: nothing passes between callers, and no lifespan has to be run."""

    actor: Actor
    threads: Executor

    async def run(self, scope: Any, receive: Any, send: Any) -> None:
        server = Server(
            "memoryhub",
            version=__version__,
            instructions=tools.INSTRUCTIONS,
            get_tool_input_schema=lambda name: LISTED_TOOLS[name].input_schema if name in LISTED_TOOLS else None,
            on_list_tools=self.list_tools,
            on_call_tool=self.call_tool,
            on_list_resources=self.list_resources,
            on_list_resource_templates=self.list_resource_templates,
            on_read_resource=self.read_resource,
        )
        # With no security settings, since the door has checked the host and the origin by Django's list.
        manager = StreamableHTTPSessionManager(
            server, stateless=True, json_response=True, max_request_body_size=limits.BODY_BYTES
        )
        async with manager.run():
            await manager.handle_request(scope, receive, send)

    async def list_tools(self, *_request: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(LISTED_TOOLS.values()))

    async def call_tool(self, _context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        name, arguments = params.name, params.arguments or {}
        try:
            answer = await in_thread(self.threads, lambda: tools.call_tool(name, arguments, actor=self.actor).compact())
        except Refusal as refusal:
            return types.CallToolResult(content=[types.TextContent(text=str(refusal))], is_error=True)
        # Some clients show a model only the text, and others only the structure.
        text = json.dumps(answer, ensure_ascii=False, separators=(",", ":"))
        return types.CallToolResult(content=[types.TextContent(text=text)], structured_content=answer)

    async def list_resources(self, *_request: object) -> types.ListResourcesResult:
        return types.ListResourcesResult(resources=[IDENTITY])

    async def list_resource_templates(self, *_request: object) -> types.ListResourceTemplatesResult:
        """Clients ask every server that has resources, and show an error if it does not know the question."""
        return types.ListResourceTemplatesResult(resource_templates=[])

    async def read_resource(
        self, _context: object, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        try:
            text = await in_thread(self.threads, lambda: tools.read_resource(params.uri, actor=self.actor))
        except Refusal as refusal:
            code = types.INVALID_PARAMS if isinstance(refusal, NotFound) else types.INTERNAL_ERROR
            raise MCPError(code, str(refusal)) from None
        contents = types.TextResourceContents(uri=IDENTITY.uri, mime_type=IDENTITY.mime_type, text=text)
        return types.ReadResourceResult(contents=[contents])
