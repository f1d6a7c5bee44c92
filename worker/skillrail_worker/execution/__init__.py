"""One attempt at a step, in a pool child."""
