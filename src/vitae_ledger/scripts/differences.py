"""How everyone would differ from now, at the end of a what-if."""

from vitae_ledger.answers import Status
from vitae_ledger.wording.characters import Difference as Difference
from vitae_ledger.wording.characters import paired


def differences(before: Status | None, after: Status) -> list[Difference]:
    return [pair for pair in paired(before.characters if before else [], after.characters) if pair.differs()]
