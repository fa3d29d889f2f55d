"""The two things that every rule is written with: the `Action` that it decides, and the `Ruling` that it builds."""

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

# Returns the name by which the reader knows the character with this id.
Namer = Callable[[str], str]
# Returns the id of the one character that a typed name means.
Finder = Callable[[str], str]


class Action(Struct, frozen=True, tag_field="command", omit_defaults=True, kw_only=True):
    """What a user declared, such as a blow or a night. Each subclass is one kind of action, with its rule.

    A subclass has a `tag`, which is its command's name, fields for its inputs, and a `decide` method:

        class Regain(CharacterAction, frozen=True, tag="regain"):
            points: Count

            def decide(self, ruling: Ruling) -> None:
                character = ruling.in_play(self.who)
                missing = character.traits.willpower - character.willpower
                ruling.emit(WillpowerRegained(self.who, min(self.points, missing)))

    A new action is validated by `check`, has its names turned into ids by `bound`, and is then decided. It is stored
    with its events, and a correction may decide it again in another state. So `decide` must use nothing but the action
    and the ruling, and must read no character outside `reads`, unless a `reads_...` flag says so.

    The fields are stored, so never rename one or change its default. List the class in catalogue/actions.py.
    """

    # What the rule depends on besides `reads`, so that a correction knows when to decide it again: the state of
    # every character, the names of those in play, or tonight's date.
    reads_each_character: ClassVar[bool] = False
    reads_the_roster: ClassVar[bool] = False
    reads_the_date: ClassVar[bool] = False
    # An entry outside the story, such as a seat, is never undone, replaced, back-dated or decided again.
    outside_the_story: ClassVar[bool] = False

    @property
    def command(self) -> str:
        """The name of the action's command, which is also its stored tag."""
        return str(self.__struct_config__.tag)

    @property
    def subjects(self) -> tuple[str, ...]:
        """The characters whom the action is about, the main one first. An attacker is not a subject."""
        return ()

    @property
    def reads(self) -> tuple[str, ...]:
        """The subjects, and then any other named character whose state the rule depends on, such as an attacker."""
        return self.subjects

    def notices(self, was: Character | None, now: Character | None, rules: Rules) -> bool:
        """Whether a correction that turns one character from `was` into `now` could change this action's events.

        A rewrite asks this only of an action with `reads_each_character`, to skip needless hearings. None stands for a
        character who is not in play.
        """
        return True

    @property
    def shown_by_character(self) -> bool:
        """Whether the entry is redacted character by character, rather than shown or hidden as a whole."""
        return self.reads_each_character

    def limited_to(self, ids: Collection[str]) -> Self:
        """Return the action listing only the characters in `ids`, for a viewer who may not see the others."""
        return self

    def check(self) -> None:
        """Raise `BadInput` if the fields contradict each other. It is called only for a newly entered action."""

    def bound(self, find: Finder) -> Self:
        """Return the action as it is stored, with each typed name resolved to a character's id."""
        return self

    def with_rolls_of(self, former: "Action") -> Self:
        """Return this action with its unstated rolls copied from `former`, the action being replaced.

        This copies stated successes, and in subclasses how a roll was asked for. `ReusedDice` carries over the faces.
        """
        given = getattr(former, "roll", None) if type(former) is type(self) else None
        return replace(self, roll=given) if isinstance(given, int) and getattr(self, "roll", 0) is None else self

    def decide(self, ruling: "Ruling") -> None:
        """Apply the rule: emit the action's events to `ruling`, or raise `Refusal`."""
        raise NotImplementedError


class CharacterAction(Action, frozen=True):
    """An action about one character. `who` is a name as typed, and an id once the action is bound."""

    who: Key

    @property
    def subjects(self) -> tuple[str, ...]:
        return (self.who,)

    def bound(self, find: Finder) -> Self:
        return replace(self, who=find(self.who))


class TwoCharacterAction(CharacterAction, frozen=True):
    """An action by the character `who` that has a second character as a subject, such as a victim."""

    # The name of the subclass's field that holds the second character.
    second_character: ClassVar[str]

    @property
    def subjects(self) -> tuple[str, ...]:
        return (self.who, getattr(self, self.second_character))

    def bound(self, find: Finder) -> Self:
        field = self.second_character
        return replace(super().bound(find), **{field: find(getattr(self, field))})


