"""The client for OpenAI-compatible servers. A skill gets it as `ctx.llm`."""
