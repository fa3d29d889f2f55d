"""Redacting one entry for one viewer. `redact` is the way in, and its result is a `SeenEntry`."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from vitae_ledger.ledger.corrections.jumps import differing_in_sum
from vitae_ledger.ledger.format.entries import Entry, Revision, Status
from vitae_ledger.ledger.rules import events as e
from vitae_ledger.ledger.rules.added import Added
from vitae_ledger.ledger.rules.events import TABLE
from vitae_ledger.ledger.rules.fights.attacks import Attack
from vitae_ledger.ledger.rules.people.roster import Add, Adjust, Condition, SetTraits
from vitae_ledger.ledger.rules.people.table import ChangeRules
from vitae_ledger.ledger.rules.reviews import Dispute, Overturn, Review, Undo, Uphold, as_ranges
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.scenes import Scene
from vitae_ledger.ledger.rules.state import SHEET_TEXTS, State, arrival_order
from vitae_ledger.ledger.timeline.amendments import TAKEN_OUT, CorrectedEntry
from vitae_ledger.ledger.timeline.steps import Step
from vitae_ledger.loading.facts import FollowUps, involved, is_vast, targets
from vitae_ledger.visibility import allowed, characters
from vitae_ledger.visibility.clearance import Clearance
from vitae_ledger.visibility.entry_clearance import WITH_EVENTS, EntryClearance, ShownAs
from vitae_ledger.visibility.seen import Comment, Mentions, SeenEntry, Verb, ViewChange, VisibleChanges
from vitae_ledger.visibility.texts import action_texts, entry_texts, is_rules_word, scene_field

MOST_MENTIONED = 5
_VERBS: dict[Status, Verb] = {
    "stands": "restored",
    "undone": "undone",
    "replaced": "replaced",
    "void": "void",
    "held": "held",
}


def redact(
    clearance: EntryClearance,
    table: EntryClearance,
    corrected: CorrectedEntry,
    follow_ups: FollowUps | None = None,
    step: Step | None = None,
) -> SeenEntry | None:
    """Return an entry with only what the viewer may see, or None if the viewer is told nothing of it.

    `table` is the table's clearance, which sets the marks such as `private`. `follow_ups` become the entry's comments.
    In a replay, `step` is the only source of its changes, and gives a Storyteller the names of that time.
    """
    entry, shown_as = corrected.entry, clearance.shown_as(corrected.entry)
    seen = _redact_own_fields(clearance, corrected, shown_as, step.after if step else None)
    if not clearance.sees_everything:
        _add_changes(clearance, corrected, shown_as, step, seen)
    if shown_as:
        if entry.correction or entry.put_at or entry.request or entry.on or entry.reviewed:
            _add_mentions(clearance, entry, seen)
        _add_privacy_marks(clearance, table, entry, seen)
    elif not (seen.happened or seen.standing or (seen.corrects and _changes_what_is_seen(clearance, corrected, step))):
        return None
    if follow_ups:
        _add_follow_ups(clearance, entry, follow_ups, seen)
    return seen


def _add_privacy_marks(clearance: EntryClearance, table: EntryClearance, entry: Entry, seen: SeenEntry) -> None:
    """Fill in `seen` with how much of the entry is hidden from the table."""
    for_the_table = table.shown_as(entry)
    seen.private, seen.closed = for_the_table is None, for_the_table in ("outside", "own-part")
    # A player is not told that an entry has more characters in it than the player can see.
    seen.partly = clearance.sees_everything and is_partly_private(table, entry)
    seen.for_the_cast = seen.private and table.is_only_for_the_cast(entry)
    # The reason for a correction can be hidden by its targets, with no mark of its own.
    may_withhold = entry.private_texts or (entry.reason and not seen.private and (is_vast(entry) or targets(entry)))
    if may_withhold and clearance.shown_as(entry) == "whole":
        texts = (name for name in entry_texts(entry) if name != "author")
        table_reads = table.may_read if for_the_table == "whole" else table.is_text_open
        seen.withheld = any(clearance.may_read(entry, name) and not table_reads(entry, name) for name in texts)


def is_partly_private(table: EntryClearance, entry: Entry) -> bool:
    """Whether the table sees an entry, but not the whole part of every character whom the entry names."""
    if (shown_as := table.shown_as(entry)) != "whole":
        return bool(shown_as)
    attacker = entry.added.attacker
    sees = table.may_name if isinstance(entry.action, (Review, Scene)) else table.is_whole_in
    for who in entry.action.reads + entry.added.ids:
        if not sees(who, entry):
            return True
    return bool(attacker) and not table.may_name(attacker, entry)


def redact_alone(clearance: EntryClearance, corrected: CorrectedEntry, then: State | None = None) -> SeenEntry:
    """Redact an entry without mentioning any other entry, which is enough for its headline."""
    shown_as = clearance.shown_as(corrected.entry)
    seen = _redact_own_fields(clearance, corrected, shown_as, then)
    if shown_as == "outside":
        _add_changes(clearance, corrected, shown_as, None, seen)
    seen.corrects = seen.corrects or shown_as == "correction"
    return seen


def redact_action_only(clearance: EntryClearance, corrected: CorrectedEntry) -> SeenEntry:
    """Redact an entry's action, events and texts, and skip the costly work of finding what it changes in view."""
    return _redact_own_fields(clearance, corrected, clearance.shown_as(corrected.entry), None)


