"""Two ends of a scene in the past that take several entries: with its sleepers roused, and on to its next night."""

import datetime

from msgspec.structs import replace

from vitae_ledger.commands.options import Options
from vitae_ledger.ledger.corrections.making import past_scenes
from vitae_ledger.ledger.corrections.making.proposal import Proposal
from vitae_ledger.ledger.errors import BadInput, Refusal
from vitae_ledger.ledger.names import by_id
from vitae_ledger.ledger.rules.events import TorporEntered
from vitae_ledger.ledger.rules.fights.scenes import Scene, find_scene
from vitae_ledger.ledger.rules.state import PastScene, State, Torpor
from vitae_ledger.ledger.rules.time.dusk import Night
from vitae_ledger.ledger.rules.time.torpor import Awaken
from vitae_ledger.ledger.timeline.calendar import point_of
from vitae_ledger.ledger.timeline.timeline import Timeline
from vitae_ledger.loading.facts import Facts
from vitae_ledger.loading.source import Source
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
    """By id, whom a scene's end leaves in torpor until a night that has come, and that night. Append the end first."""
    if not (ending.entry.brings_in and ending.in_place):
        return {}
    torpors: list[tuple[str, Torpor]] = []
    for change in ending.changes:
        fell_before = {event.who for event in change.was.happened if isinstance(event, TorporEntered)}
        fall = (event for event in change.now if isinstance(event, TorporEntered) and event.who not in fell_before)
        torpors += [(event.who, event.torpor) for event in fall]
    # The scene can also keep a sleeper from rising as they did.
    for who, now in ending.after.characters.items():
        if now.torpor and (was := ending.before.characters.get(who)) and not was.torpor:
            torpors.append((who, now.torpor))
    found, first, last = dict[str, datetime.date](), ending.in_place[0].clock.date, ending.after.clock.date
    for night, who, since in sorted({(max(t.rises_on, first), who, t.since) for who, t in torpors if t.rises_on}):
        if night <= last and who not in found:
            sleeper = _at_the_end_of(timeline, night).characters.get(who)
            if sleeper and sleeper.torpor and sleeper.torpor.since == since:
                found[who] = night
    return found


def end_and_wake(timeline: Timeline, steps: Steps, action: Scene, options: Options) -> str:
    """Record `scene --end --wake`. Returns its headline."""
    scene = _open_in_the_past(timeline, action.end, "Leave out {wake}, and `awaken` them when their night comes.")
    # The awakenings are no part of the scene, so they would not keep its reason private.
    reason = options.reason if _the_table(timeline).sees_scene(scene.id) else ""
    ending = steps.take(replace(action, wake=False), options)
    signed = Options(author=options.author, reason=reason, private=options.private)
    for who, night in risings(timeline, ending.proposal).items():
        steps.take(Awaken(by_id(who), force=True), replace(signed, on=night))
    return ending.outcome.headline + ("" if steps.done[1:] else ", with nobody to rouse")


def next_night(timeline: Timeline, steps: Steps, action: Night, options: Options) -> str:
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
    options = replace(options, scene="", public=options.public or was_public)
    steps.take(Scene(end=by_id(scene.id)), replace(options, public=False))
    there = _at_the_end_of(timeline, night).characters
    if not (cast := tuple(by_id(who) for who in played if who in there and not there[who].dead)):
        raise Refusal(f"Nobody of {title} is left to play on {night}.", "no_cast", "End it with `scene {end} TITLE`.")
    steps.take(Scene(title, cast), replace(options, note="", on=night if night < tonight else None), marks=marks)
    return f"The side scene {title} moves on to {'tonight' if night == tonight else night}"
