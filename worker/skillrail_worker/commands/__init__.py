"""One-shot processes that import skills on the orchestrator's behalf."""
