"""Markdown as plain text, for a chat."""

from .markdown import Node, blocks_of, numbers_of, rows_of, text_of

_INDENT = "    "


def as_message(markdown: str) -> str:
    """What follows a heading stands right under it."""
    message, gap = "", ""
    for block in blocks_of(markdown):
        if text := _plain(block):
            message += gap + text
            gap = "\n" if block.type == "heading" else "\n\n"
    return message


def _plain(block: Node) -> str:
    match block.type:
        case "bullet_list":
            return "\n".join(f"• {_indented(item)}" for item in block.children)
        case "ordered_list":
            return "\n".join(f"{n}. {_indented(item)}" for n, item in numbers_of(block))
        case "blockquote" | "list_item":
            return "\n".join(map(_plain, block.children))
        case "table":
            return "\n".join(" · ".join(filter(None, map(text_of, row))) for row in rows_of(block))
    return text_of(block)


def _indented(item: Node) -> str:
    return _plain(item).replace("\n", f"\n{_INDENT}")
