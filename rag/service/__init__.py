"""The resident process, its client, and the HTTP and MCP interfaces."""