def _redact_own_fields(
    clearance: EntryClearance, corrected: CorrectedEntry, shown_as: ShownAs, then: State | None
) -> SeenEntry:
    """Start a `SeenEntry` from what the entry itself holds: its action, events, names and texts."""
    entry = corrected.entry
    seen = SeenEntry(number=entry.number, status=corrected.status, command="outside" if shown_as else "hidden")
    if clearance.sees_everything:
        seen.action = _redact_action(clearance, entry, with_text=True)[0] if entry.added.scene else entry.action
        seen.added, seen.events = entry.added, list(corrected.events)
        seen.subjects, about = entry.subjects, involved(entry, corrected.events)
    else:
        _add_the_action(clearance, corrected, shown_as, seen)
        about = {*seen.subjects, seen.added.attacker, *(event.who for event in seen.events)} - {""}
    if seen.events and corrected.events is not entry.events:
        rolling = {event.who for event in seen.events if type(event) is e.Rolled}
        seen.announced = [event for event in entry.events if type(event) is e.Rolled and event.who in rolling]
    # A vast undo can be about thousands of departed characters, and its wording names none of them.
    is_nameless = clearance.sees_everything and is_vast(entry)
    seen.names = {who: "" if is_nameless else characters.name(clearance, who, then) for who in about}
    if seen.action:
        seen.command, seen.approves, seen.requested_by = entry.action.command, entry.approves, entry.requested_by
    if isinstance(seen.action, Undo) and seen.added.ends_scene and clearance.sees_scene(entry.added.scene):
        seen.discarded = clearance.scene_title(entry.added.scene)
    if shown_as:
        seen.request = entry.request
        seen.author = _text(clearance, entry, "author")
        if entry.note or entry.reason:
            seen.note, seen.reason = _text(clearance, entry, "note"), _text(clearance, entry, "reason")
        if seen.action or seen.author:
            seen.recorded_at, seen.via = entry.recorded_at, entry.via
    return seen


def _text(clearance: EntryClearance, entry: Entry, name: str) -> str:
    """Return the entry's "author", "note" or "reason" if the viewer may read it, and otherwise ""."""
    text: str = getattr(entry, name)
    return text if text and clearance.may_read(entry, name) else ""


def _add_the_action(clearance: EntryClearance, corrected: CorrectedEntry, shown_as: ShownAs, seen: SeenEntry) -> None:
    """Fill in `seen` with as much of the action, events and subjects as a player may see."""
    entry = corrected.entry
    public, named = clearance.is_public(entry), (who for who in entry.subjects if clearance.may_name(who, entry))
    if shown_as and isinstance(entry.action, Undo):
        _add_the_undo(clearance, entry, entry.action, seen)
    elif shown_as in WITH_EVENTS:
        seen.action, seen.added = _redact_action(clearance, entry, with_text=shown_as == "whole" or public)
        seen.events = _redact_events(clearance, entry, corrected.events, own_only=shown_as != "whole")
        if isinstance(entry.action, Review):
            seen.subjects = tuple(named) if clearance.visible_targets(entry) else ()
        else:
            seen.subjects = seen.action.subjects + seen.added.ids
    elif shown_as == "outside":
        attacker = entry.added.attacker
        if attacker and (clearance.owns(attacker) or (public and clearance.may_name(attacker, entry))):
            seen.added = Added(attacker=attacker)
        if texts := clearance.public_texts(entry):
            seen.subjects = tuple(named)
            seen.texts = {name: text for name, text in texts.items() if name not in ("note", "reason")}


