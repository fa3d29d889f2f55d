"""Parsing the actors that Foundry VTT's WoD20 system exports, in each of the layouts that it has had."""

import json
import re
from dataclasses import dataclass
from typing import Any, Literal

from vitae_ledger import BadInput, Refusal, Rules
from vitae_ledger.files import cells
from vitae_ledger.files.file_io import located
from vitae_ledger.files.parsed import ParsedCharacter, ParsedFile
from vitae_ledger.ledger.limits import MAX_BOXES
from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.rules.state import DECLARED
from vitae_ledger.ledger.rules.track import LEVELS, WORST_FIRST

MAX_ITEMS = 10_000
_KINDS = ("vampire", "ghoul", "mortal")
_OTHER_SPLATS = ("werewolf", "changing breed", "mage", "changeling", "hunter", "demon", "wraith", "mummy", "creature")
_PATH_LABEL = "wod.advantages.path."
# The other Paths' labels end in their names.
_PATHS = {"accord": "Honorable Accord", "feralheart": "Feral Heart", "innervoice": "Power and the Inner Voice"}
_CLAN_LABEL = "wod.bio.vampire."
# The other clans' labels end in their names.
_CLANS = {"set": "Followers of Set"}
_VIRTUES = ("courage", "selfcontrol")
_ATTRIBUTES, _ABILITIES, _DISCIPLINES = (
    [key for key, trait in DECLARED.items() if trait.about.group == group]
    for group in ("attribute", "ability", "discipline")
)
# Each condition's key, and the key that it had before WoD20 1.5.
_CONDITIONS = {
    "frenzy": ("isfrenzy", "frenzy"),
    "ignoring pain": ("isignoringpain", "ignorepain"),
    "stunned": ("isstunned", "stunned"),
}
_HELPLESS = -99  # The penalty at Incapacitated.
_BEFORE_2_2 = re.compile(r"[01]\.|2\.[01](?![0-9])")
_Layout = Literal["early", "classic", "pc"]


@dataclass(frozen=True)
class _Field:
    """A value in the exported JSON, or None if it is absent, with its path for error messages.

    Indexing takes a dotted path, and never raises.
    """

    value: Any
    path: str = ""

    def __getitem__(self, path: str) -> "_Field":
        value = self.value
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        return _Field(value, f"{self.path}.{path}".lstrip("."))

    def first(self, *paths: str) -> "_Field":
        """Return the first of these paths that has a value, or else the first path."""
        return next((self[path] for path in paths if self[path].value is not None), self[paths[0]])

    @property
    def members(self) -> list["_Field"]:
        """The elements of a list. It is empty for any other value."""
        listed = self.value if isinstance(self.value, list) else []
        if len(listed) > MAX_ITEMS:
            raise BadInput(f"{self.path} is a list of more than {MAX_ITEMS:,}.")
        return [_Field(member, f"{self.path}[{index}]") for index, member in enumerate(listed)]

    @property
    def word(self) -> str:
        """A string folded for comparing. It is empty for any other value."""
        return fold(self.value[:200]) if isinstance(self.value, str) else ""

    @property
    def text(self) -> str:
        with located(self.path):
            if not isinstance(self.value, str | None):
                raise BadInput("It must be text.")
            return cells.text(self.value or "")

    @property
    def number(self) -> int | None:
        """The value as a whole number, or None if it is empty. Older exports keep some numbers as strings."""
        with located(self.path):
            if isinstance(self.value, dict | list):
                raise BadInput("It must be a number.")
            return None if self.value in (None, "") else cells.whole_number(str(self.value))

    @property
    def is_on(self) -> bool:
        with located(self.path):
            if isinstance(self.value, dict | list):
                raise BadInput("It must be true or false.")
            return self.value not in (None, "") and cells.yes_or_no(str(self.value))


def read_actors(text: str, rules: Rules) -> ParsedFile:
    """Parse the JSON of one actor, or of a list of actors."""
    try:
        export = json.loads(text)
    except json.JSONDecodeError as error:
        raise BadInput(f"It is not valid JSON: {error}. Export the actor again.") from None
    except (ValueError, RecursionError):
        raise BadInput("It is nested too deeply, or holds too long a number, to be a Foundry actor.") from None
    parsed = ParsedFile(from_foundry=True)
    if not isinstance(export, list):
        parsed.add(_read_actor(_Field(export), "Foundry actor", rules, parsed))
        return parsed
    for number, actor in enumerate(export, 1):
        with located(f"actor {number}"):
            parsed.add(_read_actor(_Field(actor), f"Foundry actor {number}", rules, parsed))
    if not parsed.characters:
        raise BadInput("It is a list with no actors in it.")
    return parsed


