//! toolspan's MCP server.
