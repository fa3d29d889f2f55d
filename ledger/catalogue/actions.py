"""The catalogue: a `Command` for every action, with its name, fields, help and who may use it.

Only the actions listed here can be recorded or decoded. Terminal commands, web forms and slash commands are all
generated from this list. To add an action, add its `Command` to `_COMMANDS`, and its class to `__all__`.
"""

from functools import partial
from typing import Any, get_args

from vitae_ledger.ledger.catalogue import offers
from vitae_ledger.ledger.catalogue.fields import IN_SCENE, Command, Field, argument, needing_approval
from vitae_ledger.ledger.catalogue.shared_fields import (
    ALSO,
    ATTACKER,
    COVER,
    DOWNTIME,
    ENTRIES,
    ENTRY,
    HEAL_AS_IT_LANDS,
    KEEP_SCENES,
    POINTS,
    POINTS_HELD,
    PURPOSE,
    RESISTING,
    ROLL,
    SOAK,
    SPECIALTY,
    STEADY,
    TITLE,
    TRAITS,
    TURNS,
    WHO,
    WILLPOWER,
)
from vitae_ledger.ledger.catalogue.values import (
    choose,
    parse_duration,
    parse_entries,
    parse_gifts,
    parse_measure,
    parse_number,
)
from vitae_ledger.ledger.errors import BadInput
from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.rules.blood.feeding import Drain, Feed
from vitae_ledger.ledger.rules.blood.spending import Buff, Regain, Spend
from vitae_ledger.ledger.rules.fights.attacks import Attack, Defend
from vitae_ledger.ledger.rules.fights.turns import Initiative, Turn
from vitae_ledger.ledger.rules.people.lineage import Diablerize, Embrace, SetBond
from vitae_ledger.ledger.rules.people.roster import Add, Adjust, Condition, Import, Retire, SetTraits
from vitae_ledger.ledger.rules.people.seats import Seat, Sheets, Unseat
from vitae_ledger.ledger.rules.people.table import ChangeRules, Init, Note
from vitae_ledger.ledger.rules.reviews import Approve, Decline, Dispute, Hide, Overturn, Redo, Reveal, Undo, Uphold
from vitae_ledger.ledger.rules.rolls import Hunt, Roll
from vitae_ledger.ledger.rules.scenes import Join, Scene, Session
from vitae_ledger.ledger.rules.spans import Unit
from vitae_ledger.ledger.rules.state import CHANGEABLE
from vitae_ledger.ledger.rules.time.dusk import Advance, Night
from vitae_ledger.ledger.rules.time.torpor import Awaken, EnterTorpor
from vitae_ledger.ledger.rules.wounds.blows import Damage, Destroy
from vitae_ledger.ledger.rules.wounds.hazards import BreakFree, Drown, Fall, Fire, Heat, Shock, Sun
from vitae_ledger.ledger.rules.wounds.healing import Heal, Mend, Rest
from vitae_ledger.ledger.rules.wounds.living import Treat
from vitae_ledger.ledger.rules.wounds.resisting import Frenzy, Rotschreck
from vitae_ledger.ledger.rules.wounds.staking import Stake, Unstake

# The library makes these public.
__all__ = [
    "CATALOGUE", "Add", "Adjust", "Advance", "Approve", "Attack", "Awaken", "BreakFree", "Buff", "ChangeRules",
    "Condition", "Damage", "Decline", "Defend", "Destroy", "Diablerize", "Dispute", "Drain", "Drown", "Embrace",
    "EnterTorpor", "Fall", "Feed", "Fire", "Frenzy", "Heal", "Heat", "Hide", "Hunt", "Import", "Initiative", "Join",
    "Mend", "Night", "Note", "Overturn", "Redo", "Regain", "Rest", "Retire", "Reveal", "Roll", "Rotschreck", "Scene",
    "Seat", "Session", "SetBond", "SetTraits", "Sheets", "Shock", "Spend", "Stake", "Sun", "Treat", "Turn", "Undo",
    "Unseat", "Unstake", "Uphold",
]  # fmt: skip

_UNITS: tuple[str, ...] = get_args(Unit)
_OTHER_UNITS = {unit[:-1]: unit for unit in _UNITS} | {"nights": "days", "night": "days"}
_FEET_OR_METERS = dict.fromkeys(("ft", "foot", "feet"), "ft") | dict.fromkeys(("m", "meters", "metres"), "m")
_OLDER = Field("older", "flag", "Every entry from before Vitae had seats.")
_ANSWER = argument("text", "text", "Your answer, for all who read what was asked.", required=False)
_REQUESTS = "A request's number, or several, like 5,7-9."
_EVERY_REQUEST = Field("all", "flag", "Every request that waits.")