def _add_the_undo(clearance: EntryClearance, entry: Entry, undo: Undo, seen: SeenEntry) -> None:
    """Fill in `seen` with an undo that is rewritten to name only the targets that the viewer sees."""
    visible = clearance.visible_targets(entry)
    numbers = [target.number for target in visible]
    direct = set(targets(entry)).issuperset(numbers)
    if isinstance(undo, Overturn):
        seen.action = Overturn(undo.entry, undo.text if clearance.may_read(entry, "text") else "")
    elif not numbers or not direct:
        # An undo with no entry is worded as a correction, which hides how many unseen undos lie between.
        seen.action = type(undo)()
    elif undo.scene is not None:
        seen.action = Undo(scene=undo.scene if undo.scene in numbers else numbers[0])
        seen.added = Added(ends_scene=entry.added.ends_scene)
    elif undo.session is not None:
        seen.action = Undo(session=undo.session, keep_time=undo.keep_time)
    else:
        seen.action = type(undo)(numbers[0]) if len(numbers) == 1 else Undo(entries=as_ranges(numbers))
    if (restores := entry.added.restores) and clearance.shown_as(clearance.facts.entries[restores]):
        seen.added = Added(restores=restores)
    seen.events = [e.EntryUndone("", number) for number in numbers if direct]
    named = (who for one in clearance.corrected_by(entry) for who in one.subjects if clearance.may_name(who, one))
    seen.subjects = tuple(dict.fromkeys(named))


# Actions and events


def _redact_action(clearance: Clearance, entry: Entry, *, with_text: bool) -> tuple[Action, Added]:
    """Return the entry's action and its `Added`, without hidden characters, dice or unreadable text."""
    action, added = entry.action, entry.added
    if added.scene and (field := scene_field(action)):
        action = replace(action, **{field: clearance.scene_title(added.scene)})
    if clearance.sees_everything:
        return action, added
    if unread := [name for name in action_texts(entry) if not (with_text and clearance.is_text_open(entry, name))]:
        action = replace(action, **{name: getattr(action, name)[:0] for name in unread})
    if action.shown_by_character:
        # Where a closed character is can be seen, but what happens to that character shows only from outside.
        in_plain_view = isinstance(action, Scene) or clearance.sees_the_order(action)
        is_named = clearance.may_name if in_plain_view else clearance.is_whole_in
        action = action.limited_to([who for who in action.subjects if is_named(who, entry)])
    if isinstance(action, ChangeRules) and not clearance.is_text_open(entry, "settings"):
        action = ChangeRules()
    ids = tuple(who for who in added.ids if clearance.is_whole_in(who, entry))
    if isinstance(action, Add):
        name = characters.name(clearance, ids[0])
        action = replace(action, name=action.name if action.count and name.startswith(action.name) else name)
    if isinstance(action, SetTraits):
        action = replace(action, traits={})
    if isinstance(action, Attack) and not clearance.is_own_entry(entry):
        action = _redact_attack(clearance, entry, action)
    attacker = added.attacker if added.attacker and clearance.may_name(added.attacker, entry) else ""
    if added.attacker and not attacker and hasattr(action, "attacker"):
        action = replace(action, attacker="someone")
    formerly = added.formerly if added.formerly and clearance.is_text_open(entry, "formerly") else ""
    return action, Added(ids=ids, attacker=attacker, formerly=formerly, scene=added.scene, ends_scene=added.ends_scene)


def _redact_attack(clearance: Clearance, entry: Entry, attack: Attack) -> Attack:
    """Return an attack with only its visible characters, weapon and maneuvers.

    The rolls are shown through the events. A request has no events, so it is returned whole if both characters are
    seen.
    """
    who, target = (one if clearance.may_name(one, entry) else "" for one in (attack.who, attack.target))
    return (
        attack if entry.request and who and target else Attack(who, target, attack.weapon, maneuvers=attack.maneuvers)
    )


