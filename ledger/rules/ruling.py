"""What every rule is written with: the action it decides, and the ruling it builds."""

from collections.abc import Callable, Collection
from typing import ClassVar, Self

from msgspec import Struct
from msgspec.structs import replace

from vitae_ledger.ledger.errors import BadInput, Refusal
from vitae_ledger.ledger.limits import MAX_DICE, Key
from vitae_ledger.ledger.prose import count
from vitae_ledger.ledger.rules.added import Added
from vitae_ledger.ledger.rules.dice import GivenRoll, ReusedDice, Score, Thrower, score
from vitae_ledger.ledger.rules.events import Event, PoolTerms, Rolled
from vitae_ledger.ledger.rules.settings import Rules
from vitae_ledger.ledger.rules.state import Character, State

# From a character's id to the name that the reader knows them by.
Namer = Callable[[str], str]
# From what was typed to the id of the one character that it means.
Finder = Callable[[str], str]


class Action(Struct, frozen=True, tag_field="command", omit_defaults=True, kw_only=True):
    """What the table declared, and nothing that the ledger adds. The catalogue lists each kind."""

    # What a correction needs to know of a rule, besides its subjects.
    reads_each_character: ClassVar[bool] = False
    reads_the_roster: ClassVar[bool] = False
    reads_the_date: ClassVar[bool] = False
    # Such an entry is never undone, replaced, back-dated or decided again.
    outside_the_story: ClassVar[bool] = False

    @property
    def command(self) -> str:
        return str(self.__struct_config__.tag)

    @property
    def subjects(self) -> tuple[str, ...]:
        """The characters that it names, the one who acts first. An attacker is not among them."""
        return ()

    @property
    def reads(self) -> tuple[str, ...]:
        """Its subjects, and then any other whom it names and whose state it depends on."""
        return self.subjects

    def notices(self, was: Character | None, now: Character | None, rules: Rules) -> bool:
        """For one that reads each character: whether this difference in one of them could change its events."""
        return True

    @property
    def shown_by_character(self) -> bool:
        """Whether a player is shown it character by character, and not whole or not at all."""
        return self.reads_each_character

    def limited_to(self, ids: Collection[str]) -> Self:
        """The action with only these among those that it lists, for the headline of one who sees no others."""
        return self

    def check(self) -> None:
        """Raises if its values make no sense together. Only an action that is newly entered is checked."""

    def bound(self, find: Finder) -> Self:
        """The action as it is stored, with ids for names."""
        return self

    def with_rolls_of(self, former: "Action") -> Self:
        """Where it says nothing of a roll: asking for it as `former` did, or with the successes that that gave."""
        given = getattr(former, "roll", None) if type(former) is type(self) else None
        return replace(self, roll=given) if isinstance(given, int) and getattr(self, "roll", 0) is None else self

    def decide(self, ruling: "Ruling") -> None:
        raise NotImplementedError


class CharacterAction(Action, frozen=True):
    who: Key

    @property
    def subjects(self) -> tuple[str, ...]:
        return (self.who,)

    def bound(self, find: Finder) -> Self:
        return replace(self, who=find(self.who))


class TwoCharacterAction(CharacterAction, frozen=True):
    # The name of the subclass's field that holds the second character.
    second_character: ClassVar[str]

    @property
    def subjects(self) -> tuple[str, ...]:
        return (self.who, getattr(self, self.second_character))

    def bound(self, find: Finder) -> Self:
        field = self.second_character
        return replace(super().bound(find), **{field: find(getattr(self, field))})


def check_roll_excludes(roll: GivenRoll, other: str, given: object) -> None:
    """A roll that the table gives excludes the field `other`, which has the ledger settle it."""
    if roll is not None and given:
        field = "successes" if isinstance(roll, int) else "dice"
        raise BadInput("", "conflicting_fields", f"Give only one of {{{other}}} and {{{field}}}.")


