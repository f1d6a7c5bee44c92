"""The templates of minutes: finding one, and filling it in. Each gives Markdown."""
