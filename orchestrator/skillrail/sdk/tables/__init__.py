"""Reads tables as people save them, and writes them as workbooks and Markdown."""
