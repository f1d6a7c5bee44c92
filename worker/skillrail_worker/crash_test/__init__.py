"""`skills crash-test`: finds the requests that a crash would have a skill repeat."""
