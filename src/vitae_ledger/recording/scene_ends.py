"""Two ends of a scene in the past that take several entries: with its sleepers roused, and on to its next night."""

import datetime
from collections.abc import Iterable, Iterator
from operator import itemgetter

from msgspec.structs import replace

from vitae_ledger.answers.sentences import Sentence
from vitae_ledger.ledger.corrections.making import past_scenes
from vitae_ledger.ledger.corrections.making.proposal import Proposal
from vitae_ledger.ledger.errors import BadInput, Refusal
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.names import by_id
from vitae_ledger.ledger.rules.fights.scenes import Scene, find_scene
from vitae_ledger.ledger.rules.state import PastScene, State, Torpor
from vitae_ledger.ledger.rules.time.dusk import Night
from vitae_ledger.ledger.rules.time.torpor import Awaken
from vitae_ledger.ledger.timeline.calendar import point_of
from vitae_ledger.ledger.timeline.steps import Point
from vitae_ledger.ledger.timeline.timeline import Timeline
from vitae_ledger.loading.facts import Facts
from vitae_ledger.loading.source import Source
from vitae_ledger.recording.options import Options
from vitae_ledger.recording.privacy import NO_MARKS, marks_to_go_on_with
from vitae_ledger.recording.steps import Steps
from vitae_ledger.visibility.clearance import Clearance
from vitae_ledger.visibility.viewer import Viewer


def _open_in_the_past(timeline: Timeline, title: str, remedy: str) -> PastScene:
    if scene := past_scenes.named(timeline, title):
        return scene
    side = find_scene(timeline.present().clock, title)
    raise Refusal(f"The side scene {side.title} is not in the past.", "not_in_the_past", remedy)


def _the_table(timeline: Timeline) -> Clearance:
    return Clearance(Facts(Source(timeline)), Viewer("table", timeline.present().group))


def _at_the_end_of(timeline: Timeline, night: datetime.date) -> State:
    return timeline.state_at(point_of(timeline, night, as_seen=False))


def risings(timeline: Timeline, ending: Proposal) -> dict[str, datetime.date]:
    """Whom `wake` would rouse after a scene's end, by id, and on which night. The end must be appended already."""
    if not (ending.entry.brings_in and ending.in_place):
        return {}
    scene, (closing, ended) = ending.entry.held_in, ending.in_place
    began = timeline.state_at(Point(_first_opening(timeline, scene).place, timeline.head))
    cast = (who for who, one in closing.characters.items() if one.scene == scene)
    # What the scene did can also send someone into torpor later, or keep them from rising as they did.
    sleepers = [
        *_newly_asleep(cast, began, ended),
        *_newly_asleep(ending.after.characters, ending.before, ending.after),
    ]
    found: dict[str, datetime.date] = {}
    for who, torpor in sleepers:
        if who not in found and (night := _night_to_rise(timeline, who, torpor, ended.clock.date)):
            found[who] = night
    return dict(sorted(found.items(), key=itemgetter(1)))


def _first_opening(timeline: Timeline, scene: str) -> Entry:
    """The entry that began a thread. `night --in` records each later opening just after the end of the night before."""
    title, opening = past_scenes.standing_title(timeline, scene), timeline.entry(int(scene))
    while (end := timeline.entry(opening.number - 1)).brings_in:
        if past_scenes.standing_title(timeline, end.held_in) != title:
            break
        opening = timeline.entry(int(end.held_in))
    return opening


def _newly_asleep(ids: Iterable[str], before: State, after: State) -> Iterator[tuple[str, Torpor]]:
    for who in ids:
        was, now = (one and one.torpor for one in (before.characters.get(who), after.characters.get(who)))
        if now and not (was and (was.since, was.rises_on) == (now.since, now.rises_on)):
            yield who, now


def _night_to_rise(timeline: Timeline, who: str, torpor: Torpor, earliest: datetime.date) -> datetime.date | None:
    """The night on which a torpor may end. None if that has not come, or by then it is over or they are staked."""
    while torpor.rises_on and (night := max(torpor.rises_on, earliest)) <= timeline.present().clock.date:
        sleeper = _at_the_end_of(timeline, night).characters.get(who)
        if not (sleeper and sleeper.torpor) or sleeper.staked:
            return None
        # A later entry may have lengthened it.
        if (torpor := sleeper.torpor).rises_on and torpor.rises_on <= night:
            return night
    return None


def end_and_wake(timeline: Timeline, steps: Steps, action: Scene, options: Options) -> Sentence:
    """Record `scene --end --wake`. Returns its headline."""
    scene = _open_in_the_past(timeline, action.end, "Leave out {wake}, and `awaken` them when their night comes.")
    # The awakenings are no part of the scene, so they would not keep its reason private.
    reason = options.reason if _the_table(timeline).sees_scene(scene.id) else ""
    ending = steps.take(replace(action, wake=False), options)
    signed = Options(author=options.author, reason=reason, private=options.private)
    for who, night in risings(timeline, ending.proposal).items():
        steps.take(Awaken(by_id(who), force=True), replace(signed, on=night))
    return Sentence("headline", ending.outcome.headline + ("" if steps.done[1:] else ", with nobody to rouse"))


def next_night(timeline: Timeline, steps: Steps, action: Night, options: Options) -> Sentence:
    """Record `night --in`. Returns its headline."""
    if action != Night() or options.back_dated:
        raise BadInput("", "conflicting_fields", "With {in}, no time passes for the chronicle, so give nothing else.")
    remedy = "To move on without it, use `night` with {keep-scenes} and no {in}."
    scene = _open_in_the_past(timeline, options.scene, remedy)
    title, closing = past_scenes.title_of(timeline, scene), timeline.scene(scene).closing()
    night, tonight = closing.clock.date + datetime.timedelta(1), timeline.present().clock.date
    if night > tonight:
        raise Refusal(f"{title} has reached tonight.", "not_in_the_past", "First pass a `night` for the chronicle.")
    table = _the_table(timeline)
    played = [who for who, one in closing.characters.items() if one.scene == scene.id and not one.extra]
    marks = NO_MARKS if options.public else marks_to_go_on_with(table, scene.id, played)
    was_public = not options.private and table.is_public(table.facts.openings[scene.id][-1])
    # The opening may be public unasked, so it has the note only if that is meant to be read.
    kept_note, shown_note = ("", options.note) if options.public else (options.note, "")
    steps.take(Scene(end=by_id(scene.id)), replace(options, scene="", note=kept_note, public=False))
    options = replace(options, scene="", note=shown_note, public=options.public or was_public)
    there = _at_the_end_of(timeline, night).characters
    if not (cast := tuple(by_id(who) for who in played if who in there and not there[who].dead)):
        raise Refusal(f"Nobody of {title} is left to play on {night}.", "no_cast", "End it with `scene {end} TITLE`.")
    steps.take(Scene(title, cast), replace(options, on=night if night < tonight else None), marks=marks)
    moved_on = f"The side scene {title} moves on to {'tonight' if night == tonight else night}"
    return Sentence("headline", moved_on, dates=(night,))
