"""What the page calls each command and field, on its forms and in refusals."""

import re

from vitae_ledger import (
    Command,
    Field,
    Terms,
    VitaeError,
    fields_in,
)
from vitae_ledger.wording.dates import spelled_out

# Titles and labels, where a command's or a field's own name would not explain itself on a button or beside a box.
_TITLES = {
    "init": "New chronicle",
    "add": "Add character",
    "set": "Edit sheet",
    "adjust": "Set wounds or blood",
    "torpor": "Enter torpor",
    "regain": "Regain Willpower",
    "sun": "Sunlight",
    "rotschreck": "Rötschreck",
    "turn": "Next turn",
    "scene": "New scene",
    "session": "New game session",
    "join": "Move to a scene",
    "night": "Next night",
    "advance": "Let time pass",
    "uphold": "Let the ruling stand",
    "overturn": "Overturn the ruling",
    "roll": "Roll dice",
    "defend": "Dodge or parry",
    "bond": "Set a blood bond",
    "sheets": "Open or close sheets",
}
_LABELS = {
    "count": "Extras",
    "npc": "NPC",
    "pc": "Player character",
    "self-control": "Self-Control",
    "per-turn": "Blood a turn",
    "dice": "Dice thrown",
    "soak-dice": "Soak dice thrown",
    "roll-soak": "Roll the soak",
    "undefended": "No defense",
    "total": "Initiative total",
    "maneuver": "Maneuvers",
    "attack-bonus": "More attack dice",
    "attack-specialty": "Specialty in the attack",
    "damage-bonus": "More damage dice",
    "soak-bonus": "More soak dice",
    "soak-specialty": "Specialty in the soak",
    "regnant": "Bound to",
    "defend defense": "Defense",
    "force": "Rouse outright",
    "in": "In the scene",
    "end": "End the side scene",
    "to": "Until the night of",
    "overrules": "Entry that it overrules",
    "replace": "In place of entry",
    "after": "After entry",
    "on": "On the night of",
    "same-dice": "Keep the dice",
    "now": "Approve tonight instead",
    "wake": "Rouse the sleepers",
    "keep-scenes": "Keep side scenes open",
    "names": "Who rolls",
    "out": "Who leaves the order",
    "pool": "Dice pool",
    "defense-pool": "Defense dice pool",
    "defense-dice": "Defense dice thrown",
    "defense": "Defense successes",
    "damage-dice": "Damage dice thrown",
    "free": "By a power",
    "boxes": "Health boxes",
}
# A field's help, by command and field or by field alone, where the terminal's help speaks of its own notation,
# or would only repeat the label.
_HELP = {
    "count": "How many. They retire when the scene ends.",
    "dice": "The faces thrown at the table.",
    "overrules": "This settles any dispute on that entry.",
    "note": "Text to keep with the entry.",
    "same-dice": "Each roll stands, a defense or soak too, unless you type over it.",
    "keep-scenes": "They stay on this night, each with its tab, until you end them.",
    "lasts": "A number of turns, “scene” or “night”. If empty, until it is cleared.",
    "defense": "",
    "maneuver": "",
    "regnant": "",
    "step": "",
    "total": "With no roll. It holds until the next one.",
    "undefended": "Even if the target has said that they dodge or parry.",
    "defense-difficulty": "",
    **dict.fromkeys(("attack-bonus", "damage-bonus", "soak-bonus"), "Or fewer, with a minus."),
    **dict.fromkeys(("attack-specialty", "soak-specialty"), "A 10 counts twice."),
    "hunt difficulty": "",
    "hunt points": "The blood that a success gains. If empty, one die's worth.",
    "now": "",
    "on": "",
    "replace": "",
    "after": "",
    "scene": "Any entry in the scene, by its number.",
    "session": "The game session's number.",
    "in": "",
    "name": "",
    "title": "",
    "amount": "",
    "unit": "",
    "also": "",
    "with": "",
    "track": "",
    "gives": "",
    "damage kind": "",
    "npc": "Players see an NPC's wounds, but not their sheet.",
    "boxes": "Only these levels and Incapacitated, such as Hurt, Wounded.",
    "extra-boxes": "More levels, such as Bruised, Hurt.",
    "scene private": "Of the players, only those of its cast see it.",
}
# Matches a field in a remedy's command, and any value after it that is no placeholder like NAME or N.
_FIELD_AND_VALUE = re.compile(r"\{([a-z-]+)\}(?: ([^\s{A-Z]+)(?!\S))?")
_PLACEHOLDER = re.compile(r"(?<=\}) [A-Z]+\b")
# The page has no button or box for these: its inbox and its journal are always at hand, and it previews by itself.
_NOT_ON_THE_PAGE = {"log", "show", "dry-run"}


def title_of(name: str) -> str:
    """Return the title of a command's button and form."""
    return _TITLES.get(name) or name.replace("-", " ").capitalize()


def label_of(name: str, command: str = "") -> str:
    """Return the label of a field, which may differ on one `command`'s form."""
    if own := _LABELS.get(f"{command} {name}"):
        return own
    return _LABELS.get(name) or name.replace("-", " ").replace(".", ": ").capitalize()


def _quoted_label(name: str) -> str:
    # No form has a field for the ledger.
    return "ledger, by starting Vitae in another folder" if name == "ledger" else f"“{label_of(name)}”"


class _PageTerms(Terms, frozen=True):
    """The page's way to word a remedy: a command is a button's title, and a field is a box's label."""

    def word(self, remedy: str) -> str:
        """Return the remedy in the page's terms, or "" if it names something that the page does not have."""
        # Every other part is a command.
        parts = remedy.split("`")
        commands = [part.removeprefix("vitae ").partition(" ")[0] for part in parts[1::2]]
        if _NOT_ON_THE_PAGE.intersection((*commands, *fields_in(remedy))):
            return ""
        parts[::2] = (Terms(field=_quoted_label).word(_PLACEHOLDER.sub("", part)) for part in parts[::2])
        parts[1::2] = map(_button, commands, parts[1::2])
        return "".join(parts)


def _button(command: str, example: str) -> str:
    """Word an example command as its button and boxes, like “Set wounds or blood” (Entry that it overrules: 13)."""
    boxes = [
        label_of(name) + (value and f": {value}")
        for name, value in _FIELD_AND_VALUE.findall(example)
        if "=" not in value
    ]
    return f"“{title_of(command)}”" + (f" ({', '.join(boxes)})" if boxes else "")


TERMS = _PageTerms()


def worded(error: VitaeError) -> tuple[str, list[str]]:
    """Return an error's message in the page's terms, and the names of the fields that it is about."""
    message = spelled_out(error.worded(TERMS))
    if isinstance(key := error.facts.get("key"), str):
        name = key.removeprefix("traits.").replace("_", "-")
        return message.replace(key, _quoted_label(name), 1), [name]
    return message, error.fields if TERMS.word(error.remedy) else []


def help_for(command: Command, field: Field) -> str:
    """Return the help that a form shows under a field, which may be empty."""
    # A trait's help only says what is usual, and the box shows that.
    usual = "" if field.help.endswith("on adding.") else field.help
    return _HELP.get(f"{command.name} {field.name}", _HELP.get(field.name, usual))
