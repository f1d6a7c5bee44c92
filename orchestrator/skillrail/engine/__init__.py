"""The rules by which a run moves. Pure: no Redis, files or clock."""
