"""One wish that takes several entries, such as approving every request. They have one preview and one answer."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from vitae_ledger.answers import AnyView, Outcome
from vitae_ledger.answers.sentences import RESULTS, Sentence, joined, of_kind
from vitae_ledger.ledger.corrections.making.net_effect import net_effect
from vitae_ledger.ledger.corrections.making.proposal import Proposal
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.recording import confirmation
from vitae_ledger.recording.options import Options
from vitae_ledger.recording.outcome import with_later_entries
from vitae_ledger.recording.privacy import NO_MARKS, Marks
from vitae_ledger.recording.trial import Questions, Trial, Tried, asked
from vitae_ledger.wording import hunts

# These are asked of the net effect, and not of each step.
_OF_THE_WHOLE = ("changes_later_entries", "grave_ending")


class Recorded(NamedTuple):
    """An entry that is appended, and what a Storyteller would have been asked of it alone."""

    proposal: Proposal
    outcome: Outcome
    questions: Questions


class Steps:
    def __init__(self, record: Callable[[Action, Options, Marks], Recorded], trial: Trial) -> None:
        self._record, self._trial = record, trial
        self.done: list[Recorded] = []

    def take(self, action: Action, options: Options, number: int = 0, marks: Marks = NO_MARKS) -> Recorded:
        """Append one entry. Steps with the same `number` have the same dice, in every try."""
        self.done.append(self._record(action, self._trial.step(number, replace(options, dry_run=False)), marks))
        return self.done[-1]

    def together(self, command: str, headline: Sentence, token: str, *, in_full: bool) -> Tried[Outcome]:
        """One answer for all the entries so far, with a line for each, and what to ask before they are kept."""
        done, net = [step.outcome for step in self.done], net_effect([step.proposal for step in self.done])
        before: dict[str, AnyView] = {view.id: view for one in reversed(done) for view in one.before}
        events = [event for one in done for event in one.events]
        each_step = (sentence for one in done for sentence in _as_a_step(one))
        outcome = replace(
            done[-1],
            command=command,
            sentences=[headline, *hunts.in_sum(events, net.name), *each_step],
            events=events,
            characters=list({view.id: view for one in done for view in one.characters}.values()),
            before=list(before.values()),
            roll=None,
            advice=list(dict.fromkeys(advice for step in self.done for advice in step.proposal.advice)),
            token=token,
            private=all(one.private for one in done),
            withheld=any(one.withheld for one in done),
            revealable=any(one.revealable for one in done),
            partly=any(one.partly or one.private for one in done),
            entries=[one.entry for one in done],
            rolled=[number for one in done for number in one.rolled],
        )
        outcome = with_later_entries(outcome, net, [step.proposal.entry for step in self.done], in_full=in_full)
        of_each = (one for step in self.done for one in step.questions if one[0] not in _OF_THE_WHOLE)
        questions = [*confirmation.about_the_fallen(net), *dict.fromkeys(of_each)]
        outcome = replace(outcome, sentences=outcome.sentences + asked(questions))
        return Tried(outcome, token, [*confirmation.about_later_entries(outcome), *questions])


def _as_a_step(done: Outcome) -> list[Sentence]:
    """One entry's part in an answer for several: what happened in one sentence, and then its dice and who reads it."""
    happened = joined("step", of_kind(done.sentences, "headline", *RESULTS, "request", "placed"))
    own = [happened, *of_kind(done.sentences, "roll", "secrecy", "told")]
    return [*(replace(one, entry=done.entry) for one in own), *of_kind(done.sentences, "moved")]
