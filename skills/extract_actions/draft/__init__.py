"""Minutes with no language model: small trained models mark sentences, and code follows them."""

import re
from collections.abc import Mapping

from skillrail.sdk.minutes.record import ActionItem, Decision

from ..content import Content
from .decisions import find_decisions, is_brisk, wording_of
from .likely import likely_decisions
from .links import Thread
from .loose_tasks import is_worth_listing
from .model import load_model
from .overview import overview
from .phrasing import in_third_person, task_of
from .scorers import Scorers, load_scorers
from .summary import Summariser, paragraph
from .talk import Talk
from .threads import follow


def draft_minutes(talk: Talk, scorers: Scorers | None = None) -> Content:
    sentences, parts, scorers = talk.sentences, talk.outline.parts, scorers or load_scorers()
    readings = load_model().read(sentences)
    acts, decided = [reading.act for reading in readings], find_decisions(sentences, readings)
    likely = list(decided.doubtful)
    threads = follow(sentences, readings, talk.voices)
    if not is_brisk(sentences, acts):
        threads = [thread for thread in threads if is_worth_listing(thread, sentences)]
        likely += likely_decisions(
            sentences, scorers, {*decided.plain, *decided.withdrawn, *likely}
        )
    summariser = Summariser(talk, acts, decided, scorers)
    points = [summariser.points(part) for part in parts]
    summary = overview(talk, points)
    summaries = map(paragraph, points) if parts[1:] else [summary]
    return Content(
        summary=summary,
        topics=[part.topic(each) for part, each in zip(parts, summaries, strict=True)],
        decisions=_decisions(decided.plain, talk),
        likely_decisions=_decisions({at: wording_of(sentences[at]) for at in likely}, talk),
        action_items=[_action_item(thread, talk) for thread in threads],
        not_discussed=talk.outline.not_discussed,
    )


def _decisions(wordings: Mapping[int, str], talk: Talk) -> list[Decision]:
    return [
        Decision(
            text=wordings[at],
            quote=talk.sentences[at].source.text,
            speaker=talk.sentences[at].speaker,
            start=talk.sentences[at].source.segment.start,
            topic=talk.outline.topic_of(at),
        )
        for at in sorted(wordings)
    ]


def _action_item(thread: Thread, talk: Talk) -> ActionItem:
    owned = (clause for clause in thread.clauses if clause.doer and clause.topics)
    first = thread.clauses[0]
    source = next(owned, first).sentence.source
    task, asker = task_of(thread.clauses, talk.sentences), talk.voices.speaker(first.at)
    owner = thread.owner
    if owner and re.search(rf"^\w+ (?:with|to) {re.escape(owner)}\b", task):  # "Meet with Ana"
        owner = asker
    return ActionItem(
        owner=owner,
        task=in_third_person(task, asker) if asker and asker != owner else task,
        deadline=thread.deadline.day if thread.deadline else None,
        deadline_text=thread.deadline.text if thread.deadline else None,
        quote=source.text,
        speaker=source.segment.speaker,
        start=source.segment.start,
        topic=talk.outline.topic_of(first.at),
    )
