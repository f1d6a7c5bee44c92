"""Minutes with no language model: a small trained model marks sentences, and code follows them."""

from collections.abc import Sequence
from datetime import date

from _shared.minutes import ActionItem, Minutes, Topic
from _shared.segments import Segment

from ..people import is_numbered
from .decisions import decisions_in
from .links import Thread
from .model import Model, load_model
from .names import Names
from .phrasing import in_third_person, task_of
from .sentences import Sentence, read_sentences
from .summary import recurring_terms, summarise
from .threads import follow
from .voices import Voices


def draft_minutes(segments: Sequence[Segment], today: date, model: Model | None = None) -> Minutes:
    model = model or load_model()
    sentences = read_sentences(segments, today, Names(segments, model.common))
    if not sentences:  # nothing but "um"
        said = segments[0].text
        topic = Topic(title=said, summary=said, quote=said, start=segments[0].start)
        return Minutes(summary=said, topics=[topic], decisions=[], action_items=[])
    readings = model.read(sentences)
    voices = Voices(sentences)
    acts, threads = [reading.act for reading in readings], follow(sentences, readings, voices)
    summary, first = summarise(sentences, acts, voices.names), sentences[0].source
    title = ", ".join(recurring_terms(sentences)[:2]).capitalize() or sentences[0].text
    return Minutes(
        summary=summary,
        topics=[Topic(title=title, summary=summary, quote=first.text, start=first.segment.start)],
        decisions=decisions_in(sentences, acts),
        action_items=[_action_item(thread, sentences, voices) for thread in threads],
    )


def guess_names(segments: Sequence[Segment], today: date) -> dict[str, str]:
    """Names for labels such as "Speaker 2", from how the speakers call each other."""
    if not any(segment.speaker and is_numbered(segment.speaker) for segment in segments):
        return {}
    return Voices(read_sentences(segments, today, Names(segments, load_model().common))).names


def _action_item(thread: Thread, sentences: Sequence[Sentence], voices: Voices) -> ActionItem:
    owned = (clause for clause in thread.clauses if clause.doer and clause.topics)
    source = next(owned, thread.clauses[0]).sentence.source
    task, asker = task_of(thread.clauses, sentences), voices.speaker(thread.clauses[0].at)
    return ActionItem(
        owner=thread.owner,
        task=in_third_person(task, asker) if asker and asker != thread.owner else task,
        deadline=thread.deadline.day if thread.deadline else None,
        deadline_text=thread.deadline.text if thread.deadline else None,
        quote=source.text,
        speaker=source.segment.speaker,
        start=source.segment.start,
        topic=0,
    )
