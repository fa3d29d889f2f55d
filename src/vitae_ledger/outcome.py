"""What recording gives back: the entry, in figures and in words."""

from msgspec import Struct

from vitae_ledger.answers import AnyView, LogEntry, RollView
from vitae_ledger.ledger.corrections.recorder import Proposal
from vitae_ledger.ledger.errors import Unconfirmed
from vitae_ledger.ledger.format.entries import AnyEvent, Entry
from vitae_ledger.ledger.remedies import Advice
from vitae_ledger.ledger.rules.fights.scenes import InAScene, Session
from vitae_ledger.ledger.rules.reviews import Review
from vitae_ledger.ledger.rules.state import MAIN_SCENE
from vitae_ledger.ledger.rules.time.dusk import Night
from vitae_ledger.views import CharacterView, character_views, differs
from vitae_ledger.wording import previews
from vitae_ledger.wording.events import details
from vitae_ledger.wording.headlines import headline


class Outcome(Struct, frozen=True):
    entry: int
    command: str
    headline: str
    details: list[str] = []
    events: list[AnyEvent] = []
    # Those whom it touched, after and before. One who is missing from a list was not there then.
    characters: list[AnyView] = []
    before: list[AnyView] = []
    date: str = ""
    turn: int = 0  # In the main scene, or in the side scene whose turn or initiative this entry is.
    roll: RollView | None = None
    # For a correction: the entries that leave or rejoin the story, and those that it changes.
    moved: list[str] = []
    revised: list[int] = []
    voided: list[int] = []
    consequences: list[str] = []
    changed_pools: list[str] = []
    advice: list[Advice] = []
    # Pass it to `record` as `confirmed` to record exactly this, with these dice.
    token: str = ""
    # Whether it is only a request, whether the table does not get it, and whether the safety net kept text back.
    pending: bool = False
    private: bool = False
    withheld: bool = False
    # The entry as the table reads it, if at all.
    told: LogEntry | None = None
    # What players are told or will see, where that is not simply the entry.
    visibility: list[str] = []
    # What a Storyteller is asked before it is recorded. A dry run and `yes` ask nothing, and have it only here.
    questions: list[str] = []


class NeedsConfirmation(Unconfirmed):
    """Nothing was recorded. `preview` says what would be."""

    def __init__(self, cause: str, code: str, preview: Outcome) -> None:
        super().__init__(cause, code)
        self.preview = preview


def outcome_of(proposal: Proposal, token: str, *, in_full: bool = False) -> Outcome:
    """As a Storyteller sees it. `in_full` lists every change, however many."""
    entry, before, after = proposal.entry, proposal.before, proposal.after

    def name(who: str) -> str:
        return proposal.names.get(who, "someone")

    now, earlier = _touched(proposal)
    preview = previews.Preview(name, in_full=in_full)
    revised, voided = (
        sorted(change.revision.entry for change in proposal.changes if change.revision.effect == effect)
        for effect in ("revised", "voided")
    )
    # One that comes back only to be void is among the consequences.
    void = set(voided)
    moved = preview.moved([one for one in proposal.moved if one.entry.number not in void])
    consequences = preview.consequences(proposal.changes)
    consequences += previews.moved_clock(before.clock, after.clock) if entry.correction else []
    changed_pools = preview.changed_pools(proposal.changes)
    advice = [advice for question in proposal.asked for advice in question.advice]
    if revised or voided:
        taken_out = [one.entry.number for one in proposal.moved if not isinstance(one.entry.action, Review)]
        overruling = f" {{overrules}} {'N' if entry.reviewed[1:] else taken_out[0]}" if taken_out else ""
        advice.append(Advice("To fix it from now on instead, and leave the past:", f"`adjust NAME ...{overruling}`."))
    if preview.left_out:
        advice.append(Advice("Not every change is listed.", "Before recording, {dry-run} shows them all."))
    return Outcome(
        entry=entry.number,
        command=entry.action.command,
        headline=headline(entry.action, entry.added, name) + _where(entry),
        details=details(entry.subjects, entry.events, name),
        events=list(entry.events),
        characters=[*now],
        before=[*earlier],
        date=after.clock.date.isoformat(),
        turn=after.clock.turn_in(entry.added.scene if isinstance(entry.action, InAScene) else MAIN_SCENE),
        roll=RollView.among(entry.events),
        moved=moved,
        revised=revised,
        voided=voided,
        consequences=consequences,
        changed_pools=changed_pools,
        advice=advice,
        token=token,
    )


def _where(entry: Entry) -> str:
    if not entry.after:
        return ""
    return f" (put on {entry.on})" if entry.on else f" (put after #{entry.after})"


def _touched(proposal: Proposal) -> tuple[list[CharacterView], list[CharacterView]]:
    """Those whom the entry touches, after it and before. Time touches everyone, so then only those whom it changes."""
    entry, before, after = proposal.entry, proposal.before, proposal.after
    touched = {*entry.subjects, *(event.who for event in entry.events), *after.gone}
    touched |= entry.correction.present.characters.keys() if entry.correction else set()
    now = character_views(filter(None, map(after.anyone, touched)), after)
    earlier = character_views(filter(None, map(before.characters.get, touched)), before)
    # A jump also lists the living whose healing has only moved on, as programs expect.
    if not isinstance(entry.action, Night | Session):
        return now, earlier
    by_id = {view.id: view for view in earlier}
    same = {view.id for view in now if not differs(view, by_id.get(view.id))}
    return [view for view in now if view.id not in same], [view for view in earlier if view.id not in same]