def _redact_events(
    clearance: Clearance, entry: Entry, happened: Iterable[e.Event], *, own_only: bool = False
) -> list[e.Event]:
    """Return the events that the viewer may see, each redacted. `own_only` is for an entry shown as "own-part"."""
    if clearance.sees_everything:
        return list(happened)
    if entry.action.reads_each_character:
        # Sorted, since otherwise a hidden event could move a character up the list.
        happened = sorted(happened, key=lambda event: arrival_order(event.who) if event.who else ())
    if isinstance(entry.action, Condition) and not clearance.is_whole_in(entry.action.who, entry):
        # The entry is public. That shows the condition's name, but not what it does to a closed sheet.
        named = (one for one in happened if isinstance(one, e.ConditionGained | e.ConditionCleared))
        return [type(one)(one.who, one.condition) for one in named if clearance.is_text_open(entry, "text")]
    sees = clearance.sees_the_part_of if own_only else clearance.is_whole_in
    shown = (
        _redact_event(clearance, entry, event)
        for event in happened
        if type(event) in allowed.EVENTS and (sees(event.who, entry) if event.who else not own_only)
    )
    return [event for event in shown if event is not None]


def _redact_event(clearance: Clearance, entry: Entry, event: e.Event) -> e.Event | None:
    """Return an event without its hidden text, or None if the whole event is hidden."""
    match event:
        case e.SceneOpened():
            return event if clearance.is_text_open(entry, "title") else replace(event, title="")
        case e.SceneEnded() if event.scene:
            return event if clearance.sees_scene(event.scene) else None
        case e.SceneJoined():
            # `keeps_the_turn` would show that the character has acted in this turn, even if only in private.
            return replace(event, keeps_the_turn=False)
        case e.ConditionGained():
            return event if is_rules_word(event.condition, entry) or clearance.is_text_open(entry, "text") else None
        case e.ConditionCleared():
            named = (
                clearance.is_public(entry) and "text" in action_texts(entry) and clearance.is_text_open(entry, "text")
            )
            return event if named or clearance.sees_cleared(entry, event) else None
        case e.CharacterAdded():
            texts = {
                key: getattr(event.traits, key) if clearance.is_text_open(entry, key) else "" for key in SHEET_TEXTS
            }
            return replace(event, traits=characters.traits(clearance, event.who, event.traits, texts))
        case e.TraitsChanged():
            keys = [*allowed.TRAITS, *(key for key in SHEET_TEXTS if clearance.is_text_open(entry, key))]
            if event.changes.get("name") == characters.name(clearance, event.who):
                keys.append("name")
            return replace(event, changes={key: value for key, value in event.changes.items() if key in keys})
    return event


# Changes in view, which a player is shown instead of hidden events


def _steps_in_place(clearance: EntryClearance, corrected: CorrectedEntry, step: Step | None) -> Sequence[Step]:
    """Return the entry's steps at its place in the story, or nothing if there is no need to compare their states."""
    entry = corrected.entry
    shown_as = clearance.shown_as(entry)
    if entry.request or isinstance(entry.action, Review):
        return ()
    changing = {event.who for event in corrected.events if not isinstance(event, e.Remark)}
    if shown_as == "whole" and not entry.replaces and all(clearance.is_whole_in(who, entry) for who in changing if who):
        return ()
    if step:
        return () if step.corrects else [step]
    # If an entry about a closed character changed anything in view, it would be shown as "outside".
    shows_nothing = not (shown_as or entry.replaces or TABLE in changing) and clearance.access(entry) == "outside"
    return clearance.facts.steps[entry.number] if shown_as == "outside" or (changing and not shows_nothing) else ()


def _effects(clearance: EntryClearance, entry: Entry, step: Step | None) -> Sequence[Step]:
    """Return the steps by which a correction changed the present."""
    if step:
        return [step] if step.corrects else ()
    return clearance.facts.effects[entry.number] if entry.correction else ()


