"""Splits "do A, then B" into its clauses."""

import re
from dataclasses import dataclass

from skillrail.planning.rules import MAX_RULE_CHARS, trimmed
from skillrail.planning.text.excerpt import Excerpt
from skillrail.planning.text.words import QUOTED, URL, blanked

MAX_CLAUSES = 8

_IN_TURN = (
    r"(?:[,;.] ?| )(?:and )?(?:then|after that|afterwards|(?<=[,;.] )finally|(?<=and )finally)\b,? "
    r"|(?:[,;.] ?)(?:and )?(?:next|when (?:that's|that is|it's|you're) done), "
    r"|[,，;；。]? ?(?:然后|接着|随后)再?|[,，;；。] ?(?:之后|最后|完了)再?"
)
# A bare "and" mostly joins nouns. It starts a clause before "post it", or a verb of sending.
_ALSO = (
    r"(?:,? and |[,;.?!] | & )(?:also |please )?"
    r"(?=(?:e-?mail|mail|send|post|notify|forward|tell|ping)(?:ing)?\b"
    r"(?! (?:address|list))|(?!(?:i|is|if|of|in|on|to|for|with|all|that|how|what|why)\b)[a-z]{3,} "
    r"(?:it|them|that(?! \w+ \w)|the (?:result|output)s?)\b(?!['’])|let \w+ (?:\w+ )?know"
    r"|(?:open|create|file|raise) (?:an? )?(?:ticket|issue)|(?:write|make) (?:up )?the )"
    r"|(?:[,，;；。？] ?(?:并且?|再|同时|顺便)?|并且?|(?<![今以往最前])后再?|再)"
    r"(?=(?:结果|把(?:它|结果|\w{2,4})|[用通]过?邮[件箱]|邮件)?(?:发|推送|通知|转发|同步到)|把"
    r"(?:它|结果))"
    r"|[,，]? ?(?<![合兼吞])并且?(?=[^不非没未])"
)
_JOINT = re.compile(rf"(?P<in_turn>{_IN_TURN})|{_ALSO}", re.IGNORECASE)
_REPORTED = re.compile(
    r"(?:\bsaying\b|\bthat says\b|(?<!\d)[:：]).*?(?=, (?:and )?then |，然后|$)", re.I
)
# "Email last week's report to Ana" is two tasks; "email the report" may mean one that exists.
_DELIVERY = re.compile(
    r"(?P<verb>e-?mail|mail|send|post|share) "
    r"(?!this (?!week|month)|these |an? (?:e-?mail|message|note)\b)"
    r"(?!(?:\S+ ){0,2}(?:recording|audio|video|data|file|sheet|spreadsheet|pdf|copy|link)s? )"
    r"(?P<thing>[^@]+?)"
    r" (?P<place>(?:to (?!the end|\d|\w+ \d)|(?:in|on|with) (?=#|(?:\w+ ){0,2}"
    r"(?:team|channel|group|slack|dingtalk|feishu|wecom)\b)).*)",
    re.IGNORECASE,
)
_DELIVERY_IN_CHINESE = re.compile(
    r"(?P<thing>[^@封邮]+?)(?P<place>(?:(?:用|通过)?邮件)?发(?:到|给|送[到给至]|群|邮件).*)"
)
_DESCRIBED = re.compile(r"\w['’]s |\w (?:of|from|for) |写|生成|整理|查|统计|汇总|提取")


#: What a job makes. It is made before it is sent, unless it is the attached file.
_MADE = re.compile(
    r"\b(?:minutes|weekly|summary|recap|notes|action items|decisions|totals?|status|by|per)\b"
    r"|纪要|周报|总结|汇总|进[度展]",
    re.IGNORECASE,
)
_FINISHED_DOCUMENT = re.compile(r"\.(?:pdf|docx?|md|pptx?|zip|html?)$", re.IGNORECASE)


@dataclass(frozen=True)
class Clause:
    words: Excerpt
    #: Whether a word such as "then" leads to it, so that it is surely a task of its own.
    in_turn: bool = False
    #: Whether it only names what the next clause sends, and so asks for no side effect.
    is_object: bool = False

    @property
    def text(self) -> str:
        return self.words.text


def split_clauses(request: Excerpt, file_name: str | None = None) -> list[Clause]:
    """Quoted and reported words are never split."""
    clauses, start, in_turn = [], 0, False
    for joint in _JOINT.finditer(blanked(request.text, QUOTED, URL, _REPORTED)):
        if (words := request.cut(start, joint.start())).text:
            clauses.append(Clause(words, in_turn))
        start, in_turn = joint.end(), bool(joint["in_turn"])
    if (words := request.cut(start, len(request.text))).text:
        clauses.append(Clause(words, in_turn))
    if not 1 < len(clauses) <= MAX_CLAUSES:
        clauses = [Clause(request)]
    return [*_made_and_sent(clauses[0], file_name or ""), *clauses[1:]]


def _made_and_sent(clause: Clause, file_name: str) -> list[Clause]:
    words = trimmed(clause.words)
    text = words.text
    if len(text) > MAX_RULE_CHARS or blanked(text, QUOTED, _REPORTED) != text:
        return [clause]
    match = _DELIVERY.fullmatch(text) or _DELIVERY_IN_CHINESE.fullmatch(text)
    if not match or not (_DESCRIBED.search(match["thing"]) or _is_made(match["thing"], file_name)):
        return [clause]
    thing, sending = (words.cut(*match.span(part)) for part in ("thing", "place"))
    if match.re is _DELIVERY:
        sending = words.cut(*match.span("verb")).joined(sending, " it ")
    return [Clause(thing, is_object=True), Clause(sending)]


def _is_made(thing: str, file_name: str) -> bool:
    is_made = _MADE.search(thing)
    names = [is_made[0].lower(), "report"] if is_made else []
    is_the_file = any(name in file_name.lower() and name in thing.lower() for name in names)
    return bool(is_made) and not is_the_file and not _FINISHED_DOCUMENT.search(file_name)
