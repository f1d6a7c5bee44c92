"""Minutes in words, with the id by which each item is corrected."""

from collections.abc import Iterator, Mapping
from typing import Any

View = Mapping[str, Any]


def outline(minutes: View) -> str:
    return "\n".join(_lines(minutes))


def to_review(run_id: str, minutes: View) -> str:
    """For the input of a waiting `review_minutes`."""
    return (
        f"The minutes wait for approval:\n\n{outline(minutes)}\n\n"
        f"To correct them first: skillrail correct {run_id} --help"
    )


def _lines(minutes: View) -> Iterator[str]:
    from skillrail.sdk.minutes.record import clock

    guessed, topics = minutes.get("guessed_names", {}), minutes.get("topics", [])

    def person(label: str) -> str:
        return f"{guessed[label]} ({label})" if label in guessed else label

    def line(id: str, words: str, part: View, *details: str | None) -> str:
        has_topic = len(topics) > 1 and part.get("topic") is not None
        topic = f"T{part['topic'] + 1}" if has_topic else None
        aside = ", ".join(filter(None, [*details, clock(part.get("start")), topic]))
        return f"  {id:<4}{words}" + (f"  [{aside}]" if aside else "")

    yield ", ".join(filter(None, [minutes.get("title"), minutes["date"]]))
    yield f"Speakers: {', '.join(map(person, minutes.get('speakers', []))) or 'none'}"
    yield from (f"Note: {note}" for note in minutes.get("notes", []))
    if summary := minutes.get("summary"):
        yield from ("", summary)
    if len(topics) > 1:
        yield "\nTopics"
        for n, topic in enumerate(topics, 1):
            yield line(f"T{n}", topic["title"], topic)
            yield from (f"      {text}" for text in topic.get("summary", "").splitlines())
    if missing := minutes.get("not_discussed"):
        yield f"\nOn the agenda, but not found: {'; '.join(missing)}"
    yield "\nDecisions" + ("" if minutes["decisions"] else ": none")
    yield from (line(f"D{n}", d["text"], d) for n, d in enumerate(minutes["decisions"], 1))
    if likely := minutes.get("likely_decisions"):
        yield "\nLikely decisions, left out until you confirm them"
        yield from (line(f"L{n}", d["text"], d) for n, d in enumerate(likely, 1))
    yield "\nAction items" + ("" if minutes["action_items"] else ": none")
    for n, item in enumerate(minutes["action_items"], 1):
        due = item.get("deadline") or item.get("deadline_text")
        ticket = item.get("ticket") and f"ticket {item['ticket']}"
        yield line(f"A{n}", item["task"], item, person(item.get("owner") or "nobody"), due, ticket)