def check_roll_excludes(roll: GivenRoll, other: str, given: object) -> None:
    """Raise `BadInput` if the user gave both a `roll` and the field named `other`, whose value is `given`."""
    if roll is not None and given:
        field = "successes" if isinstance(roll, int) else "dice"
        raise BadInput("", "conflicting_fields", f"Give only one of {{{other}}} and {{{field}}}.")


class Ruling:
    """One action being decided: its events so far, and the state that they lead to.

    A rule reads characters with `ruling[who]`, or with `in_play`, `able` or `vampire`, which refuse a character who
    does not qualify. It rolls dice with `roll`, and changes the state only with `emit`. A `Character` is immutable, so
    read it again after an event. `tonight` stays the date on which the action began.

    Anything that must not differ at a later hearing is stored with `remember`, and read back from `added`. A check that
    should not void an entry during a correction is made only if `first_hearing`.
    """

    def __init__(
        self,
        state: State,
        added: Added,
        new_id: str = "",
        thrower: Thrower | None = None,
        kept: ReusedDice | None = None,
    ) -> None:
        """Start from a copy of `state`.

        `new_id`, `thrower` and `kept` are given only at the first hearing. `new_id` is the id for whatever the action
        creates, such as a character or a scene.
        """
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
        """True when the action is first entered, and False when it is decided again, as in a correction."""
        return self._thrower is not None

    def remember(self, **values: object) -> None:
        """Set fields of `added`, which is stored with the entry. Call this only at the first hearing."""
        self.added = replace(self.added, **values)

    def emit(self, event: Event) -> None:
        """Add an event to the ruling, and apply it to `state` at once."""
        self.events.append(event)
        event.apply(self.state)

    def __getitem__(self, who: str) -> Character:
        """Return the character with this id, alive or dead. Refuses one who has not been added, or has retired."""
        character = self.state.characters.get(who)
        if character is None:
            raise Refusal("The character had not joined the chronicle by then, or had retired.", "not_in_play")
        return character

    def in_play(self, who: str) -> Character:
        """Return the character with this id, and refuse one who is dead."""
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
        """Return the character, and refuse one who cannot act. `to` is a verb for the message, like "attack"."""
        character = self.in_play(who)
        if not character.can_act:
            raise Refusal(f"{character.name} can take no action, so cannot {to}.", "helpless", name=character.name)
        return character

    def vampire(self, who: str, only_vampires: str, remedy: str = "") -> Character:
        """Return the character, and refuse one who is dead or no vampire.

        `only_vampires` completes the message "Only vampires ...", like "enter torpor".
        """
        character = self.in_play(who)
        if not character.vampire:
            cause = f"Only vampires {only_vampires}, and {character.name} is a {character.traits.kind}."
            raise Refusal(cause, "not_a_vampire", remedy, name=character.name)
        return character

    def in_a_fight(self, who: str) -> bool:
        return bool(self.state.clock.turn_in(self[who].scene))

    def cannot_be_missed(self, who: str) -> bool:
        """Whether the character is helpless, so that any attack hits. Under `older_rules` an attack can miss them."""
        return not (self[who].can_act or self.added.older_rules)

    def throw(self, who: str, label: str, given: GivenRoll, pool: int | None, key: str = "") -> int | tuple[int, ...]:
        """Return a roll's unscored result: the successes or faces that the user has `given`, or the ledger's faces.

        Only the first hearing throws dice, and checks that given faces fit the `pool`, which is None if unknown. The
        ledger's faces are stored under `key`, or else `label`, so an action that makes one roll twice needs keys.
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
        """Return the face of a single die, thrown and stored as by `throw`."""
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
        """Score a `result` of `throw`, and return the `Rolled` event. It is emitted unless there was nothing to roll.

        `automatic` and `potence` are extra successes that no 1 cancels. A `sure` roll has at least one success. `terms`
        is the pool's breakdown, for display.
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
        """Throw and score a roll in one step. `given` is what the user rolled, or None for the ledger to roll."""
        result = self.throw(who, purpose, given, pool)
        return self.tally(who, purpose, result, pool, difficulty, can_botch=purpose != "damage", sure=sure)
