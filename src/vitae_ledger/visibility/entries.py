"""Redacting one entry, with what has been said of it since."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from vitae_ledger.ledger.corrections.rewriting.jumps import differing_in_sum
from vitae_ledger.ledger.format.entries import Entry, Revision, Status
from vitae_ledger.ledger.rules.added import Added
from vitae_ledger.ledger.rules.events import TABLE, EntryUndone, Remark, Rolled
from vitae_ledger.ledger.rules.fights.attacks import Attack
from vitae_ledger.ledger.rules.fights.scenes import Scene
from vitae_ledger.ledger.rules.people.roster import Adjust
from vitae_ledger.ledger.rules.reviews import Dispute, Overturn, Review, Undo, Uphold, as_ranges
from vitae_ledger.ledger.rules.state import State
from vitae_ledger.ledger.timeline.amendments import TAKEN_OUT, CorrectedEntry
from vitae_ledger.ledger.timeline.steps import Step
from vitae_ledger.loading.facts import Said, involved, is_vast, targets
from vitae_ledger.visibility import actions, characters
from vitae_ledger.visibility.getting import WITH_EVENTS, Getting, Got
from vitae_ledger.visibility.seen import Changes, Comment, Mentions, SeenEntry, Verb
from vitae_ledger.visibility.texts import entry_texts

MOST_MENTIONED = 5
_VERBS: dict[Status, Verb] = {
    "stands": "restored",
    "undone": "undone",
    "replaced": "replaced",
    "void": "void",
    "held": "held",
}


def redact(
    viewer: Getting,
    table: Getting,
    corrected: CorrectedEntry,
    said: Said | None = None,
    step: Step | None = None,
) -> SeenEntry | None:
    """None if they are told nothing of it. Storytellers and players alike are told what the `table` does not get.

    In a replay it is told by that `step` alone, with the names of the time.
    """
    entry, got = corrected.entry, viewer.got(corrected.entry)
    seen = _itself(viewer, corrected, got, step.after if step else None)
    if not viewer.clearance.everything:
        _add_changes(viewer, corrected, got, step, seen)
    if not got and not (seen.happened or seen.standing or (seen.corrects and _is_noticed(viewer, corrected, step))):
        return None
    if got:
        if entry.correction or entry.put_at or entry.request or entry.on or entry.reviewed:
            _add_mentions(viewer, entry, seen)
        by_the_table = table.got(entry)
        seen.private, seen.closed = by_the_table is None, by_the_table in ("outside", "own-part")
        # A player is not told that more are in an entry than they can see.
        seen.partly = viewer.clearance.everything and is_partly_private(table, entry)
        seen.for_the_cast = seen.private and table.clearance.is_only_for_the_cast(entry)
    if got == "whole" and (
        entry.private_texts or (entry.reason and not seen.private and (is_vast(entry) or targets(entry)))
    ):
        texts = (name for name in entry_texts(entry) if name != "author")
        reads = table.reads if table.got(entry) == "whole" else table.clearance.reads
        seen.withheld = any(viewer.reads(entry, name) and not reads(entry, name) for name in texts)
    if said:
        _add_what_was_said(viewer, entry, said, seen)
    return seen


def is_partly_private(table: Getting, entry: Entry) -> bool:
    """Whether the table gets an entry, but not the whole part in it of everyone whom it names."""
    if (got := table.got(entry)) != "whole":
        return bool(got)
    clearance, attacker = table.clearance, entry.added.attacker
    sees = clearance.has_part if isinstance(entry.action, (Review, Scene)) else clearance.is_whole_in
    for who in entry.action.reads + entry.added.ids:
        if not sees(who, entry):
            return True
    return bool(attacker) and not clearance.has_part(attacker, entry)


def itself(viewer: Getting, corrected: CorrectedEntry, then: State | None = None) -> SeenEntry:
    """An entry with no word of any other, which is enough for its headline."""
    got = viewer.got(corrected.entry)
    seen = _itself(viewer, corrected, got, then)
    if got == "outside":
        _add_changes(viewer, corrected, got, None, seen)
    seen.corrects = seen.corrects or got == "correction"
    return seen


def bare(viewer: Getting, corrected: CorrectedEntry) -> SeenEntry:
    """As `itself`, without the changes that show from outside."""
    return _itself(viewer, corrected, viewer.got(corrected.entry), None)


def _itself(viewer: Getting, corrected: CorrectedEntry, got: Got, then: State | None) -> SeenEntry:
    clearance, entry = viewer.clearance, corrected.entry
    seen = SeenEntry(number=entry.number, status=corrected.status, command="outside" if got else "hidden")
    if clearance.everything:
        seen.action = actions.declared(clearance, entry, with_text=True)[0] if entry.added.scene else entry.action
        seen.added, seen.events = entry.added, list(corrected.events)
        seen.subjects, about = entry.subjects, involved(entry, corrected.events)
    else:
        _add_the_action(viewer, corrected, got, seen)
        about = {*seen.subjects, seen.added.attacker, *(event.who for event in seen.events)} - {""}
    if seen.events and corrected.events is not entry.events:
        rolling = {event.who for event in seen.events if type(event) is Rolled}
        seen.announced = [event for event in entry.events if type(event) is Rolled and event.who in rolling]
    # A vast undo can be about thousands who are long gone, and its words name none of them.
    is_nameless = clearance.everything and is_vast(entry)
    seen.names = {who: "" if is_nameless else characters.name(clearance, who, then) for who in about}
    if seen.action:
        seen.command, seen.approves, seen.requested_by = entry.action.command, entry.approves, entry.requested_by
    if isinstance(seen.action, Undo) and seen.added.ends_scene and clearance.sees_scene(entry.added.scene):
        seen.discarded = clearance.scene_title(entry.added.scene)
    if got:
        seen.request = entry.request
        seen.author = _text(viewer, entry, "author")
        if entry.note or entry.reason:
            seen.note, seen.reason = _text(viewer, entry, "note"), _text(viewer, entry, "reason")
        if seen.action or seen.author:
            seen.recorded_at, seen.via = entry.recorded_at, entry.via
    return seen


def _text(viewer: Getting, entry: Entry, name: str) -> str:
    text: str = getattr(entry, name)
    return text if text and viewer.reads(entry, name) else ""


def _add_the_action(viewer: Getting, corrected: CorrectedEntry, got: Got, seen: SeenEntry) -> None:
    clearance, entry = viewer.clearance, corrected.entry
    public, named = clearance.is_public(entry), (who for who in entry.subjects if clearance.has_part(who, entry))
    if got and isinstance(entry.action, Undo):
        _add_the_undo(viewer, entry, entry.action, seen)
    elif got in WITH_EVENTS:
        seen.action, seen.added = actions.declared(clearance, entry, with_text=got == "whole" or public)
        seen.events = actions.events(clearance, entry, corrected.events, own_only=got != "whole")
        if isinstance(entry.action, Review):
            seen.subjects = tuple(named) if viewer.targets(entry) else ()
        else:
            seen.subjects = seen.action.subjects + seen.added.ids
    elif got == "outside":
        attacker = entry.added.attacker
        if attacker and (clearance.owns(attacker) or (public and clearance.has_part(attacker, entry))):
            seen.added = Added(attacker=attacker)
        if texts := viewer.public_texts(entry):
            seen.subjects = tuple(named)
            seen.texts = {name: text for name, text in texts.items() if name not in ("note", "reason")}


def _add_the_undo(viewer: Getting, entry: Entry, undo: Undo, seen: SeenEntry) -> None:
    """It names only the targets that they get."""
    gotten = viewer.targets(entry)
    numbers = [target.number for target in gotten]
    direct = set(targets(entry)).issuperset(numbers)
    if isinstance(undo, Overturn):
        seen.action = Overturn(undo.entry, undo.text if viewer.reads(entry, "text") else "")
    elif not numbers or not direct:
        # With no entry, it is only called a correction: how many unseen undos lie between is not for them to know.
        seen.action = type(undo)()
    elif undo.scene is not None:
        seen.action = Undo(scene=undo.scene if undo.scene in numbers else numbers[0])
        seen.added = Added(ends_scene=entry.added.ends_scene)
    elif undo.session is not None:
        seen.action = Undo(session=undo.session, keep_time=undo.keep_time)
    else:
        seen.action = type(undo)(numbers[0]) if len(numbers) == 1 else Undo(entries=as_ranges(numbers))
    if (restores := entry.added.restores) and viewer.got(viewer.clearance.facts.entries[restores]):
        seen.added = Added(restores=restores)
    seen.events = [EntryUndone("", number) for number in numbers if direct]
    named = (who for one in viewer.corrected_by(entry) for who in one.subjects if viewer.clearance.has_part(who, one))
    seen.subjects = tuple(dict.fromkeys(named))


def _steps_in_place(viewer: Getting, corrected: CorrectedEntry, step: Step | None) -> Sequence[Step]:
    """The steps by whose difference an entry is told. There are none where its events tell all."""
    entry, clearance = corrected.entry, viewer.clearance
    got = viewer.got(entry)
    if entry.request or isinstance(entry.action, Review):
        return ()
    changing = {event.who for event in corrected.events if not isinstance(event, Remark)}
    if got == "whole" and not entry.replaces and all(clearance.is_whole_in(who, entry) for who in changing if who):
        return ()
    if step:
        return () if step.corrects else [step]
    # If an entry about a closed character showed anything, they would get it.
    shows_nothing = not (got or entry.replaces or TABLE in changing) and clearance.access(entry) == "outside"
    return clearance.facts.steps[entry.number] if got == "outside" or (changing and not shows_nothing) else ()


def _effects(viewer: Getting, entry: Entry, step: Step | None) -> Sequence[Step]:
    """What a correction did to the present."""
    if step:
        return [step] if step.corrects else ()
    return viewer.clearance.facts.effects[entry.number] if entry.correction else ()


def _add_changes(viewer: Getting, corrected: CorrectedEntry, got: Got, step: Step | None, seen: SeenEntry) -> None:
    clearance, entry = viewer.clearance, corrected.entry
    corrects = bool(entry.replaces) or isinstance(entry.action, Undo)
    if got and isinstance(entry.action, Adjust):
        seen.standing = _changes(viewer, entry, got, _steps_in_place(viewer, corrected, step))
    elif not corrects or got in ("whole", "own-part", "outside"):
        seen.happened = _changes(viewer, entry, got, _steps_in_place(viewer, corrected, step))
    # An entry that was put in the past can show nothing in its place, and still have changed what came after.
    brings_in = entry.held_in and entry.added.ends_scene
    if isinstance(entry.action, Undo) or brings_in or not (seen.action or seen.happened or seen.standing):
        seen.standing = _changes(viewer, entry, None, _effects(viewer, entry, step))
        corrects = corrects or bool(seen.standing and not seen.happened)
    seen.corrects = corrects and not (
        got and entry.replaces and clearance.is_public(entry) and not viewer.targets(entry)
    )
    for change in (*seen.happened.characters, *seen.standing.characters):
        seen.names[change.who] = characters.name(clearance, change.who)


def _changes(viewer: Getting, entry: Entry, got: Got, steps: Sequence[Step]) -> Changes:
    # Inside a private scene in the past, nothing has changed the present yet.
    if not steps or (steps[0].start.scene and viewer.clearance.is_shut_out_of(entry)):
        return Changes()
    clearance, changes, clocks = viewer.clearance, list[characters.Change](), []
    for step in steps:
        told_by_events = [
            who
            for who, _, _ in step.changed()
            if (
                clearance.is_whole_in(who, entry)
                if got == "whole"
                else got == "own-part" and clearance.sees_the_part_of(who, entry)
            )
        ]
        changes += characters.changes(clearance, entry, step, told_by_events)
        before, after = (replace(state.clock, scenes=()) for state in (step.before, step.after))
        if got != "whole" and before != after:
            clocks.append((before, after))
    return Changes(changes, clocks)


def _is_noticed(viewer: Getting, correction: CorrectedEntry, step: Step | None) -> bool:
    """A correction that they do not get can leave the present alone, and still change the past that they read."""
    entry = correction.entry
    if viewer.targets(entry):
        return True
    return bool(
        _changes(viewer, entry, None, [*_steps_in_place(viewer, correction, step), *_effects(viewer, entry, step)])
    )


def _mentions(viewer: Getting, numbers: Sequence[int], in_all: int = 0) -> Mentions:
    if not any(numbers):
        return Mentions()
    entries = viewer.clearance.facts.numbered(numbers[:MOST_MENTIONED])
    viewer.clearance.facts.prefetch(entries)
    first = [itself(viewer, CorrectedEntry(one, "stands", ())) if viewer.got(one) else one.number for one in entries]
    return Mentions(first, in_all or len(numbers))


def _add_mentions(viewer: Getting, entry: Entry, seen: SeenEntry) -> None:
    everything = viewer.clearance.everything
    if seen.action and entry.reviewed:
        is_limited = isinstance(entry.action, Undo) and not everything
        seen.targets = _mentions(viewer, [t.number for t in viewer.targets(entry)] if is_limited else entry.reviewed)
        seen.restores = _mentions(viewer, [seen.added.restores])
    if entry.replaces and viewer.got(viewer.clearance.facts.entries[entry.replaces]):
        seen.replaces = _mentions(viewer, [entry.replaces])
    if seen.action and entry.request and (scene := entry.played_in) and viewer.clearance.sees_scene(scene):
        seen.scene = viewer.clearance.scene_title(scene) or characters.UNTITLED
        seen.in_the_past = bool(entry.held_in)
    if seen.action and (entry.on or entry.after) and not entry.held_in:
        seen.on, seen.after = entry.on, _mentions(viewer, [entry.after])
        # An attack lapses with its scene, so only the end of its turn can have put it in the past.
        request = viewer.clearance.facts.entries[entry.approves] if entry.approves else None
        seen.in_its_own_turn = request is not None and isinstance(request.action, Attack)
    # A player reads of a revision on the entry that it revised, if they can see the difference.
    if entry.correction and everything:
        summary = entry.correction.summary()
        seen.revised = _mentions(viewer, summary.first_revised, summary.revised)
        seen.voided = _mentions(viewer, summary.first_voided, summary.voided)


def revisions(viewer: Getting, entry: Entry, said: Said) -> Iterator[tuple[Entry, Revision, Verb]]:
    """Those that they can see to matter."""
    before: Status = "held" if entry.held_in and entry.put_at and not entry.added.ends_scene else "stands"
    clearance, was = viewer.clearance, entry.events
    for by, revision, now in said.revisions:
        if revision.status != before:
            overturns = isinstance(by.action, Overturn) and by.action.entry == entry.number and viewer.got(by)
            brought_in = (before, revision.status) == ("held", "stands")
            yield by, revision, "overturned" if overturns else "brought-in" if brought_in else _VERBS[revision.status]
        elif revision.effect and viewer.got(entry) == "whole":
            # It may matter only to someone out of sight, and change a mere detail for the others.
            differing = revision.events if clearance.everything else differing_in_sum(was, now)
            if any(clearance.is_whole_in(who, entry) for who in differing if who):
                yield by, revision, "revised"
        before, was = revision.status, now


def _comment(viewer: Getting, verb: Verb, by: Entry) -> Comment:
    if not viewer.got(by):
        return Comment(verb, by.number)
    text = getattr(by.action, "text", "") if isinstance(by.action, Review) and viewer.reads(by, "text") else ""
    return Comment(verb, by.number, _text(viewer, by, "author"), text or _text(viewer, by, "reason"))


def _add_what_was_said(viewer: Getting, entry: Entry, said: Said, seen: SeenEntry) -> None:
    comments = {}
    for review in filter(viewer.got, said.reviews):
        action = review.action
        verb: Verb = (
            "disputed" if isinstance(action, Dispute) else "upheld" if isinstance(action, Uphold) else "overruled"
        )
        comments[review.number] = _comment(viewer, verb, review)
    # The newest revision that matters explains the entry as it now reads. `show` has them all.
    for by, _, verb in list(revisions(viewer, entry, said))[-1:]:
        # That would tell of a private scene, and of its end.
        if not (verb == "brought-in" and viewer.clearance.is_shut_out_of(entry)):
            comments[by.number] = _comment(viewer, verb, by)
    if said.settled and seen.action:
        way, by = said.settled.way, said.settled.by
        seen.settled = _comment(viewer, way, by)
        # Whoever asks reads who answered, however private the answer.
        if viewer.asked(entry) and by.names_author_to_asker:
            seen.settled = replace(seen.settled, author=by.author)
        if by.pending and way == "lapsed":
            seen.settled = Comment(way, by.number, text=by.pending.lapses[entry.number])
        approval = said.settled.as_approved
        if approval and approval.action != entry.action and viewer.got(approval) == "whole":
            seen.approved = itself(viewer, CorrectedEntry(approval, "stands", ()))
        if way not in TAKEN_OUT:
            comments[by.number] = seen.settled
    seen.comments = [comments[number] for number in sorted(comments)]
    seen.disputed = any(map(viewer.got, said.open_disputes))
