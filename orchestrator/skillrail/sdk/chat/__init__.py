"""What each chat service takes and answers."""
