"""The MCP server, through which an agent asks what the commands answer. It needs the `mcp` extra."""
