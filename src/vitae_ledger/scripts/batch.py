"""A batch: several actions that are previewed together, and then recorded all or none."""

from collections.abc import Sequence
from hashlib import sha256

from vitae_ledger.answers import Outcome
from vitae_ledger.ledger.errors import Unconfirmed, VitaeError
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.library.handle import Handle
from vitae_ledger.recording.options import Options
from vitae_ledger.recording.trial import NOT_YET, Trial, TrialResult, fingerprint, without_dice


class BatchNeedsConfirmation(Unconfirmed):
    """Raised with a batch's `previews`, while nothing is recorded.

    Send the batch again with `token` as `confirmed`, and it does exactly what the previews say.
    """

    def __init__(self, cause: str, code: str, token: str, previews: list[Outcome]) -> None:
        super().__init__(cause, code)
        self.token, self.previews = token, previews


def record_batch(
    handle: Handle, steps: Sequence[tuple[Action, Options]], *, key: str, confirmed: str | None = None
) -> list[Outcome]:
    """Record all the `steps` in one transaction, and return their outcomes.

    Raises `BatchNeedsConfirmation` until `confirmed` is that error's token. A retry with the same idempotency `key`
    returns the original outcomes.
    """
    seat = handle.seat
    wishes = (fingerprint(action, options, seat.name if seat else "") for action, options in steps)
    trial = Trial(sha256("".join(wishes).encode()).hexdigest()[:32], Options(confirmed=confirmed, seed=key))

    def record_step(number: int, action: Action, options: Options) -> Outcome:
        try:
            return handle.submit(action, trial.step(number, options, f"{key}/{number}"))
        except VitaeError as error:
            raise error.located(f"Correction {number}") from None

    def work() -> TrialResult[list[Outcome]]:
        head, token = handle.entries, trial.token(handle.seal)
        outcomes = [record_step(number, *step) for number, step in enumerate(steps, 1)]
        return TrialResult(outcomes, token if handle.entries > head else "", [] if confirmed else [("batch", NOT_YET)])

    return trial.run(handle, work, without_dice, BatchNeedsConfirmation)
