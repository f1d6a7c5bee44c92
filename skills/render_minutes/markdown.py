"""A template's Markdown, tidied and parsed. The Word file and the chat post are made from it."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from _shared.templates.variables import NOT_IN_XML

Node = SyntaxTreeNode

# In a template, an indented line is tidiness and not code.
_PARSER = MarkdownIt("js-default").disable("code")


def tidied(markdown: str) -> str:
    return re.sub(r"\n{3,}", "\n\n", NOT_IN_XML.sub("", markdown)).strip("\n") + "\n"


def blocks_of(markdown: str) -> list[Node]:
    return Node(_PARSER.parse(markdown)).children


def spans_of(node: Node, styles: tuple[str, ...] = ()) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each stretch of a block's text, with the types of the nodes around it, such as `strong`."""
    if node.type in ("softbreak", "hardbreak"):
        yield "\n", styles
    elif node.type in ("text", "code_inline", "fence"):
        yield node.content.rstrip("\n"), styles
    else:
        for child in node.children:
            yield from spans_of(child, (*styles, node.type))
        if node.type == "link" and node.markup != "autolink":
            yield f" ({node.attrs['href']})", styles


def text_of(node: Node) -> str:
    return "".join(text for text, _ in spans_of(node))


def rows_of(table: Node) -> list[list[Node]]:
    return [row.children for part in table.children for row in part.children]


def numbers_of(listing: Node) -> Iterator[tuple[int, Node]]:
    return enumerate(listing.children, int(listing.attrs.get("start", 1)))
