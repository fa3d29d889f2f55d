"""The projection of who is in torpor, and until when. health_track.py joins it to each character's row."""

from msgspec.structs import asdict
from sqlalchemy import Boolean, Column, Date, Text

from vitae_ledger.ledger.rules.state import Torpor
from vitae_ledger.projections.projection import CharacterMessage, Projection
from vitae_ledger.projections.tables import Rows, TypedText, among, table

# The fields of `Torpor`, each of which has a column.
TORPOR = Torpor.__struct_fields__

torpor_countdown = table(
    "torpor_countdown",
    Column("who", Text, primary_key=True),
    Column("cause", Text, nullable=False),
    Column("since", Date, nullable=False),
    Column("length", TypedText, nullable=False),
    # NULL for a vampire who sleeps until fed.
    Column("rises_on", Date),
    Column("last_attempt", Date),
    Column("already_down", Boolean, nullable=False),
)


class TorporCountdown(Projection):
    table = torpor_countdown
    handles = (CharacterMessage,)

    def __init__(self) -> None:
        super().__init__()
        self._awake: list[str] = []

    def handle(self, message: CharacterMessage) -> None:
        torpor = message.after.torpor if message.after else None
        if message.before and message.before.torpor == torpor:
            return
        if torpor:
            self.new.append({"who": message.who, **asdict(torpor)})
        else:
            self._awake.append(message.who)

    def write(self, rows: Rows) -> None:
        if self._awake:
            rows.delete(torpor_countdown, among(torpor_countdown.c.who, self._awake))
        rows.insert(torpor_countdown, self.new, on_conflict="replace")