def _kind(actor: _Field, name: str) -> str:
    """Return "vampire", "ghoul" or "mortal". Raises an error for any other actor, or for what is no WoD20 actor."""
    layout, settings = actor["type"], actor["system.settings"]
    if not layout.word or not isinstance(actor["system"].value, dict):
        raise BadInput(
            "It is no actor, which has a type and a system. "
            "In Foundry 10 or later, right-click the actor and choose Export Data."
        )
    if not name:
        raise BadInput("The actor has no name.")
    # Other game systems have vampires too, with other rules and their types in lower case.
    is_wod20 = layout.value in ("Vampire", "Mortal", "PC") or actor["system.health.damage"].value is not None
    if not is_wod20 and layout.word not in _OTHER_SPLATS:
        raise BadInput(f"{name}, of type {cells.quoted(layout.value)}, is not an actor of Foundry's WoD20 system.")
    splat = settings["splat"].word if layout.word == "pc" else layout.word
    if not splat:
        raise BadInput("system.settings.splat is missing, so what kind of character this is cannot be told.")
    variant = settings["variant"].word
    if variant == "kindredeast" or splat not in _KINDS:
        what = f"an {splat}" if splat[0] in "aeiou" else f"a {splat}"
        raise Refusal(
            f"{name} is {'one of the Kindred of the East' if variant == 'kindredeast' else what}, "
            "and only vampires, ghouls and mortals can be imported from Foundry."
        )
    return "ghoul" if variant == "ghoul" else splat


def _read_actor(export: _Field, place: str, rules: Rules, parsed: ParsedFile) -> ParsedCharacter:
    name = export["name"].text
    kind, items = _kind(export, name), export["items"]
    if not isinstance(items.value, list) or len(items.value) > MAX_ITEMS:
        raise BadInput(f"items must be a list, of at most {MAX_ITEMS:,}. Export the actor again.")
    actor = _Actor(name, kind, _layout(export), export["system"], items.members, parsed)
    values = actor.values()
    actor.report_ignored(export["effects"].members, rules)
    return ParsedCharacter(
        name, place, {"kind": kind} | {key: value for key, value in values.items() if value is not None}
    )


def _layout(actor: _Field) -> _Layout:
    """Return which of WoD20's layouts an actor has.

    WoD20 2.2 moved Willpower, blood, the Path and the Virtues into `advantages`, and left some stale copies. "early" is
    from before that. An actor of type PC keeps them as items.
    """
    if actor["type"].word == "pc":
        return "pc"
    system = actor["system"]
    has_moved = system["advantages"].value and not _BEFORE_2_2.match(system["settings.version"].word)
    return "early" if system["willpower"].value and not has_moved else "classic"