def _measure(name: str, attribute: str, example: str, units: dict[str, str]) -> Field:
    """Return a positional field for a number with a unit, like 35ft. It sets both `attribute` and `unit`."""

    def parse(text: str) -> dict[str, Any]:
        return dict(zip((attribute, "unit"), parse_measure(text, units, example), strict=True))

    return argument(name, "text", f"Like {example.replace('|', ' or ')}.", shown_as=example, parse=parse)


def _count_or_all(text: str) -> int | str:
    if fold(text) != "all" and not text.strip().isdecimal():
        raise BadInput(
            f"'{text[:60]}' is neither a number nor 'all'.", "not_a_number", "Put a name with spaces in quotes."
        )
    return "all" if fold(text) == "all" else parse_number(text)


def _one_or_several(text: str) -> dict[str, Any]:
    """Parse entry numbers into the action's `entry` if there is just one, and otherwise into its `entries`."""
    entries = parse_entries(text)
    return {"entry": entries[0]} if len(entries) == 1 and isinstance(entries[0], int) else {"entries": entries}


def _requests_or_text(text: str) -> dict[str, Any]:
    """Parse `decline`'s first argument: request numbers, or the answer's first word when `all` replaces them."""
    return {"text": text} if any(map(str.isalpha, text)) else _one_or_several(text)


