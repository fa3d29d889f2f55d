"""What the ledger adds to an action when it is first entered. It is stored, so that it is never worked out again."""

from msgspec import Struct

from vitae_ledger.ledger.rules.dice import Faces
from vitae_ledger.ledger.rules.state import Defense


class Added(Struct, frozen=True, omit_defaults=True, gc=False):
    # The faces that the ledger threw, by roll.
    thrown: dict[str, Faces] = {}
    # Each initiative without its die, by character. No correction changes it.
    ratings: dict[str, int] = {}
    # The characters that `add` or `import` lists, and those of them who were there already.
    ids: tuple[str, ...] = ()
    known: tuple[str, ...] = ()
    # The character who dealt the blow, where the text named one.
    attacker: str = ""
    # The name before a change of name.
    formerly: str = ""
    # Who could not hunt as time began to pass. One whom a correction frees is not starved for it.
    unable: tuple[str, ...] = ()
    # Those of them whom only a torpor of hunger held. Once freed they pay for each dusk, but do not wither.
    starved: tuple[str, ...] = ()
    # The side scene that the action opens, ends or names.
    scene: str = ""
    # Whether it ends that scene. A reader who may see neither the title nor the cast can still tell.
    ends_scene: bool = False
    # The blood that a donor gave. No correction makes it more.
    taken: int | None = None
    # Those whom it adds are extras, however few.
    as_extras: bool = False
    # The highest number among the extras of that name who were there already.
    numbered_from: int = 0
    # Whether a condition was one that the rules know and end with the scene, and not just a user's word.
    for_the_scene: bool = False
    # Deciding it again keeps `SceneEnded.sweeps`.
    sweeps: bool = False
    # The defense that the target of an attack had declared, where the attack itself names none.
    defense: Defense | None = None
    # Never stored. It is set to decide an entry of an older format again, as the rules then were.
    older_rules: bool = False
    # The subjects of the entries under review, so that the review shows in their log.
    concerns: tuple[str, ...] = ()
    # The disputes that `uphold` or `overturn` answers.
    answers: tuple[int, ...] = ()
    # The entry that a redo brings back.
    restores: int = 0
    # The entries that `reveal` or `hide` reaches, as first and last numbers.
    spans: tuple[tuple[int, int], ...] = ()


NOTHING_ADDED = Added()