def _add_changes(
    clearance: EntryClearance, corrected: CorrectedEntry, shown_as: ShownAs, step: Step | None, seen: SeenEntry
) -> None:
    """Fill in `seen` with what a player can see the entry change, at its place in the story or in the present."""
    entry = corrected.entry
    corrects = bool(entry.replaces) or isinstance(entry.action, Undo)
    if shown_as and isinstance(entry.action, Adjust):
        seen.standing = _changes(clearance, entry, shown_as, _steps_in_place(clearance, corrected, step))
    elif not corrects or shown_as in ("whole", "own-part", "outside"):
        seen.happened = _changes(clearance, entry, shown_as, _steps_in_place(clearance, corrected, step))
    # An entry that was put in the past can change nothing in view at its place, and still change the present.
    if isinstance(entry.action, Undo) or entry.brings_in or not (seen.action or seen.happened or seen.standing):
        seen.standing = _changes(clearance, entry, None, _effects(clearance, entry, step))
        corrects = corrects or bool(seen.standing and not seen.happened)
    # A public replacement of a hidden entry reads as a new entry, since the viewer never saw what it corrects.
    is_new = shown_as and entry.replaces and clearance.is_public(entry) and not clearance.visible_targets(entry)
    seen.corrects = corrects and not is_new
    for change in (*seen.happened.characters, *seen.standing.characters):
        seen.names[change.who] = characters.name(clearance, change.who)


def _changes(clearance: EntryClearance, entry: Entry, shown_as: ShownAs, steps: Sequence[Step]) -> VisibleChanges:
    """Return the changes in view across `steps`, apart from those that the entry's visible events already tell."""
    # Inside a private scene in the past, nothing has changed the present yet.
    if not steps or (steps[0].start.scene and clearance.is_shut_out_of(entry)):
        return VisibleChanges()

    def is_told_by_events(who: str) -> bool:
        if shown_as == "whole":
            return clearance.is_whole_in(who, entry)
        return shown_as == "own-part" and clearance.sees_the_part_of(who, entry)

    changes, clocks = list[ViewChange](), []
    for step in steps:
        told_by_events = [who for who, _, _ in step.changed() if is_told_by_events(who)]
        changes += characters.changes(clearance, entry, step, told_by_events)
        before, after = (replace(state.clock, scenes=()) for state in (step.before, step.after))
        if shown_as != "whole" and before != after:
            clocks.append((before, after))
    return VisibleChanges(changes, clocks)


def _changes_what_is_seen(clearance: EntryClearance, correction: CorrectedEntry, step: Step | None) -> bool:
    """Whether a hidden correction changes anything that the viewer sees, even if only in the past."""
    entry = correction.entry
    if clearance.visible_targets(entry):
        return True
    steps = [*_steps_in_place(clearance, correction, step), *_effects(clearance, entry, step)]
    return bool(_changes(clearance, entry, None, steps))


# Other entries: those that an entry mentions, and those that follow it up


def _mentions(clearance: EntryClearance, numbers: Sequence[int], in_all: int = 0) -> Mentions:
    """Redact the first few of these entries for a mention. `in_all` is their count, if `numbers` has only some."""
    if not any(numbers):
        return Mentions()
    entries = clearance.facts.numbered(numbers[:MOST_MENTIONED])
    clearance.facts.prefetch(entries)
    first = [
        redact_alone(clearance, CorrectedEntry(one, "stands", ())) if clearance.shown_as(one) else one.number
        for one in entries
    ]
    return Mentions(first, in_all or len(numbers))


