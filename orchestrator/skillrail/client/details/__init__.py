"""A run in more detail than its JSON has, for the console and the terminal."""
