"""Text that a chat shows as it is, in parts that fit."""

import re
from collections.abc import Callable, Iterator

_TAG_OPENING = re.compile(r"<(?=[@!#/A-Za-z]|\s+at\s+(?:user_)?id\b)")
# The @ of a link or a mail address mentions nobody.
_LINK_OR_MENTION = re.compile(
    r"(?P<link>https?://[A-Za-z0-9.:-]+/[!-~]*)"
    r"|@(?=\S)(?:(?<![A-Za-z0-9]@)|(?![A-Za-z0-9-]+\.[A-Za-z]))"
)
_PIECES = (re.compile(r"(?<=\n)"), re.compile(r"(?<=[ ，。；])"), re.compile(r"(?<=.)"))


def defuse(text: str) -> str:
    """Swaps what opens a mention, a tag or a disguised link for a look-alike.

    Only Slack has a way to escape these.
    """
    text = _TAG_OPENING.sub("＜", text).replace("](", "] (")
    return _LINK_OR_MENTION.sub(lambda found: found["link"] or "＠", text)


def escape_for_slack(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def split(text: str, limit: int, size: Callable[[str], int]) -> list[str]:
    """Parts of at most `limit` by `size`, cut between lines, else words, else characters."""
    parts: list[list[str]] = [[]]
    room = limit
    for piece in _pieces(text, limit, size, _PIECES):
        if size(piece) > room:
            parts.append([])
            room = limit
        parts[-1].append(piece)
        room -= size(piece)
    return [whole for part in parts if (whole := "".join(part).strip("\n")).strip()]


def from_markdown(markdown: str) -> str:
    from markdown_it import MarkdownIt

    text: list[str] = []
    for token in MarkdownIt("js-default").parse(markdown):
        match token.type:
            case "inline":
                address = ""
                for child in token.children or []:
                    if child.type == "link_open" and child.markup != "autolink":
                        address = f" ({child.attrs['href']})"
                    elif child.type == "link_close":
                        text.append(address)
                        address = ""
                    text.append("\n" if child.type.endswith("break") else child.content)
            case "fence" | "code_block":
                text.append(f"{token.content}\n")
            case "list_item_open":
                text.append(f"{token.info}. " if token.info else "• ")
            case "th_close" | "td_close":
                text.append(" | ")
            case "tr_close":
                text[-1] = "\n"
            case "paragraph_close" | "heading_close":
                text.append("\n" if token.hidden or token.type == "heading_close" else "\n\n")
            case "bullet_list_close" | "ordered_list_close" | "table_close" if not token.level:
                text.append("\n")
    return re.sub(r"\n{3,}", "\n\n", "".join(text)).strip()


def _pieces(
    text: str, limit: int, size: Callable[[str], int], cuts: tuple[re.Pattern[str], ...]
) -> Iterator[str]:
    for piece in cuts[0].split(text):
        if size(piece) > limit:
            yield from _pieces(piece, limit, size, cuts[1:])
        else:
            yield piece
