"""The only way in for the command line, the web server and MCP."""