class Ruling:
    """The events of one action so far, and the state that they lead to."""

    def __init__(
        self,
        state: State,
        added: Added,
        new_id: str = "",
        thrower: Thrower | None = None,
        kept: ReusedDice | None = None,
    ) -> None:
        """The last three come only at the first hearing. The id is for whatever the action brings in."""
        self.state = state.copy()
        self.rules = state.rules
        self.tonight = state.clock.date
        self.events: list[Event] = []
        self.added = added
        self.new_id = new_id
        self._thrower = thrower
        self._kept = kept

    @property
    def first_hearing(self) -> bool:
        """True as the action is first entered, and False when a correction decides it again."""
        return self._thrower is not None

    def remember(self, **values: object) -> None:
        """Store these with the entry. Call it at the first hearing."""
        self.added = replace(self.added, **values)

    def emit(self, event: Event) -> None:
        self.events.append(event)
        event.apply(self.state)

    def __getitem__(self, who: str) -> Character:
        character = self.state.characters.get(who)
        if character is None:
            raise Refusal("The character had not joined the chronicle by then, or had retired.", "not_in_play")
        return character

    def in_play(self, who: str) -> Character:
        character = self[who]
        if character.dead:
            raise Refusal(
                f"{character.name} is dead, and takes no part.",
                "dead",
                "`undo` the entry that killed them, or use `adjust {alive}`.",
                name=character.name,
            )
        return character

    def able(self, who: str, to: str) -> Character:
        """A character who can act. `to` is what they mean to do, like "attack"."""
        character = self.in_play(who)
        if not character.can_act:
            raise Refusal(f"{character.name} can take no action, so cannot {to}.", "helpless", name=character.name)
        return character

    def vampire(self, who: str, only_vampires: str, remedy: str = "") -> Character:
        """`only_vampires` is what the living cannot do, like "enter torpor"."""
        character = self.in_play(who)
        if not character.vampire:
            cause = f"Only vampires {only_vampires}, and {character.name} is a {character.traits.kind}."
            raise Refusal(cause, "not_a_vampire", remedy, name=character.name)
        return character

    def in_a_fight(self, who: str) -> bool:
        return bool(self.state.clock.turn_in(self[who].scene))

    def cannot_be_missed(self, who: str) -> bool:
        return not (self[who].can_act or self.added.older_rules)

    def throw(self, who: str, label: str, given: GivenRoll, pool: int | None, key: str = "") -> int | tuple[int, ...]:
        """The faces or successes of a roll. Dice are thrown, and counted, at the first hearing only.

        The ledger's own dice are stored under `key`, which an action needs if it makes the same roll twice.
        """
        key = key or label
        if self._thrower is not None and pool is not None:
            if pool > MAX_DICE and given != 0:
                raise Refusal(
                    f"The {label} pool is {pool:,} dice, and the limit is {MAX_DICE}.", "past_limit", limit=MAX_DICE
                )
            if given is None and pool:
                kept = self._kept.take(who, label)[:pool] if self._kept else ()
                self.remember(thrown=self.added.thrown | {key: kept + self._thrower(pool - len(kept))})
            elif isinstance(given, tuple) and len(given) != pool:
                raise Refusal(
                    f"The {label} pool is {count(pool, 'die', 'dice')}, "
                    f"and {count(len(given), 'face was', 'faces were')} given.",
                    "wrong_number_of_dice",
                    f"Give one face for each die{', or change the pool with {soak-bonus}' if label == 'soak' else ''}.",
                    pool=pool,
                    given=len(given),
                )
        return self.added.thrown.get(key, ()) if given is None else given

    def throw_a_die(self, who: str, label: str, key: str = "") -> int:
        faces = self.throw(who, label, None, 1, key)
        assert isinstance(faces, tuple)
        return faces[0]

    def tally(
        self,
        who: str,
        purpose: str,
        result: int | tuple[int, ...],
        pool: int | None,
        difficulty: int,
        *,
        can_botch: bool = True,
        specialty: bool = False,
        automatic: int = 0,
        potence: int = 0,
        sure: bool = False,
        terms: PoolTerms = (),
    ) -> Rolled:
        """Score a throw under the rules in force, and put it on the record.

        No 1 cancels an `automatic` success, or one from `potence`. A roll that is `sure` has at least one success.
        """
        faces = () if isinstance(result, int) else result
        ones_cancel = purpose not in ("soak", "damage") or self.rules.soak_ones == "cancel"
        scored = (
            Score(result)
            if isinstance(result, int)
            else score(faces, difficulty, ones_cancel=ones_cancel, specialty=specialty)
        )
        successes = scored.successes + automatic + potence
        assured = sure and not successes
        successes += assured
        botch = scored.botch and can_botch and not successes
        rolled = Rolled(
            who, purpose, difficulty, successes, pool, faces, botch, specialty, automatic, terms, potence, assured
        )
        if pool != 0 or result or terms or potence:
            self.emit(rolled)
        return rolled

    def roll(
        self, who: str, purpose: str, given: GivenRoll, pool: int | None, difficulty: int, *, sure: bool = False
    ) -> Rolled:
        result = self.throw(who, purpose, given, pool)
        return self.tally(who, purpose, result, pool, difficulty, can_botch=purpose != "damage", sure=sure)