# fmt: off
_COMMANDS = (
    Command("init", Init, "Starting out", "Start a chronicle, and its ledger if there is none.",
        'init "Chicago by Night" --date 1999-03-01', back_dated=False, from_file=True),
    Command("rules", ChangeRules, "Starting out", "Change the rules from now on.",
        "rules --set full_track=upgrades", from_file=True),

    Command("add", Add, "Characters", "Add a character: by default an unhurt vampire, full of blood.",
        'add "Zoe Marsh" --generation 10 --humanity 7 --stamina 3',
        (argument("name", "text", "Their name."),
         Field("count", "number", "Add N extras, who retire when the scene ends."), IN_SCENE, *POINTS_HELD, *TRAITS)),
    Command("set", SetTraits, "Characters", "Change a character's traits or name.", "set lucian --fortitude 1",
        (argument("character", "character", "The character.", sets="who", shown_as="NAME"),
         Field("name", "text", "A new name.", sets="traits.name", shown_as="NEW"),
         Field("stay", "flag", "An extra stays on when the scene ends."), *TRAITS),
        offered=offers.always),
    Command("adjust", Adjust, "Characters", "Set wounds, blood or Willpower outright, from now on.",
        "adjust lucian --track XX --blood 4",
        (WHO, *POINTS_HELD, Field("staked", "toggle", "Put a stake in, or take it out.", opposite="unstaked"),
         Field("alive", "flag", "Bring them back from death."),
         Field("overrules", "entry", "Settle the dispute on entry N.")),
        offered=offers.always),
    Command("retire", Retire, "Characters", "Take a character out of play, and free their name.", "retire marta",
        (WHO,), offered=offers.always),
    Command("import", Import, "Characters", "Add characters from a Foundry VTT actor export or a CSV roster.",
        "import roster.csv", back_dated=False, from_file=True),

    Command("initiative", Initiative, "Fights",
        "Put characters in the fight's order, and start the fight.\n\n"
        "With no names, all in the scene who can act: in the main one, the onstage and the extras.",
        "initiative lucian marta --dice 7,3",
        (argument("names", "character", "Those who roll.", required=False, repeated=True, shown_as="NAME"),
         Field("dice", "dice", "One face for each name."),
         Field("total", "number", "Set their total with no roll, as for a delay. It holds until the next roll."),
         Field("out", "character", "Take this character out of the order.", repeated=True, shown_as="NAME"), IN_SCENE),
        players="at-once"),
    Command("attack", Attack, "Fights",
        "Attack, from the roll to the marked boxes.\n\nThe ledger rolls whatever is not given. There is no defense "
        "unless you ask for one, or the target has declared one.",
        "attack lucian marta sword --dodge",
        (argument("name", "character", "The attacker.", sets="who"),
         argument("target", "character", "The character who is attacked."),
         argument("weapon", "choice", "With what.", table="weapons", takes=lambda weapon: weapon.has_dice),
         Field("maneuver", "choice", "Like burst, head or flank. Repeat it for more.", sets="maneuvers", repeated=True,
            table="maneuvers", shown_as="NAME"),
         *ROLL, Field("pool", "number", "Exactly so many attack dice, as for a split action."),
         Field("difficulty", "number", "Exactly this difficulty."), WILLPOWER,
         Field("attack-bonus", "number", "More, or fewer, attack dice."),
         Field("attack-specialty", "flag", "A 10 counts twice in the attack."),
         Field("dodge", "flag", "The target rolls Dexterity + Athletics."),
         Field("parry", "flag", "The target rolls Dexterity + Melee."),
         Field("undefended", "flag", "No defense, even if the target has declared one."),
         Field("defense-pool", "number", "The target rolls exactly so many dice."),
         Field("defense-difficulty", "number", "Another difficulty for the defense."),
         Field("defense-dice", "dice", "The defense faces thrown at the table. Alone, a dodge.", sets="defense"),
         Field("defense", "number", "Defense successes."),
         Field("damage-dice", "dice", "The damage faces thrown at the table.", sets="damage"),
         Field("damage", "number", "Levels of damage before soak, with those from Potence."),
         Field("damage-bonus", "number", "More, or fewer, damage dice."), *SOAK, HEAL_AS_IT_LANDS),
        players="request", offered=offers.able),
    Command("defend", Defend, "Fights", "Declare how a character meets attacks for the rest of the turn.",
        "defend lucian parry",
        (WHO, argument("defense", "choice", "A dodge by default. None takes it back.", required=False,
            choices=("dodge", "parry", "none"))),
        players="at-once", offered=offers.defend),
    Command("roll", Roll, "Fights", "Put any other roll on the record. It takes the wound penalty.",
        "roll lucian 6 --for Conscience --difficulty 5",
        (WHO, argument("pool", "number", "The dice, before the wound penalty."),
         Field("difficulty", "number", "6 by default."), PURPOSE, SPECIALTY,
         WILLPOWER, Field("reflexive", "flag", "It takes no wound penalty."), *ROLL),
        players="at-once"),

    Command("damage", Damage, "Wounds, stakes and torpor", "Record a blow.\n\nWith no soak given, nothing is soaked.",
        "damage lucian 7 bullet --soak 2 --from Sheriff",
        (WHO, argument("levels", "number", "Levels of damage, before soak."),
         argument("kind", "choice", "Bashing, lethal or aggravated (b, l, a, agg), or a weapon.",
            choices=("bashing", "lethal", "aggravated"), table="weapons", takes=lambda weapon: not weapon.stakes),
         HEAL_AS_IT_LANDS,
         Field("exact", "flag", "The levels are already soaked and halved."), ATTACKER, ALSO, *SOAK),
        players="request"),
    Command("stake", Stake, "Wounds, stakes and torpor", "Drive a stake at the heart. With no roll given, it hits.",
        "stake lucian 4 --dice 9,4 --soak 1",
        (WHO, argument("levels", "number", "Levels of damage, before soak."),
         Field("attack", "number", "Let the ledger roll an attack of this many dice.", shown_as="POOL"),
         ATTACKER, *ROLL, *SOAK),
        offered=offers.unstaked),
    Command("unstake", Unstake, "Wounds, stakes and torpor", "Pull a stake out. With no roll given, it comes out.",
        "unstake lucian --strength 3",
        (WHO, Field("strength", "number", "Let the ledger roll this Strength.", shown_as="POOL"), *ROLL),
        offered=offers.staked),
    Command("torpor", EnterTorpor, "Wounds, stakes and torpor",
        "Put a vampire into torpor, or move the count of one in it.\n\n"
        "The causes wounds and hunger fill the empty boxes with lethal, and hunger empties the pool.",
        "torpor lucian --cause wounds --since 1949-03-01",
        (WHO, Field("cause", "choice", "Voluntary by default.", choices=("voluntary", "wounds", "hunger")),
         Field("since", "date", "An earlier start."), Field("until", "date", "Another end."),
         Field("blood", "number", "What is left in the pool.")),
        players="request", offered=offers.vampire),
    Command("awaken", Awaken, "Wounds, stakes and torpor",
        "Try to rise from torpor. With no roll given, the ledger rolls.", "awaken lucian --dice 2,8,3,4,5,6,7",
        (WHO, *needing_approval(Field("force", "flag", "Rouse them outright, with no blood and no roll.")), *ROLL),
        players="at-once", offered=offers.torpid),
    Command("destroy", Destroy, "Wounds, stakes and torpor", "Kill outright, at any health.",
        "destroy lucian decapitation", (WHO, argument("cause", "text", "What killed them."), ATTACKER)),

    Command("heal", Heal, "Blood and healing", "Heal bashing, then lethal, for 1 blood a level.", "heal lucian 2",
        (WHO, argument("levels", "text", "A number, or all. 1 by default.", required=False, shown_as="N|all",
            parse=_count_or_all),
         Field("acting", "flag", "They also act in this turn."),
         *needing_approval(Field("free", "flag", "By another's power: it costs them nothing, and works on anyone.")),
         Field("aggravated", "flag", "Heal aggravated levels instead, if it is free.")),
        players="at-once", offered=offers.heal),
    Command("rest", Rest, "Blood and healing", "Pay for aggravated levels that close at the next dusk.", "rest lucian",
        (WHO, argument("levels", "number", "1 by default.", required=False, shown_as="N")),
        players="at-once", offered=offers.rest),
    Command("mend", Mend, "Blood and healing", "Pay towards an aggravated level while awake (a house rule).",
        "mend lucian 2", (WHO, argument("blood", "number", "All that is owed, by default.", required=False)),
        players="at-once", offered=offers.mend),
    Command("treat", Treat, "Blood and healing", "Give care to a mortal or a ghoul.", "treat marta medical",
        (WHO, argument("care", "choice", "First aid by default.", required=False,
            choices=("first-aid", "medical", "hospital"))),
        offered=offers.living),
    Command("spend", Spend, "Blood and healing", "Spend blood or Willpower.", "spend lucian 1 --for Celerity",
        (WHO, POINTS, argument("resource", "choice", "Blood by default.", required=False,
            choices=("blood", "willpower")),
         PURPOSE,
         *needing_approval(Field("over-limit", "flag", "The turn's limit does not apply, as with Celerity."))),
        players="at-once", offered=offers.spend),
    Command("feed", Feed, "Blood and healing", "Take blood, up to a full pool.", "feed lucian 2 --from marta",
        (WHO, POINTS, Field("from", "character", "A character to drink from.", sets="donor", shown_as="DONOR")),
        players="request", offered=offers.feed),
    Command("hunt", Hunt, "Blood and healing", "Roll for a night's hunt, and take the blood that it finds.",
        "hunt lucian 6 --difficulty 7",
        (WHO, argument("pool", "number", "The dice, before the wound penalty."),
         Field("difficulty", "number", "6 by default."),
         Field("points", "number", "The blood that a success gains. One die's worth, by default."),
         SPECIALTY, WILLPOWER, *ROLL),
        players="request", offered=offers.able_vampire),
    Command("drain", Drain, "Blood and healing",
        "Drink on past a full pool.\n\nBy default, all of a vampire's blood, or the life of the living.",
        "drain lucian marta 2",
        (WHO, argument("victim", "character", "The character to drink from."),
         argument("points", "number", "How many points. All, by default.", required=False, shown_as="N")),
        players="request", offered=offers.vampire),
    Command("embrace", Embrace, "Blood and healing", "Make a vampire of a mortal or ghoul, for 1 blood.",
        "embrace lucian marta",
        (argument("sire", "character", "The vampire who gives the Embrace.", sets="who"),
         argument("childe", "character", "Someone alive, or dead since this dusk.")),
        offered=offers.embrace),
    Command("diablerize", Diablerize, "Blood and healing",
        "Devour the soul of a drained and helpless vampire.\n\nThe rolls are left to the table.",
        "diablerize lucian sheriff --yes",
        (WHO, argument("victim", "character", "A vampire with no blood: Incapacitated, torpid or staked."),
         Field("generations", "number", "The generations gained, if not 1.")),
        offered=offers.able_vampire, private_by_default=True),
    Command("bond", SetBond, "Blood and healing", "Set a blood bond from now on, or break it.", "bond marta lucian 2",
        (argument("thrall", "character", "The one who is bound.", sets="who"),
         argument("regnant", "character", "The vampire whom they are bound to."),
         argument("step", "number", "1, 2 or 3, as if it were reached tonight. 0 breaks the bond."))),
    Command("regain", Regain, "Blood and healing", "Regain Willpower.", "regain lucian 1", (WHO, POINTS),
        players="request", offered=offers.regain),
    Command("buff", Buff, "Blood and healing", "Raise an attribute with blood until the scene ends.",
        "buff lucian stamina 1",
        (WHO, argument("attribute", "choice", "Which one.", choices=("stamina", "strength", "dexterity")), POINTS,
         *needing_approval(Field("over-limit", "flag", "Allow dots past the generation's limit, for three turns."))),
        players="at-once", offered=offers.buff),

    Command("fire", Fire, "Hazards", "Burn. The ledger rolls the soak unless you give it.",
        "fire lucian torch --cover half",
        (WHO, argument("source", "choice", "The kind of fire.", table="fire"), COVER, TURNS, ALSO, *SOAK)),
    Command("sun", Sun, "Hazards", "Stand in sunlight.", "sun lucian indirect --turns 2",
        (WHO, argument("light", "choice", "The kind of light.", table="sunlight"),
         Field("looking", "flag", "They look into it, and are blinded."), COVER, TURNS, ALSO, *SOAK),
        offered=offers.vampire),
    Command("heat", Heat, "Hazards", "Suffer heat, which burns like a torch when it is high enough.",
        "heat lucian 250F",
        (WHO, _measure("temperature", "degrees", "250F|120C", {"f": "F", "c": "C"}), COVER, TURNS, ALSO, *SOAK)),
    Command("shock", Shock, "Hazards", "Take an electric shock.", "shock lucian fence",
        (WHO, argument("source", "choice", "Where it comes from.", table="electricity"), TURNS, ALSO, *SOAK)),
    Command("break-free", BreakFree, "Hazards", "Roll Strength to let go of a current.",
        "break-free lucian --successes 1", (WHO, *ROLL), players="request", offered=offers.able),
    Command("fall", Fall, "Hazards", "Fall. The roll is the damage dice.", "fall lucian 35ft --dice 6,7,2",
        (WHO, _measure("height", "height", "35ft|12m", _FEET_OR_METERS),
         Field("sharp", "flag", "Onto something sharp."), *ROLL, *SOAK)),
    Command("drown", Drown, "Hazards", "Stay under water once out of breath.", "drown marta --turns 2", (WHO, TURNS),
        offered=offers.living),
    Command("rotschreck", Rotschreck, "Hazards", "Roll Courage against the Red Fear.",
        "rotschreck lucian --difficulty 8", (WHO, *RESISTING), players="if-owed", offered=offers.awake_vampire),
    Command("frenzy", Frenzy, "Hazards", "Roll Self-Control against frenzy.",
        "frenzy lucian --difficulty 7", (WHO, *RESISTING), players="if-owed", offered=offers.awake_vampire),
    Command("condition", Condition, "Hazards", "Set or clear a condition, such as cold or blinded.",
        "condition lucian paralyzed",
        (WHO, argument("text", "text", "The condition."), Field("clear", "flag", "End it."),
         Field("lasts", "text", "So many turns, counting this one; the scene; or until dusk.",
            shown_as="N|scene|night", parse=parse_duration),
         Field("gives", "text", "Dots that it adds to a rating, like stamina=3. Repeat it for more.", repeated=True,
            shown_as="TRAIT=N", parse=lambda text: {"gives": parse_gifts(text)},
            ratings=tuple(trait.replace("_", "-") for trait in CHANGEABLE))),
        players="request"),

    Command("turn", Turn, "Turns, scenes and time", "Start the next turn. The first starts a fight.", "turn",
        (IN_SCENE,)),
    Command("scene", Scene, "Turns, scenes and time",
        "End the scene, with its fight, buffs and extras.\n\nWith a cast, open a side scene instead, and end nothing. "
        "On an earlier night, it stays in the past, and changes only itself until it ends.",
        'scene "The docks"',
        (TITLE, Field("with", "character", "One of a side scene's cast. Repeat it for more.", sets="cast",
            repeated=True, shown_as="NAME"),
         Field("end", "scene", "End this side scene.", shown_as="TITLE"),
         Field("discard", "flag", "End a scene in the past, and bring nothing of it into the story."),
         Field("wake", "flag", "End a scene in the past, and rouse its sleepers when they may rise."))),
    Command("join", Join, "Turns, scenes and time", "Move a character to a side scene, or back to the main one.",
        "join lucian", (WHO, IN_SCENE), offered=offers.join),
    Command("session", Session, "Turns, scenes and time", "Open the next game session.", 'session "Ashes to ashes"',
        (TITLE, KEEP_SCENES)),
    Command("note", Note, "Turns, scenes and time", "Put text on the record: privately, unless it is public.",
        'note "Dreams of his sire" --about lucian',
        (argument("text", "text", "The note."), Field("about", "character", "The character whom it concerns.")),
        players="at-once", private_by_default=True),
    Command("night", Night, "Turns, scenes and time",
        "Move on to the next dusk.\n\nIn a scene in the past, move only that scene on.", "night",
        (STEADY, DOWNTIME, KEEP_SCENES)),
    Command("advance", Advance, "Turns, scenes and time", "Jump forward in time.", "advance 2 weeks --downtime",
        (argument("amount", "number", "How many.", required=False, shown_as="N", needs="unit"),
         argument("unit", "choice", "Of what.", required=False, choices=_UNITS,
            parse=partial(choose, choices=_UNITS, also=_OTHER_UNITS)),
         Field("to", "date", "The night to stop on."), STEADY, DOWNTIME, KEEP_SCENES)),

    Command("undo", Undo, "Disputes and corrections",
        "Take entries out of the story, and keep all that came after.\n\nBy default, the newest entry that stands. "
        "Later entries are decided again, with the same dice, and you are asked first if any of them changes.",
        'undo 5 --reason "the shot was never declared"',
        (argument("entries", "text", ENTRIES.help, required=False, repeated=True, parse=_one_or_several),
         Field("scene", "entry", "The whole scene that entry N is in."),
         Field("session", "number", "The whole of game session N."),
         Field("keep-time", "flag", "Leave that session's nights and jumps standing.")),
        players="at-once", back_dated=False),
    Command("redo", Redo, "Disputes and corrections", "Reverse the newest undo that is still in force.", "redo",
        back_dated=False),
    Command("dispute", Dispute, "Disputes and corrections", "Flag a ruling, without changing anything.",
        'dispute 5 "Fortitude was forgotten" --author Ana',
        (ENTRY, argument("text", "text", "What is wrong, for all who see that entry.")),
        players="at-once", back_dated=False),
    Command("uphold", Uphold, "Disputes and corrections", "Settle a dispute by letting the ruling stand.",
        'uphold 5 "he has none"', (ENTRY, _ANSWER), back_dated=False),
    Command("overturn", Overturn, "Disputes and corrections", "Settle a dispute by undoing the ruling.",
        'overturn 5 "my slip"', (ENTRY, _ANSWER), back_dated=False),

    Command("seat", Seat, "Players", "Seat a player or a Storyteller, or change their seat.", "seat Ana --trusted",
        (argument("name", "text", "The person. A player owns the characters that name them as player."),
         Field("storyteller", "flag", "They see and may do everything."),
         Field("trusted", "flag", "Their requests for their own characters need no approval.")),
        back_dated=False),
    Command("unseat", Unseat, "Players", "End a seat, and its link.", "unseat Ana",
        (argument("name", "seat", "The person."),), back_dated=False),
    Command("approve", Approve, "Players", "Record players' requests, on the night that each was made.",
        "approve 7",
        (argument("entry", "entry", _REQUESTS, required=False, repeated=True, shown_as="N|N-M", parse=_one_or_several),
         _EVERY_REQUEST, Field("now", "flag", "Record it tonight instead.")),
        back_dated=False),
    Command("decline", Decline, "Players", "Turn players' requests down.", 'decline 7 "not in one hour"',
        (argument("entry", "entry", _REQUESTS, required=False, shown_as="N|N-M", parse=_requests_or_text),
         _ANSWER, _EVERY_REQUEST),
        back_dated=False),
    Command("sheets", Sheets, "Players", "Close the players' sheets to each other, or open them again.",
        "sheets closed", (argument("mode", "choice", "Closed, for a game of rivals.", choices=("open", "closed")),),
        back_dated=False),
    Command("reveal", Reveal, "Players", "Show the players earlier entries, and their text.", "reveal 5 --yes",
        (ENTRIES, _OLDER), back_dated=False, private_by_default=True),
    Command("hide", Hide, "Players", "Make earlier entries private.", "hide 4-5", (ENTRIES, _OLDER),
        back_dated=False, private_by_default=True),
)
# fmt: on

CATALOGUE = {command.name: command for command in _COMMANDS}
