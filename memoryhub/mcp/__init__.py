"""The MCP server at /mcp, and the bridge to it from stdio."""
