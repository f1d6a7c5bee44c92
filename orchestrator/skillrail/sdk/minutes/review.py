"""Makes minutes whole again after a person has edited their lists."""

from collections.abc import Iterator, Sequence
from datetime import date

from skillrail.sdk.dates.calendar import end_of
from skillrail.sdk.dates.relative import find_phrases, without_overlap
from skillrail.sdk.minutes.record import ActionItem, Decision, Minutes, Topic, wording_of

Item = Decision | ActionItem


def reviewed(draft: Minutes, edited: Minutes) -> Minutes:
    """`edited`, with each item under the right topic and nothing left over from `draft`."""
    minutes = edited.model_copy(deep=True)
    places = _new_places(draft.topics, minutes.topics)
    drafted = _Originals(draft.items)
    for item in minutes.items:
        original = drafted.of(item)
        item.topic = _topic_of(item, original, places, minutes.topics)
        if isinstance(item, ActionItem) and isinstance(original, ActionItem):
            _forget_old_deadline(item, original)
            item.ticket = item.ticket or original.ticket
    decided = _Originals(draft.decisions)
    confirmed = _Originals([one for one in minutes.decisions if not decided.of(one)])
    minutes.likely_decisions = [one for one in minutes.likely_decisions if not confirmed.of(one)]
    carry_over(draft, minutes)
    return minutes


def carry_over(before: Minutes, minutes: Minutes) -> None:
    """In place: the summary follows the topics or the reverse, and deadlines follow the date."""
    has_new_summary = minutes.summary != before.summary
    has_new_topics = _told(minutes.topics) != _told(before.topics)
    if has_new_topics and not has_new_summary and before.summary_repeats_topics:
        minutes.summary = "\n".join(topic.summary for topic in minutes.topics if topic.summary)
    if has_new_summary and not has_new_topics and len(minutes.topics) == 1:
        minutes.topics[0].summary = minutes.summary or ""
    if has_new_summary and "summary" not in minutes.rewritten:
        minutes.rewritten.append("summary")
    if has_new_topics and "topics" not in minutes.rewritten:
        minutes.rewritten.append("topics")
    if minutes.date != before.date:
        minutes.date_assumed = False
        for item in minutes.action_items:
            _count_again(item, before.date, minutes.date)


def days_named(text: str, today: date) -> Iterator[tuple[str, list[date]]]:
    """Each phrase of `text` that names a deadline, with the days that it can mean."""
    for start, end, periods in without_overlap(find_phrases(text, today, ahead=True)):
        yield text[start:end], [p.last if p.unit == "day" else end_of(p, today) for p in periods]


def _forget_old_deadline(item: ActionItem, original: ActionItem) -> None:
    if item.deadline != original.deadline and item.deadline_text == original.deadline_text:
        item.deadline_text = None


def _count_again(item: ActionItem, was: date, now: date) -> None:
    """Only a deadline that was counted from the meeting's date, such as "by Friday"."""
    if not (said := item.deadline_text) or not item.deadline:
        return
    pairs = zip(days_named(said, was), days_named(said, now), strict=False)
    moved = {str(was): now} | {str(old[0]): new[0] for (_, old), (_, new) in pairs if old and new}
    item.deadline = moved.get(str(item.deadline), item.deadline)


class _Originals:
    """Finds the item that an edited one was, by its words or else by its quote."""

    def __init__(self, items: Sequence[Item]) -> None:
        self._known = {mark: item for item in reversed(items) for mark in self._marks(item)}

    def of(self, item: Item) -> Item | None:
        return next(filter(None, map(self._known.get, self._marks(item))), None)

    @staticmethod
    def _marks(item: Item) -> list[tuple[object, ...]]:
        kind, words = type(item), wording_of(item)
        quoted = [(kind, "quote", item.quote)] if item.quote else []
        return [(kind, words, item.quote, item.start), (kind, "words", words), *quoted]


def _new_places(before: list[Topic], after: list[Topic]) -> dict[int | None, int]:
    """Where each topic that was kept stands now."""
    places: dict[int | None, int] = {}
    for fields in (("title", "quote", "start"), ("quote",), ("start",), ("title",), ("summary",)):
        free = {
            tuple(getattr(topic, field) for field in fields): new
            for new, topic in reversed(list(enumerate(after)))
            if new not in places.values()
        }
        for old, topic in enumerate(before):
            mark = tuple(getattr(topic, field) for field in fields)
            if old not in places and mark in free and mark[0] not in (None, ""):
                places[old] = free.pop(mark)
    if len(before) == len(after):  # the others were written anew, where they stood
        places |= {n: n for n in range(len(after)) if n not in places and n not in places.values()}
    return places


def _topic_of(
    item: Item, original: Item | None, places: dict[int | None, int], topics: list[Topic]
) -> int | None:
    """An index that was left alone counts in the draft's topics, and any other in the new ones."""
    if original and item.topic in (None, original.topic):
        return places.get(original.topic)
    if item.topic is not None and 0 <= item.topic < len(topics):
        return item.topic
    if len(topics) == 1:
        return 0
    if item.start is None:
        return None
    begun = [(t.start, n) for n, t in enumerate(topics) if t.start is not None]
    return max((one for one in begun if one[0] <= item.start), default=(0, None))[1]


def _told(topics: list[Topic]) -> list[tuple[str, str]]:
    return [(topic.title, topic.summary) for topic in topics]
