"""Decides, with no language model, which skills the scores call for, or that they call for none."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from skillrail.catalog.manifest import Manifest, WorkflowStep
from skillrail.catalog.skill import Skill
from skillrail.engine.plan import Candidate
from skillrail.planning.draft import Declined
from skillrail.planning.retrieval.clauses import Clause
from skillrail.planning.rules import bare
from skillrail.planning.text.excerpt import Excerpt
from skillrail.planning.text.lexicon import SENDING
from skillrail.planning.text.words import QUOTED
from skillrail.sdk.schemas import properties

#: The score from which a skill is taken, and by how much it must lead the next.
ACCEPT = 0.335
LEAD = 0.008
#: By how much another skill must lead the one in hand for a clause to become a new step.
NEW_STEP_LEAD = 0.1

_FORBIDS = re.compile(
    r"(?:do not|don['’]?t|never|no need to)\b(?! forget)|先?(?:不要|不用|别)(?!忘)", re.I
)


@dataclass(frozen=True)
class Scored:
    clause: Clause
    candidates: list[Candidate]

    @property
    def winner(self) -> str | None:
        first, *others = self.candidates
        is_clear = first.score >= ACCEPT and all(first.score - c.score >= LEAD for c in others)
        return first.skill if is_clear and not self.forbids else None

    @property
    def forbids(self) -> bool:
        return bool(_FORBIDS.match(bare(self.clause.text[:100])))

    def score(self, skill: str) -> float:
        return next((c.score for c in self.candidates if c.skill == skill), 0)


@dataclass
class Task:
    """A skill, and the words of the request that are about it."""

    skill: Manifest
    words: Excerpt


def choose(whole: Scored, clauses: Sequence[Scored], skills: Mapping[str, Skill]) -> list[Task]:
    """Raises Declined when the request, or a step that it plainly asks for, has no clear skill."""
    whole, *clauses = (_without_false_tie(scored, skills) for scored in (whole, *clauses))
    tasks: list[Task] = []
    preamble = Excerpt()
    for place, scored in enumerate(clauses):
        words = scored.clause.words
        name = scored.winner or _backed(scored, whole, is_first=not place)
        if name and scored.clause.is_object and not is_harmless(skills[name].manifest, skills):
            name = None
        stands_alone = any(
            part.clause.in_turn for part in clauses[place : place + (1 if place else 2)]
        )
        if name and (not tasks or _is_new_step(scored, name, tasks[-1].skill)):
            later = " ".join(part.clause.text for part in clauses[place + 1 :])
            _add(tasks, Task(skills[name].manifest, preamble.joined(words)), skills, later)
            preamble = Excerpt()
        elif not name and stands_alone and not _is_detail(scored, whole):
            raise Declined(f"No skill clearly fits “{words.text[:100]}”.", scored.candidates)
        elif tasks:
            tasks[-1].words = tasks[-1].words.joined(words)
        else:
            preamble = preamble.joined(words)
    if len(tasks) > 1:
        return tasks
    # The whole request says more than any clause, unless its winner is only a part of the job.
    if tasks and (not whole.winner or tasks[0].skill.main_workflow):
        return [Task(tasks[0].skill, whole.clause.words)]
    if not whole.winner:
        is_tie = whole.candidates[0].score >= ACCEPT and not whole.forbids
        said = whole.clause.text[:100]
        why = f"Several skills fit “{said}” equally." if is_tie else f"No skill fits “{said}”."
        raise Declined(why, whole.candidates)
    return [Task(skills[whole.winner].manifest, whole.clause.words)]


def _without_false_tie(scored: Scored, skills: Mapping[str, Skill]) -> Scored:
    """Two names for one job are no rivals."""
    tied = [c for c in scored.candidates if scored.candidates[0].score - c.score < LEAD]
    if len(tied) < 2 or len({job_of(c.skill, skills) for c in tied}) > 1:
        return scored
    kept = next((c for c in tied if job_of(c.skill, skills) == c.skill), tied[0])
    best = Candidate(skill=kept.skill, score=tied[0].score)
    return Scored(scored.clause, [best, *scored.candidates[len(tied) :]])


def _backed(scored: Scored, whole: Scored, *, is_first: bool) -> str | None:
    """A terse opening clause takes its nearest skill if the whole request fits that too."""
    nearest = scored.candidates[0].skill
    is_backed = is_first and not scored.forbids and whole.score(nearest) >= ACCEPT
    return nearest if is_backed and nearest != whole.candidates[0].skill else None


def _is_new_step(scored: Scored, name: str, last: Manifest) -> bool:
    if name == last.name:
        return scored.clause.in_turn and not last.main_workflow
    lead = scored.score(name) - scored.score(last.name)
    return lead >= NEW_STEP_LEAD or (scored.clause.in_turn and not last.main_workflow)


def _is_detail(scored: Scored, whole: Scored) -> bool:
    """Whether a clause with no skill of its own says more about the request's main one."""
    return scored.forbids or scored.score(whole.candidates[0].skill) >= ACCEPT / 2


def _add(tasks: list[Task], task: Task, skills: Mapping[str, Skill], later: str) -> None:
    """A workflow stands for the steps that it includes. `later` is the rest of the request."""
    for earlier in tasks:
        if _does(earlier.skill, task, skills):
            earlier.words = earlier.words.joined(task.words)
            return
    while tasks and _only_prepares(tasks[-1].skill) and _does(task.skill, tasks[-1], skills):
        is_named_later = f"the {tasks[-1].skill.name.rpartition('_')[2]} " in later.lower()
        is_sent = is_named_later or SENDING.search(tasks[-1].words.text)
        if is_sent and "channel" not in properties(task.skill.input_schema):
            break  # its own result is to be posted, which the workflow cannot do
        task.words = tasks.pop().words.joined(task.words)
    tasks.append(task)


def job_of(name: str, skills: Mapping[str, Skill]) -> str:
    """A workflow of one plain step, with all of that step's inputs, is another name for it."""
    match (workflow := skills[name].manifest).main_workflow:
        case [WorkflowStep(use=[used]) as step] if (
            step.model_fields_set == {"use"} and used in skills
        ):
            theirs = properties(skills[used].manifest.input_schema)
            return used if theirs.keys() <= properties(workflow.input_schema).keys() else name
    return name


def is_harmless(skill: Manifest, skills: Mapping[str, Skill]) -> bool:
    """Whether it has no side effect that an input has not asked for."""
    always = (name for step in skill.main_workflow if step.when is None for name in step.use)
    if not skill.main_workflow:
        return skill.idempotent is True
    others = {name: other for name, other in skills.items() if name != skill.name}  # ends a cycle
    return all(name in others and is_harmless(others[name].manifest, others) for name in always)


def _only_prepares(skill: Manifest) -> bool:
    return skill.idempotent is True or bool(skill.main_workflow)


def _does(workflow: Manifest, task: Task, skills: Mapping[str, Skill]) -> bool:
    if task.skill.name not in _included(workflow, skills):
        return False
    if _only_prepares(task.skill):
        return True
    # A side effect is the workflow's only if it can be told where, and brings no words of its own.
    told = properties(workflow.input_schema).keys() >= set(
        task.skill.input_schema.get("required", [])
    )
    return told and not QUOTED.search(task.words.text)


def _included(workflow: Manifest, skills: Mapping[str, Skill]) -> set[str]:
    found: set[str] = set()
    pending = [workflow]
    while pending:
        used = {name for step in pending.pop().main_workflow for name in step.use} - found
        found |= used
        pending += [skills[name].manifest for name in used if name in skills]
    return found
