"""What the ledger adds to an action at its first hearing."""

from msgspec import Struct

from vitae_ledger.ledger.rules.dice import Faces
from vitae_ledger.ledger.rules.state import Defense


class Added(Struct, frozen=True, omit_defaults=True, gc=False):
    """The dice, ids and other facts that were fixed at an action's first hearing.

    They are stored in the entry, so that every later hearing uses the same values. A rule sets them with
    `Ruling.remember`, and each action uses only a few.
    """

    # The faces that the ledger threw, by the key of each roll.
    thrown: dict[str, Faces] = {}
    # Each character's initiative rating, before the die, by id. No correction changes these ratings.
    ratings: dict[str, int] = {}
    # The ids of the characters that `add` or `import` lists, and those among them that `import` only updates.
    ids: tuple[str, ...] = ()
    known: tuple[str, ...] = ()
    # The attacker's id, where the attacker is a character of the chronicle.
    attacker: str = ""
    # For a renaming: the character's old name.
    formerly: str = ""
    # The characters who could not act, and so not hunt, as time began to pass. If a correction frees one, that
    # time does not starve them.
    unable: tuple[str, ...] = ()
    # Those of `unable` who were held only by a torpor of hunger. If freed, they pay for each dusk, but take no wounds.
    starved: tuple[str, ...] = ()
    # The id of the side scene that the action opens, ends or names.
    scene: str = ""
    # Whether the action ends that scene. It is stored for viewers from whom the title and the cast are redacted.
    ends_scene: bool = False
    # The blood that a donor gave. No correction raises this amount.
    taken: int | None = None
    # Whether `add` makes an extra even without a count, as it does in a scene in the past.
    as_extras: bool = False
    # The highest number among the extras of the same name who were already in play.
    numbered_from: int = 0
    # Whether the rules knew the condition as one that ends with the scene, such as frenzy.
    for_the_scene: bool = False
    # Whether the entry was recorded with `SceneEnded.sweeps`, which a later hearing must set again.
    sweeps: bool = False
    # The defense that the target of an attack had declared, where the attack itself names none.
    defense: Defense | None = None
    # Never stored. It is set when an entry that predates some changes of rule is heard again, so that the entry
    # is decided as it first was. Each use says what the earlier rule is.
    older_rules: bool = False
    # The subjects of the entries under review, so that the review shows in their log.
    concerns: tuple[str, ...] = ()
    # The numbers of the disputes that `uphold` or `overturn` answers.
    answers: tuple[int, ...] = ()
    # The entry that a redo brings back.
    restores: int = 0
    # The entries that `reveal` or `hide` applies to, as (first, last) ranges.
    spans: tuple[tuple[int, int], ...] = ()


NOTHING_ADDED = Added()
