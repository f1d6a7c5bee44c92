"""A person's retry: how far back it goes, and what it may repeat."""
