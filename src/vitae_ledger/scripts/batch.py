"""Several actions, previewed together and then recorded all or none."""

from collections.abc import Sequence
from hashlib import sha256

from msgspec.structs import replace

from vitae_ledger.answers import Outcome
from vitae_ledger.commands.options import Options
from vitae_ledger.handle import Handle
from vitae_ledger.ledger.errors import Unconfirmed, VitaeError
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.recording import confirmation


class BatchNeedsConfirmation(Unconfirmed):
    """Nothing was recorded. With `token` as `confirmed`, the batch does exactly what its `previews` say."""

    def __init__(self, cause: str, code: str, token: str, previews: list[Outcome]) -> None:
        super().__init__(cause, code)
        self.token, self.previews = token, previews


def record_batch(
    handle: Handle, steps: Sequence[tuple[Action, Options]], *, key: str, confirmed: str | None = None
) -> list[Outcome]:
    """It always asks first. Sent again with its idempotency `key`, it gives the first outcomes."""
    seat = handle.seat
    wishes = (confirmation.fingerprint(action, options, seat.name if seat else "") for action, options in steps)
    wish = sha256("".join(wishes).encode()).hexdigest()[:32]
    dice = confirmation.dice_for(wish, Options(confirmed=confirmed, seed=key))

    def record_step(number: int, action: Action, options: Options) -> Outcome:
        try:
            return handle.submit(action, replace(options, yes=True, seed=f"{dice}/{number}", key=f"{key}/{number}"))
        except VitaeError as error:
            raise error.located(f"Correction {number}") from None

    def record_all() -> list[Outcome]:
        head, token = handle.entries, confirmation.token(wish, handle.seal, dice)
        outcomes = [record_step(number, *step) for number, step in enumerate(steps, 1)]
        if handle.entries > head and confirmed != token:
            first_time = "batch", "Nothing is recorded until you go ahead."
            code, cause = confirmation.why_it_lapsed(wish, confirmed) if confirmed else first_time
            raise BatchNeedsConfirmation(cause, code, token, outcomes)
        return outcomes

    return handle.atomically(record_all)
