"""The MCP server behind `toolspan serve`. Its modules need the `mcp` extra."""
