"""What a template sees: plain data, in which a text is on one line and never None."""

import re
from dataclasses import asdict
from typing import Any

from skillrail.sdk.minutes.record import ActionItem, Decision, Minutes, clock

from .wording import CHINESE, ENGLISH, Wording

NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

Json = dict[str, Any]


def variables_of(minutes: Minutes) -> Json:
    words, names = CHINESE if minutes.is_chinese else ENGLISH, minutes.guessed_names
    decisions = [_decision(one, names, words) for one in minutes.decisions]
    actions = [_action(one, names, words) for one in minutes.action_items]

    def under(*places: int | None) -> Json:
        return {
            "decisions": [one for one in decisions if one["topic"] in places],
            "action_items": [one for one in actions if one["topic"] in places],
        }

    topics = [
        _plain(topic.model_dump(), "start")
        | {"summary": _lines(topic.summary), "time": clock(topic.start), **under(place)}
        for place, topic in enumerate(minutes.topics)
    ]
    by_topic = len(topics) > 1 or (bool(topics) and "topics" in minutes.rewritten)
    # A guessed name keeps its label here, so that a reader can check it in the transcript.
    attendees = (words.aside.format(names[s], s) if s in names else s for s in minutes.speakers)
    return {
        "title": one_line(minutes.title or "") or words.title,
        "date": minutes.date.isoformat(),
        "language": minutes.language or "",
        "method": minutes.method,
        "speakers": [one_line(names.get(label, label)) for label in minutes.speakers],
        "attendees": one_line(words.comma.join(attendees)),
        "summary": _lines(minutes.summary),
        "overview": "" if by_topic and minutes.summary_repeats_topics else _lines(minutes.summary),
        "topics": topics,
        "by_topic": by_topic,
        "decisions": decisions,
        "action_items": actions,
        "other": under(*{one.topic for one in minutes.items} - set(range(len(topics)))),
        "not_discussed": [one_line(item) for item in minutes.not_discussed],
        "notes": [one_line(note) for note in _notes(minutes, words)],
        "words": asdict(words),
    }


def one_line(text: str) -> str:
    return " ".join(NOT_IN_XML.sub("", " ".join(text.split())).split())


def _lines(text: str | None) -> str:
    return "\n".join(filter(None, map(one_line, (text or "").splitlines())))


def _plain(fields: Json, *numbers: str) -> Json:
    return {k: v if k in numbers else one_line(str(v or "")) for k, v in fields.items()}


def _notes(minutes: Minutes, words: Wording) -> list[str]:
    has_deadlines = any(item.deadline for item in minutes.action_items)
    return [
        *([words.llm_failed] if minutes.llm_failed else []),
        *([words.draft] if minutes.method == "extractive" and not minutes.is_reviewed else []),
        *([words.date_assumed] if minutes.date_assumed and has_deadlines else []),
        *minutes.notes,
    ]


def _item(item: Decision | ActionItem, names: dict[str, str], words: Wording) -> Json:
    people = item.model_dump(include={"speaker", "owner"})
    named = {role: names.get(who, who) for role, who in people.items()}
    fields = _plain(item.model_dump() | named, "start", "topic")
    quoted = fields["quote"] and words.quoted.format(fields["quote"])
    said = quoted and words.colon.join(filter(None, [fields["speaker"], quoted]))
    return fields | {"time": clock(item.start), "said": said}


def _decision(decision: Decision, names: dict[str, str], words: Wording) -> Json:
    one = _item(decision, names, words)
    said, time = one["said"], one["time"]
    source = words.aside.format(said, time) if said and time else said
    signed = words.comma.join(filter(None, [one["speaker"], time]))
    return one | {"source": source * (one["quote"] != one["text"]), "signed": signed}


def _action(action: ActionItem, names: dict[str, str], words: Wording) -> Json:
    one = _item(action, names, words)
    # Vague words give no date, but still tell the reader something.
    vague = one["deadline_text"] and words.quoted.format(one["deadline_text"])
    due = one["deadline"] or vague or words.no_deadline
    return one | {"due": due, "ticket": one.get("ticket", "")}