def _add_mentions(clearance: EntryClearance, entry: Entry, seen: SeenEntry) -> None:
    """Fill in `seen` with the other entries that `entry` refers to, and with a request's scene."""
    sees_everything = clearance.sees_everything
    if seen.action and entry.reviewed:
        is_limited = isinstance(entry.action, Undo) and not sees_everything
        seen.targets = _mentions(
            clearance, [t.number for t in clearance.visible_targets(entry)] if is_limited else entry.reviewed
        )
        seen.restores = _mentions(clearance, [seen.added.restores])
    if entry.replaces and clearance.shown_as(clearance.facts.entries[entry.replaces]):
        seen.replaces = _mentions(clearance, [entry.replaces])
    if seen.action and entry.request and (scene := entry.played_in) and clearance.sees_scene(scene):
        seen.scene = clearance.scene_title(scene) or characters.UNTITLED
        seen.in_the_past = bool(entry.held_in)
    if seen.action and (entry.on or entry.after) and not entry.held_in:
        seen.on, seen.after = entry.on, _mentions(clearance, [entry.after])
        # An attack lapses with its scene, so an approved one can be in the past only because its turn had ended.
        request = clearance.facts.entries[entry.approves] if entry.approves else None
        seen.in_its_own_turn = request is not None and isinstance(request.action, Attack)
    # A player is told of a revision on the revised entry instead, and only if the difference is in view.
    if entry.correction and sees_everything:
        summary = entry.correction.summary()
        seen.revised = _mentions(clearance, summary.first_revised, summary.revised)
        seen.voided = _mentions(clearance, summary.first_voided, summary.voided)


def revisions(clearance: EntryClearance, entry: Entry, follow_ups: FollowUps) -> Iterator[tuple[Entry, Revision, Verb]]:
    """Yield each revision of an entry that the viewer can notice, with the correction that made it and its verb."""
    before: Status = "held" if entry.is_placed_in_a_scene and not entry.brings_in else "stands"
    was = entry.events
    for by, revision, now in follow_ups.revisions:
        if revision.status != before:
            overturns = isinstance(by.action, Overturn) and by.action.entry == entry.number and clearance.shown_as(by)
            brought_in = (before, revision.status) == ("held", "stands")
            yield by, revision, "overturned" if overturns else "brought-in" if brought_in else _VERBS[revision.status]
        elif revision.effect and clearance.shown_as(entry) == "whole":
            # A revision may matter only to a hidden character, and change a mere detail for the others.
            differing = revision.events if clearance.sees_everything else differing_in_sum(was, now)
            if any(clearance.is_whole_in(who, entry) for who in differing if who):
                yield by, revision, "revised"
        before, was = revision.status, now


def _comment(clearance: EntryClearance, verb: Verb, by: Entry) -> Comment:
    """Return the comment that the later entry `by` makes, with its author and text if the viewer may read them."""
    if not clearance.shown_as(by):
        return Comment(verb, by.number)
    text = getattr(by.action, "text", "") if isinstance(by.action, Review) and clearance.may_read(by, "text") else ""
    return Comment(verb, by.number, _text(clearance, by, "author"), text or _text(clearance, by, "reason"))


def _add_follow_ups(clearance: EntryClearance, entry: Entry, follow_ups: FollowUps, seen: SeenEntry) -> None:
    """Fill in `seen` with the entry's visible disputes, its newest revision, and how it was settled."""
    comments = {}
    for review in filter(clearance.shown_as, follow_ups.reviews):
        action = review.action
        verb: Verb = (
            "disputed" if isinstance(action, Dispute) else "upheld" if isinstance(action, Uphold) else "overruled"
        )
        comments[review.number] = _comment(clearance, verb, review)
    # The newest visible revision explains the entry as it now reads. `show` lists them all.
    for by, _, verb in list(revisions(clearance, entry, follow_ups))[-1:]:
        # The comment would give away a private scene and its end.
        if not (verb == "brought-in" and clearance.is_shut_out_of(entry)):
            comments[by.number] = _comment(clearance, verb, by)
    if follow_ups.settled and seen.action:
        way, by = follow_ups.settled.way, follow_ups.settled.by
        seen.settled = _comment(clearance, way, by)
        # The player who asked reads who answered, however private the answer is.
        if clearance.is_author_of(entry) and by.names_author_to_asker:
            seen.settled = replace(seen.settled, author=by.author)
        if by.pending and way == "lapsed":
            seen.settled = Comment(way, by.number, text=by.pending.lapses[entry.number])
        approval = follow_ups.settled.as_approved
        if approval and approval.action != entry.action and clearance.shown_as(approval) == "whole":
            seen.approved = redact_alone(clearance, CorrectedEntry(approval, "stands", ()))
        if way not in TAKEN_OUT:
            comments[by.number] = seen.settled
    seen.comments = [comments[number] for number in sorted(comments)]
    seen.disputed = any(map(clearance.shown_as, follow_ups.open_disputes))
