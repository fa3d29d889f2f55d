"""The chronicle at one moment, as the library returns it: its characters, scenes and seats."""

import datetime
from typing import Literal

from msgspec import Struct

from vitae_ledger.answers.characters import AnyView
from vitae_ledger.answers.entries import LogEntry
from vitae_ledger.answers.histories import Attempt
from vitae_ledger.ledger.rules.settings import Rules


class SeatView(Struct, frozen=True):
    """One person's seat at the table, with the names of the characters that they play."""

    name: str
    role: Literal["player", "storyteller"]
    trusted: bool
    characters: list[str]
    discord: str = ""


class SceneView(Struct, frozen=True):
    """A side scene, with the turn and the order of its fight."""

    title: str
    turn: int
    order: list[str] = []
    id: str = ""
    date: datetime.date | None = None
    # Whether the scene is played in the past, on the night of `date`.
    past: bool = False


class Status(Struct, frozen=True):
    """The chronicle at one moment: the night, the game session, the turn, and the characters and side scenes."""

    title: str
    date: datetime.date
    session: int
    turn: int
    characters: list[AnyView]
    scenes: list[SceneView] = []
    # In a countdown, the ids of the sleepers who have a blood bond.
    dreamers: list[str] = []
    # The names of the characters in the fight's order who can act, first to last.
    order: list[str] = []


class Glance(Struct, frozen=True):
    """Everything that a live page shows, from one read. Its parts are cached and shared: do not change them."""

    head: int
    seal: str
    status: Status
    rules: Rules
    seat: SeatView | None
    offers: dict[str, list[str]]
    # The newest attempts and entries, oldest first, each with whether there are earlier ones.
    attempts: list[Attempt]
    earlier_attempts: bool
    log: list[LogEntry]
    earlier_entries: bool
    # A player's newest requests and disputes, and all their requests that wait.
    mine: list[LogEntry]
    # For a Storyteller, the numbers of the requests that wait, in the sequence in which all would be approved.
    waiting: list[int]
    # By number, the entries that are `related` to those in `log`, if the viewer sees them.
    related: dict[int, LogEntry]
    # For a player: by the id of a scene in the past, the ids of the player's own characters in it.
    own_in_the_past: dict[str, list[str]]
