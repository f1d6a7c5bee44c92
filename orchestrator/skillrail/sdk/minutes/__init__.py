"""A meeting's minutes, and what people do to them. The meeting skills and the client share it."""
