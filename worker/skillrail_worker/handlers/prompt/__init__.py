"""Skills with no code: the body instructs a language model, which gets tools for their files."""