@dataclass(frozen=True)
class _Actor:
    """Reads the traits of one actor, whatever its layout, and notes in `parsed` what it ignores."""

    name: str
    kind: str
    layout: _Layout
    system: _Field
    items: list[_Field]
    parsed: ParsedFile

    def values(self) -> dict[str, Any]:
        """Return the actor's traits and points by key, with None for any that the export does not settle."""
        values = self._ratings()
        self._pass_over("Not in the file", [key.replace("_", " ") for key, value in values.items() if value is None])
        values["self_control"] = self._rating("selfcontrol")
        values |= self._disciplines() | self._armor() | self._boxes()
        return values if self.kind == "mortal" else values | {"path": self._path_name(), "clan": self._clan()}

    def report_ignored(self, effects: list[_Field], rules: Rules) -> None:
        """Add a remark for whatever else changes this actor's dice in Foundry, and will not in the chronicle."""
        self._pass_over("Bonuses", self._bonuses())
        self._pass_over("Wound penalties", self._penalties(rules), "Those of the chronicle's `rules` hold for all.")
        self._pass_over("Soak that the sheet allows", self._unusual_soak(), "The chronicle's `rules` say who soaks.")
        conditions = [name for name, keys in _CONDITIONS.items() if self.system["conditions"].first(*keys).is_on]
        conditions += [effect.first("name", "label").text for effect in effects if not effect["disabled"].is_on]
        self._pass_over("Conditions", conditions, "If one still holds, record it with `frenzy` or `condition`.")
        if (variant := self.system["settings.variant"].word) not in ("", "general", "ghoul"):
            self._pass_over(f"Read as a plain {self.kind}, without the variant", [variant])

    def _pass_over(self, what: str, which: list[str], remedy: str = "") -> None:
        self.parsed.pass_over(f"{what}, for {self.name[:60]}", which, remedy)

    def _of_type(self, item_type: str) -> list[_Field]:
        return [item for item in self.items if item["type"].word == item_type]

    def _item(self, item_type: str, name: str) -> _Field:
        """Return the `system` part of the actor's one item with this type and id."""
        return _only(name, [item for item in self._of_type(item_type) if item["system.id"].word == name])["system"]

    def _advantage(self, name: str) -> _Field:
        """Return the field in which this layout keeps Willpower, blood, rage, the Path or a Virtue."""
        if self.layout == "pc":
            return self._item("advantage", name)
        advantages = self.system if self.layout == "early" else self.system["advantages"]
        return (advantages["virtues"] if name in _VIRTUES else advantages)[name]

    def _rating(self, name: str) -> int | None:
        """Return the rating of the Path or of a Virtue. Each layout keeps a stale 0 under the other's key."""
        return self._advantage(name)["value" if self.layout == "early" else "permanent"].number

    def _ability(self, name: str) -> int | None:
        if self.layout == "pc":
            # A sheet of another era has no item for Firearms.
            return self._item("ability", name)["value"].number or 0
        grouped = (f"talent.{name}", f"skill.{name}", f"knowledge.{name}")
        places = (*grouped, name) if self.layout == "early" else (name, *grouped)
        return self.system["abilities"].first(*places)["value"].number

    def _ratings(self) -> dict[str, Any]:
        """Return the numbers that every actor of this kind should have, by key.

        A missing one is None, but an actor with no Stamina is refused.
        """
        ratings = {}
        if self.kind == "vampire":
            ratings["generation"] = self._generation()
        # Classic mortals carry a path and blood too, which mean nothing.
        if self.kind != "mortal":
            ratings["humanity"] = self._rating("path")
            ratings["blood"] = self._advantage("bloodpool")["temporary"].number
        ratings |= {attribute: self.system["attributes"][attribute]["value"].number for attribute in _ATTRIBUTES}
        if ratings["stamina"] is None:
            raise BadInput("system.attributes.stamina.value is missing. Export the actor again.")
        ratings |= {ability: self._ability(ability) for ability in _ABILITIES}
        ratings["courage"] = self._rating("courage")
        ratings["willpower"] = self._advantage("willpower")["permanent"].number
        ratings["willpower_left"] = self._advantage("willpower")["temporary"].number
        return ratings | {severity: self.system["health.damage"][severity].number for severity in WORST_FIRST}

    def _generation(self) -> int | None:
        if self.layout == "pc":
            born, lowered = (self.system["bio.splatfields.generation"][key] for key in ("value", "mod"))
        else:
            born, lowered = self.system["generation"], self.system["generationmod"]
        return None if born.number is None else born.number - (lowered.number or 0)

    def _path_name(self) -> str | None:
        """Return the Path's name: "" for Humanity, and None if the export names none."""
        path = self._advantage("path")
        name = path["label"].text
        if name.startswith(_PATH_LABEL):
            name = name.removeprefix(_PATH_LABEL)
            name = _PATHS.get(name, name.title())
        # Foundry keeps the custom text after another Path is chosen.
        if fold(name) == "custom":
            name = path["custom"].text
        return "" if fold(name) == "humanity" else name or None

    def _clan(self) -> str | None:
        """Return the clan's name, or None if it is empty, so that an update keeps a clan that was typed in Vitae."""
        name = self.system["bio.splatfields.clan.value" if self.layout == "pc" else "clan"].text
        # Foundry keeps the custom text after another clan is chosen.
        if fold(name) == "custom":
            name = self.system["custom.clan"].text
        if name.startswith(_CLAN_LABEL):
            name = name.removeprefix(_CLAN_LABEL)
            return _CLANS.get(name, name.title())
        return name or None

    def _disciplines(self) -> dict[str, int | None]:
        """Return the dots of each Discipline that Vitae uses.

        A missing one is 0, or None if the actor has unknown Disciplines, since it may be there under a translated name.
        """
        disciplines = [item for item in self._of_type("power") if item["system.type"].word == "wod.types.discipline"]
        others = [item for item in disciplines if item["name"].word not in _DISCIPLINES]
        by_name = {
            name: _only(name.title(), [item for item in disciplines if item["name"].word == name])
            for name in _DISCIPLINES
        }
        in_doubt = [name for name, item in by_name.items() if others and not item.value]
        named = [f"{item['name'].text} {item['system.value'].number or 0}" for item in others]
        self._pass_over("Disciplines", named, _if_translated(in_doubt) if in_doubt else "")
        dots = {name: item["system.value"].number for name, item in by_name.items() if item.value}
        self._pass_over("Disciplines with no rating", [name.title() for name in dots if dots[name] is None])
        return dict.fromkeys(_DISCIPLINES, 0) | dict.fromkeys(in_doubt) | dots

    def _bonuses(self) -> list[str]:
        """Return a label for each active bonus: an item, one of a list on an item, or a number beside a trait."""
        bonuses = [item["name"].text for item in self._of_type("bonus") if item["system.isactive"].is_on]
        for item in self.items:
            for bonus in item["system.bonuslist"].members:
                if bonus["isactive"].is_on:
                    what = bonus["name"].text or bonus["type"].text
                    bonuses.append(f"{item['name'].text} ({what})" if what else item["name"].text)
        changed = {
            **{name: self.system["attributes"][name] for name in _ATTRIBUTES},
            **{name: self._item("ability", name) for name in _ABILITIES},
            **{f"{severity} soak": self.system["settings.soak"][severity] for severity in WORST_FIRST},
            "initiative": self.system["initiative"],
            "frenzy": self._advantage("rage"),
        }
        return bonuses + [f"{what} {size:+}" for what, place in changed.items() if (size := place["bonus"].number)]

    def _penalties(self, rules: Rules) -> list[str]:
        """Return a label for each wound penalty that differs from the chronicle's rules."""
        ours = {level: _HELPLESS if row.penalty == "none" else row.penalty for level, row in rules.levels.items()}
        theirs = {level: self.system["health"][level]["penalty"].number for level in LEVELS}
        return [f"{size} at {level.title()}" for level, size in theirs.items() if size not in (None, ours[level])]

    def _unusual_soak(self) -> list[str]:
        """Return a label for each severity that the sheet lets Stamina soak, though its kind usually cannot."""
        unusual = ("lethal", "aggravated") if self.kind == "mortal" else ("aggravated",)
        allowed = [one for one in unusual if self.system["settings.soak"][one]["isrollable"].is_on]
        return [f"Stamina against {severity}" for severity in allowed]

    def _armor(self) -> dict[str, int]:
        """Return the total rating and penalty of the armor that is worn."""
        rating, penalty, carried, uneven = 0, 0, [], []
        for item in self._of_type("armor"):
            lethal, bashing = item["system.soak.lethal"].number or 0, item["system.soak.bashing"].number
            if not item["system.isequipped"].is_on:
                carried.append(item["name"].text)
                continue
            rating += lethal
            if bashing not in (None, lethal) or item["system.soak.aggravated"].number:
                uneven.append(item["name"].text)
            # Foundry keeps the penalty below 0, and people also type it without its sign.
            penalty += abs(item["system.dexpenalty"].number or 0)
        self._pass_over("Armor not worn", carried)
        self._pass_over("Armor's soak against bashing and aggravated", uneven, "Its lethal soak is its rating.")
        return {"armor": rating, "armor_penalty": penalty}

    def _boxes(self) -> dict[str, tuple[str, ...]]:
        """Return the traits `boxes` and `extra_boxes`, or nothing for an early actor, which counts no boxes.

        A level's `total` is preferred to its `value`, since the total includes bonuses.
        """
        stated = {level: self.system["health"][level].first("total", "value").number for level in LEVELS}
        if all(count is None for count in stated.values()):
            return {}
        counts = {level: 1 if count is None else count for level, count in stated.items()}
        own = [level for level in LEVELS[:-1] if counts[level] > 0]
        impossible = [level for level in LEVELS[:-1] if not own] + [LEVELS[-1]] * (counts[LEVELS[-1]] != 1)
        named = [f"{counts[level]} at {level.title()}" for level in impossible]
        self._pass_over("Numbers of boxes", named, "Each of these levels has one.")
        extra = tuple(level for level in own for _ in range(min(counts[level] - 1, MAX_BOXES)))
        return {"boxes": tuple(own) if len(own) < len(LEVELS[:-1]) else (), "extra_boxes": extra}


def _if_translated(disciplines: list[str]) -> str:
    """Return the advice for Disciplines that may be on the sheet under a translated name."""
    return (
        f"None is called {' or '.join(map(str.title, disciplines))}, so that is left alone: 0 for a newcomer. "
        f"If one is there by another name, give it as in `set NAME {{{disciplines[0]}}} N`."
    )


def _only(what: str, items: list[_Field]) -> _Field:
    """Return the single item, or an absent field if there is none. Raises `BadInput` if there are several."""
    if len(items) > 1:
        raise BadInput(f"{items[0].path} and {items[1].path} are both {what}. Delete one in Foundry.")
    return items[0] if items else _Field(None)
