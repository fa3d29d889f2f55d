"""The ties of blood: the Embrace, diablerie, and a bond that the Storyteller states."""

from typing import Annotated, Any

from msgspec import Meta

from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.ledger.limits import Amount, Key
from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.rules.blood.bonds import FULL_BOND
from vitae_ledger.ledger.rules.blood.collapse import die
from vitae_ledger.ledger.rules.blood.spending import pay_blood
from vitae_ledger.ledger.rules.events import Adjusted, BondStated, Embraced, ExtraStayed, Healed
from vitae_ledger.ledger.rules.people.traits import change_traits
from vitae_ledger.ledger.rules.ruling import Ruling, TwoCharacterAction
from vitae_ledger.ledger.rules.state import Character
from vitae_ledger.ledger.rules.track import Track

_NO_PATH = ("", "humanity", "path of humanity")


def _require_a_pool(ruling: Ruling, character: Character, generation: int) -> None:
    """Refuse a change to a `generation` for which neither the rules nor the character's sheet give a blood pool."""
    traits = character.traits
    if str(generation) not in ruling.rules.generations and None in (traits.max_blood, traits.per_turn):
        raise Refusal(
            f"{character.name} would be of generation {generation}, for which the rules have no blood pool.",
            "unknown_generation",
            "Give them one first, with `set {max-blood} N {per-turn} N`.",
            generation=generation,
        )


class Embrace(TwoCharacterAction, frozen=True, tag="embrace"):
    """The sire `who` makes a vampire of the `childe`: a mortal or ghoul who is alive, or has died since this dusk."""

    childe: Key

    reads_the_date = True
    second_character = "childe"

    def decide(self, ruling: Ruling) -> None:
        sire, childe = ruling.vampire(self.who, "give the Embrace"), ruling[self.childe]
        if childe.vampire:
            raise Refusal(f"{childe.name} is a vampire already.", "not_living", name=childe.name)
        if childe.dead and childe.died_on != ruling.tonight:
            raise Refusal(
                f"{childe.name} is dead, and not known to have died since this dusk.",
                "dead",
                "Put the Embrace on that night with {on}, or first use `adjust {alive}`.",
                name=childe.name,
            )
        generation = sire.traits.generation + 1
        _require_a_pool(ruling, childe, generation)
        pay_blood(ruling, self.who, 1, "embrace")
        ruling.emit(Embraced(childe.id, sire.id))
        changes: dict[str, Any] = {"kind": "vampire", "generation": generation, "embraced": ruling.tonight.year}
        if str(generation) in ruling.rules.generations:
            # The new generation's pool replaces any that the childe's sheet set.
            changes |= {key: None for key in ("max_blood", "per_turn") if getattr(childe.traits, key) is not None}
        change_traits(ruling, childe.id, changes)
        if (closed := childe.track - Track(childe.track.aggravated)).marked:
            ruling.emit(Healed(childe.id, closed, "embrace"))
        ruling.emit(Adjusted(childe.id, blood=min(1, ruling[childe.id].blood_pool(ruling.rules).pool)))
        if ruling[childe.id].extra:
            ruling.emit(ExtraStayed(childe.id))


class Diablerize(TwoCharacterAction, frozen=True, tag="diablerize"):
    """Destroys a drained and helpless vampire. The diablerist gains up to `generations`, and loses 1 Humanity.

    A diablerist who follows a Path loses no Humanity.
    """

    victim: Key
    generations: Amount = 1

    second_character = "victim"

    def decide(self, ruling: Ruling) -> None:
        diablerist = ruling.vampire(self.who, "commit diablerie")
        victim = ruling.vampire(self.victim, "can be diablerized")
        if victim.id == diablerist.id:
            raise Refusal(f"{victim.name} cannot diablerize themselves.", "same_character", name=victim.name)
        if not diablerist.can_act:
            raise Refusal(f"{diablerist.name} can take no action.", "helpless", name=diablerist.name)
        if victim.blood:
            raise Refusal(
                f"{victim.name} still has {victim.blood} blood.", "not_drained", "`drain` them first.", name=victim.name
            )
        if not (victim.incapacitated or victim.torpor or victim.staked):
            raise Refusal(
                f"{victim.name} can still resist. A victim must be Incapacitated, in torpor or staked.",
                "not_helpless",
                name=victim.name,
            )
        traits = diablerist.traits
        # Under the older rules, a Path's rating drops too.
        on_a_path = fold(traits.path) not in _NO_PATH and not ruling.added.older_rules
        changes = {} if on_a_path else {"humanity": max(0, traits.humanity - 1)}
        generation = max(victim.traits.generation, diablerist.traits.generation - self.generations)
        if generation < diablerist.traits.generation:
            _require_a_pool(ruling, diablerist, generation)
            changes["generation"] = generation
        if changes:
            change_traits(ruling, self.who, changes)
        die(ruling, victim.id)


class SetBond(TwoCharacterAction, frozen=True, tag="bond"):
    """Binds the thrall `who` to a `regnant`, as if the bond had reached `step` tonight. Step 0 breaks the bond."""

    regnant: Key
    step: Annotated[int, Meta(ge=0, le=FULL_BOND)]

    second_character = "regnant"

    def decide(self, ruling: Ruling) -> None:
        thrall = ruling.in_play(self.who)
        if self.regnant == self.who:
            raise Refusal(f"{thrall.name} cannot be bound to themselves.", "same_character", name=thrall.name)
        regnant = ruling.vampire(self.regnant, "hold a blood bond") if self.step else ruling[self.regnant]
        ruling.emit(BondStated(self.who, regnant.id, self.step))
