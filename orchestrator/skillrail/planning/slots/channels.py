"""Whether a request asks for something to be posted, and to which channels."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from skillrail.planning.rules import bare
from skillrail.planning.text.words import QUOTED, Span, blanked, is_negated, mentions, whole_words
from skillrail.settings import Channel

_KINDS = {
    "dingtalk": ["dingtalk", "ding talk", "dingding", "钉钉"],
    "feishu": ["feishu", "lark", "飞书"],
    "wecom": ["wecom", "wechat work", "企业微信", "企微"],
    "slack": ["slack"],
    "webhook": ["webhook"],
}
_KIND = "|".join(word for words in _KINDS.values() for word in words)
_ALSO_CALLED = {"team": ["团队"], "finance": ["财务"], "ops": ["运维"], "sales": ["销售"]}

_CARRY = (
    "post|send|share|push|publish|forward|drop|put|announce|broadcast|say|deliver|circulate|shoot"
    "|pop|stick"
    "|posting|sending|sharing"
)
_ADDRESS = "notify|tell|ping|message|msg|let|inform|alert|remind|slack|send|give"
_CARRY_IN_CHINESE = (
    "(?:post|send|share) ?(?=[到给])|发送|发布|推送|同步|分享|转发|通知|告诉|[发推丢贴]"
)
#: Who is meant, in words that name no channel.
_A_CHAT = whole_words(
    rf"(?:team|channel|chat|group|everyone|{_KIND})|#\w+|群|频道|团队|大家|^post(?= (?:it|them))"
)
_VERB = whole_words(
    rf"(?:{_CARRY})(?=[^.;]{{0,200}}?\b(?:to|in|into|on|with|via) )|notify|(?:post|share) "
    r"(?:it|them)"
    r"|(?:tell|ping|message|let|inform)(?= (?:the|our|my|everyone|#))"
    rf"|(?:{_CARRY_IN_CHINESE})(?:一[下份])?(?=[到给至去]|\w{{0,6}}群| ?(?:{_KIND}))|通知"
    r"|(?<=[群道]里)[说发]"
)
_MAIL = re.compile(r"\be-?mail|\bmail\b|\w@\w|邮件|邮箱", re.IGNORECASE)
_READY = re.compile(
    r"(?: ?(?:□+|it|them|that|(?:the|an?) (?:results?|message|note)|一?[个条]?消息) ?)*"
)
_CLAUSE_END = re.compile(r"[;；。]|\. | and | then |然后")


@dataclass(frozen=True)
class Post:
    channels: list[str]
    #: The words that name them.
    place: Span
    #: The verb, and any channel that is ruled out.
    cues: list[Span]
    #: The words between the verb and the place: what is to be posted.
    thing: Span


def find_posts(request: str, channels: Mapping[str, Channel]) -> Iterator[Post]:
    """Each order to post to channels that the settings have."""
    names = {_spelling(name): name for name in sorted(channels, key=len, reverse=True)}
    name = "|".join([*names, _KIND])
    one = (
        rf"(?:the |our |my )?(?:(?:{_KIND})(?: |的 ?)?)?(?:channel |频道 ?)?#?"
        rf"(?:{name})(?![a-z0-9_-]|['’]s| lead| manager)"
        rf"(?: (?:team|group|chat|channel|room)s?\b| ?(?:群|频道)[里中]?){{0,2}}"
        rf"(?: (?:on|in|via) (?:{_KIND})\b)?"
    )
    joint = r"(?:,? (?:and(?: also)?|&|as well as|plus) |, ?)(?:to |in )?"
    joint += "| ?(?:[和与及跟、，]|以及|还有) ?"
    place = rf"(?P<place>(?:both )?{one}(?:(?:{joint}){one})*(?: ?两个(?:群|频道))?)"
    ruled_out = rf"(?P<no>,? (?:but |and )?(?:not|rather than|instead of) (?:to |in )?{one})?"
    forms = [
        rf"(?P<verb>{_CARRY})(?P<thing>"
        rf"(?: (?!(?:{_CARRY}|e?-?mail|then)\b|#)(?:[^ ;]*[^ ;.])){{0,20}}?)"
        rf" (?P<to>(?:over |out )?(?:to|into|in|on|via)|(?P<with>with)) {place}{ruled_out}",
        rf"(?P<verb>->|→)(?P<thing>) ?{place}",
        rf"(?P<verb>{_ADDRESS})(?P<thing>) {place}(?P<to> know)?",
        rf"(?P<verb>(?:{_CARRY_IN_CHINESE})(?:一[下份])?)"
        rf"(?P<thing>(?:一?[个条份]?(?:消息|通知)|(?: ?□+ ?)|[^ ,，。到给至]{{1,6}}(?=[到给至]))?)"
        rf"(?P<to>[到给至去]|在)? ?{place}",
        rf"(?P<to>[在往给向跟]) ?{place} ?上?(?P<thing>)(?P<verb>{_CARRY_IN_CHINESE}|说|提醒)"
        r"(?:一[下声])?(?:大家)?",
    ]
    taken: set[int] = set()
    for form in forms:
        for match in whole_words(form).finditer(request):
            parts = match.groupdict()
            is_sound = not parts.get("with") or match["verb"].lower().startswith("shar")
            found = _channels_in(match["place"], names, channels)
            if found and is_sound and match.start("place") not in taken and _is_order(match):
                taken.update(range(*match.span("place")))
                cues = [match.span(part) for part in ("verb", "to", "no") if parts.get(part)]
                yield Post(found, match.span("place"), cues, match.span("thing"))


def is_only_a_post(clause: str, channels: Mapping[str, Channel], *, follows: bool) -> bool:
    """Whether it opens with an order to post a message, or what an earlier step made."""
    words = blanked(bare(clause), QUOTED)
    post = next(find_posts(words, channels), None)
    if not post or min(start for start, _ in post.cues) > 0:
        return False
    thing = words[slice(*post.thing)]
    return bool(_READY.fullmatch(thing) or (follows and re.fullmatch(r" the \w+", thing)))


def asks_to_post(request: str) -> bool:
    """Whether it asks for a post to some chat, though the settings may have no such channel."""
    for verb in _VERB.finditer(request):
        rest = _CLAUSE_END.split(request[verb.start() :])[0]
        before = re.split(r"[,，]", _CLAUSE_END.split(request[: verb.start()])[-1])[-1]
        # Chinese names the place first: 在团队群里通知大家.
        place = f"{before} {rest}" if re.search(r"[在往]\w+(群|频道)", before) else rest
        if _is_order(verb) and _A_CHAT.search(place):
            return True
    return False


def _is_order(verb: re.Match[str]) -> bool:
    text, at = verb.string, verb.start()
    before = re.split(r"[,，]", _CLAUSE_END.split(text[:at])[-1])[-1]
    rest = re.split(r"[,，]|并", _CLAUSE_END.split(text[at:])[0])[0]
    # "The notes to send to the team" and "the notes I send" order nothing.
    is_aside = re.search(
        r"(?:\b(?:i|we|i'll|we'll|i can|we can|to|will|an?|the) |(?<![帮给替])我来?)$", before, re.I
    )
    is_wish = re.search(r"\b(?:want|need|like|you|forget|remember|sure) to $", before, re.I)
    return (
        bool(is_wish or not is_aside)
        and not is_negated(text, at)
        and not _is_mail(before, rest, verb)
    )


def _is_mail(before: str, rest: str, verb: re.Match[str]) -> bool:
    """An address after a named channel is a second delivery; "by email" changes the first."""
    return bool(_MAIL.search(before + (rest.partition("@")[0] if verb.re is not _VERB else rest)))


def _spelling(name: str) -> str:
    word = name.replace("_", "[-_ ]") if name.isidentifier() else re.escape(name)
    return "|".join([word, *_ALSO_CALLED.get(name, [])])


def _channels_in(
    place: str, names: Mapping[str, str], channels: Mapping[str, Channel]
) -> list[str]:
    """By name, or by a kind that only one has. None at all if any part names no channel."""
    found = []
    for part in re.split(r",? (?:and|&|as well as|plus) |[,，、和与及跟]|以及|还有", place):
        kinds = [kind for kind, words in _KINDS.items() if any(mentions(part, w) for w in words)]
        fitting = [
            name for name, c in channels.items() if not kinds or c.kind in kinds or name in kinds
        ]
        # The first name decides: "the finance team" is `finance`.
        said = [
            (m.start(), -len(m[0]), name)
            for s, name in names.items()
            if (m := whole_words(s).search(part))
        ]
        meant = [min(said)[2]] if said else fitting
        if len(meant) != 1 or meant[0] not in fitting:
            return []
        found += meant
    return list(dict.fromkeys(found))
