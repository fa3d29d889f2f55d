"""When to ask before recording, and the token that ties the answer to what was previewed."""

import os
from hashlib import sha256

import msgspec
from msgspec.structs import replace

from vitae_ledger.answers import Outcome
from vitae_ledger.commands.options import Options
from vitae_ledger.ledger.corrections.as_seen import AsSeen
from vitae_ledger.ledger.corrections.making.proposal import Proposal
from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.prose import count
from vitae_ledger.ledger.rules.people.roster import Import
from vitae_ledger.ledger.rules.reviews import Reveal
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.loading.source import Source


def fingerprint(action: Action, options: Options, seat: str) -> str:
    """The same for the same wish of the same person, however it is confirmed or sent."""
    wish = replace(options, yes=False, confirmed=None, dry_run=False, seed=None, key=None)
    return sha256(msgspec.json.encode((action, wish, seat), order="deterministic")).hexdigest()[:32]


def token(wish: str, seal: str, dice: str) -> str:
    return f"{wish}/{seal}/{dice}"


def dice_for(wish: str, options: Options) -> str:
    """One seed for every try, so that neither a race nor a second look throws the dice again."""
    previewed, _, rest = (options.confirmed or "").partition("/")
    return rest.partition("/")[2] if previewed == wish else options.seed or os.urandom(16).hex()


def questions(history: AsSeen, proposal: Proposal, outcome: Outcome, *, bare_undo: bool) -> list[tuple[str, str]]:
    """Each reason to ask, with its code."""
    entry, asked = proposal.entry, []
    for target in map(history.entry, entry.reviewed if bare_undo else ()):
        if fold(target.author) != fold(entry.author):
            asked.append(("anothers_entry", f"#{target.number} was recorded by {target.author}."))
    if exposed := _exposed(history, proposal):
        asked.append(("exposes_secret", f"This ends the secrecy of {', '.join(exposed)}."))
    if isinstance(entry.action, Reveal):
        asked.append(("reveals", "Players will be able to read this."))
    return [*asked, *about_later_entries(outcome), *proposal.questions]


def about_later_entries(outcome: Outcome) -> list[tuple[str, str]]:
    changed = len({*outcome.revised, *outcome.voided})
    return (
        [("changes_later_entries", f"This changes {count(changed, 'later entry', 'later entries')}.")]
        if changed
        else []
    )


def _exposed(history: AsSeen, proposal: Proposal) -> list[str]:
    """The secret characters whom it makes public, other than by saying so. It must not be appended yet."""
    entry, before = proposal.entry, proposal.before
    if not entry.correction and not isinstance(entry.action, Import):
        return []
    public = [
        who
        for who, turns in proposal.after.secrecy.characters.items()
        if turns[-1] == entry.number and len(turns) % 2 == 0
    ]
    gone = [who for who in public if who not in before.characters]
    retired = (one.character for one in Source(history).departures(gone).values() if not one.erased_by) if gone else ()
    return [character.name for character in (*filter(None, map(before.characters.get, public)), *retired)]


def why_it_lapsed(wish: str, confirmed: str) -> tuple[str, str]:
    if confirmed.partition("/")[0] == wish:
        return "moved_on", "The chronicle has moved on since the preview."
    return "not_previewed", "This is not what was previewed."
