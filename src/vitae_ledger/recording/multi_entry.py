"""Actions that record several entries with one preview and one answer.

They are `approve` or `decline` of several requests, `scene --end --wake`, and `night --in`.
"""

import datetime
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from operator import itemgetter

from msgspec.structs import replace

from vitae_ledger.answers import AnyView, Outcome
from vitae_ledger.answers.sentences import RESULTS, Sentence, joined, of_kind
from vitae_ledger.ledger.corrections import past_scenes
from vitae_ledger.ledger.corrections.proposal import Proposal, net_effect
from vitae_ledger.ledger.errors import Advice, BadInput, Refusal
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.limits import checked
from vitae_ledger.ledger.names import by_id
from vitae_ledger.ledger.prose import count, each
from vitae_ledger.ledger.rules.reviews import Approve, Decline
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.scenes import Scene, find_scene
from vitae_ledger.ledger.rules.state import PastScene, State, Torpor
from vitae_ledger.ledger.rules.time.dusk import Night
from vitae_ledger.ledger.rules.time.torpor import Awaken
from vitae_ledger.ledger.timeline.steps import Point
from vitae_ledger.ledger.timeline.timeline import Timeline, point_of
from vitae_ledger.loading.facts import Facts
from vitae_ledger.loading.stream_loader import StreamLoader
from vitae_ledger.recording import confirmation, requests
from vitae_ledger.recording.options import Options
from vitae_ledger.recording.outcome import with_later_entries
from vitae_ledger.recording.privacy import NOTHING_INHERITED, InheritedPrivacy, privacy_for_reopening
from vitae_ledger.recording.recorder import AppendedEntry, Recorder
from vitae_ledger.recording.trial import (
    NOT_YET,
    Trial,
    TrialResult,
    dice_decide,
    needs_confirmation,
    question_sentences,
    rolled_back,
)
from vitae_ledger.visibility.clearance import Clearance
from vitae_ledger.visibility.viewer import Viewer
from vitae_ledger.wording.dates import dates_in
from vitae_ledger.wording.results import hunts_summary

# The codes of the questions that are asked about the net effect, and not about each entry.
_ABOUT_THE_NET_EFFECT = ("changes_later_entries", "grave_ending")


class MultiEntry:
    """Records a Storyteller's action that takes several entries, all in one trial. `token` confirms them all."""

    def __init__(self, recorder: Recorder, trial: Trial, options: Options, token: str, *, careful: bool) -> None:
        self._recorder, self._trial, self._options, self._token = recorder, trial, options, token
        self._timeline, self._careful = recorder.timeline, careful

    def answer_requests(self, action: Approve | Decline) -> Outcome:
        """Approve or decline several requests. A request that the rules refuse goes on waiting."""
        numbers = requests.selected(self._timeline, action)
        # The requests that went into a turn that is over, in the first run or in a rerun for the preview.
        late = set[int]()

        def work() -> TrialResult[Outcome]:
            tried = self._answer_each(action, numbers, late)
            if not tried.result.entries:
                raise Refusal(" ".join(tried.result.details), "all_refused", left=tried.result.left)
            return self._asking_if_careful(tried) if isinstance(action, Approve) else tried

        preview = partial(self._preview_of_answers, action, numbers, late)
        return self._trial.run(self._recorder.storage, work, preview, needs_confirmation)

    def _answer_each(self, action: Approve | Decline, numbers: list[int], late: set[int]) -> TrialResult[Outcome]:
        """Append an answer to each request in `numbers`, adding to `late` each that goes into a finished turn."""
        steps, refused = [], {}
        for number in numbers:
            try:
                steps.append(self._append(replace(action, entry=number, entries=(), all=False), self._options, number))
            except (Refusal, BadInput) as refusal:
                cause = refusal.cause or str(refusal)
                text = f"#{number} goes on waiting. {cause}"
                refused[number] = Sentence("request", text, dates=dates_in(cause), notable=True)
        late.update(step.proposal.entry.approves for step in steps if step.proposal.own_turn)
        way = "approved" if isinstance(action, Approve) else "declined"
        headline = Sentence("headline", f"{count(len(steps), 'request')} {way}")
        if steps:
            tried = self._combined(action, headline, steps)
        else:
            tried = TrialResult(Outcome(0, action.command, [headline], token=self._token), self._token, [])
        sentences = [*tried.result.sentences, *refused.values()]
        return replace(tried, result=replace(tried.result, sentences=sentences, left=sorted(refused)))

    def _preview_of_answers(
        self, action: Approve | Decline, numbers: list[int], late: set[int], outcome: Outcome
    ) -> Outcome:
        """Return a preview that gives no dice away, by rerunning the answers without the requests that rolled any."""
        shown, rolled = outcome, list[int]()
        while shown.rolled:
            rolled += shown.rolled
            others = [number for number in numbers if number not in rolled]
            shown = rolled_back(self._recorder.storage, partial(self._answer_each, action, others, late)).result
        verb = "Approve" if isinstance(action, Approve) else "Decline"
        # The first run's count is not used, since it would show whether the dice had stopped a later request.
        how_many = count(len(shown.entries) + len(rolled), "request")
        headline = Sentence("headline", f"{verb} {how_many}{' tonight' if getattr(action, 'now', False) else ''}")
        # Entry numbers are left out, since they will shift once the approvals with dice are among them.
        sentences = [headline, *(replace(one, entry=0) for one in shown.sentences[1:] if one.kind != "roll")]
        rolled.sort(key=numbers.index)
        if rolled:
            sentences.append(dice_decide(rolled))
        if in_own_turn := [f"#{number}" for number in rolled if number in late]:
            go = "go at the end of their" if in_own_turn[1:] else "goes at the end of its"
            sentences.append(Sentence("placed", f"{each(in_own_turn)} {go} own turn"))
        return replace(
            shown, sentences=sentences, rolled=rolled, entry=outcome.entry, date=outcome.date, private=outcome.private
        )

    def end_scene_and_wake(self, action: Scene) -> Outcome:
        """Record `scene --end --wake`: end a scene in the past, and awaken each of its sleepers on their night."""
        return self._run(partial(self._end_and_wake, action))

    def _end_and_wake(self, action: Scene) -> TrialResult[Outcome]:
        timeline, options = self._timeline, self._options
        remedy = "Leave out {wake}, and `awaken` them when their night comes."
        scene = _require_past_scene(timeline, action.end, remedy)
        # The awakenings are no part of the scene, so they would not keep its reason private.
        reason = options.reason if _table_clearance(timeline).sees_scene(scene.id) else ""
        steps = [ending := self._append(replace(action, wake=False), options)]
        for who, night in _risings(timeline, ending.proposal).items():
            on_their_night = Options(author=options.author, reason=reason, private=options.private, on=night)
            steps.append(self._append(Awaken(by_id(who), force=True), on_their_night))
        if steps[1:]:
            return self._combined(action, Sentence("headline", ending.outcome.headline), steps)
        headline = Sentence("headline", f"{ending.outcome.headline}, with nobody to rouse")
        tried = self._combined(action, headline, steps)
        return replace(tried, result=replace(tried.result, sentences=[headline, *ending.outcome.sentences[1:]]))

    def move_scene_to_next_night(self, action: Night) -> Outcome:
        """Record `night --in`: end a scene in the past, and open it again on the next night with its living cast."""
        if action != Night() or self._options.back_dated:
            remedy = "With {in}, no time passes for the chronicle, so give nothing else."
            raise BadInput("", "conflicting_fields", remedy)
        return self._run(partial(self._end_and_reopen, action))

    def _end_and_reopen(self, action: Night) -> TrialResult[Outcome]:
        timeline, options = self._timeline, self._options
        remedy = "To move on without it, use `night` with {keep-scenes} and no {in}."
        scene = _require_past_scene(timeline, options.scene, remedy)
        title, closing = past_scenes.title_of(timeline, scene), timeline.scene(scene).closing()
        night, tonight = closing.clock.date + datetime.timedelta(1), timeline.present().clock.date
        if night > tonight:
            raise Refusal(f"{title} has reached tonight.", "not_in_the_past", "First pass a `night` for the chronicle.")

        table = _table_clearance(timeline)
        played = [who for who, one in closing.characters.items() if one.scene == scene.id and not one.extra]
        inherited = NOTHING_INHERITED if options.public else privacy_for_reopening(table, scene.id, played)
        stays_public = not options.private and table.is_public(table.facts.openings[scene.id][-1])
        # The new opening may inherit `public`, so it carries the note only if the note is meant to be read.
        private_note, public_note = ("", options.note) if options.public else (options.note, "")

        ending = self._append(Scene(end=by_id(scene.id)), replace(options, scene="", note=private_note, public=False))
        there = _at_the_end_of(timeline, night).characters
        if not (cast := tuple(by_id(who) for who in played if who in there and not there[who].dead)):
            remedy = "End it with `scene {end} TITLE`."
            raise Refusal(f"Nobody of {title} is left to play on {night}.", "no_cast", remedy)
        on = night if night < tonight else None
        reopening = replace(options, scene="", note=public_note, public=options.public or stays_public, on=on)
        opening = self._append(Scene(title, cast), reopening, inherited=inherited)

        moved_on = f"The side scene {title} moves on to {'tonight' if night == tonight else night}"
        tried = self._combined(action, Sentence("headline", moved_on, dates=(night,)), [ending, opening])
        # The opening shows the cast on the scene's night, but the answer is about what changes tonight.
        outcome = replace(tried.result, characters=ending.outcome.characters, before=ending.outcome.before)
        return replace(tried, result=outcome)

    def _run(self, work: Callable[[], TrialResult[Outcome]]) -> Outcome:
        """Run `work` as a trial whose preview is its whole outcome, since it rolls no request's dice."""
        return self._trial.run(
            self._recorder.storage, lambda: self._asking_if_careful(work()), lambda outcome: outcome, needs_confirmation
        )

    def _asking_if_careful(self, tried: TrialResult[Outcome]) -> TrialResult[Outcome]:
        """Return `tried`, with its questions replaced by the page's one question if the submission is `careful`."""
        return replace(tried, questions=[("tapped", NOT_YET)]) if self._careful else tried

    def _append(
        self, action: Action, options: Options, step: int = 0, inherited: InheritedPrivacy = NOTHING_INHERITED
    ) -> AppendedEntry:
        """Decide and append one of the entries. The same `step` number gets the same dice in every run."""
        options = replace(options, dry_run=False)
        proposal = self._recorder.decide(checked(action, type(action)), options, self._trial.dice_of_step(step))
        return self._recorder.append(proposal, options, inherited=inherited)

    def _combined(self, action: Action, headline: Sentence, steps: list[AppendedEntry]) -> TrialResult[Outcome]:
        """Merge the outcomes of `steps` into one, with a line for each entry, and collect their questions."""
        outcomes, net = [step.outcome for step in steps], net_effect([step.proposal for step in steps])
        before: dict[str, AnyView] = {view.id: view for one in reversed(outcomes) for view in one.before}
        events = [event for one in outcomes for event in one.events]
        each_step = (sentence for one in outcomes for sentence in _step_sentences(one))
        outcome = replace(
            outcomes[-1],
            command=action.command,
            sentences=[headline, *hunts_summary(events, net.name), *each_step],
            events=events,
            characters=list({view.id: view for one in outcomes for view in one.characters}.values()),
            before=list(before.values()),
            roll=None,
            advice=list(dict.fromkeys(advice for step in steps for advice in step.proposal.advice)),
            token=self._token,
            private=all(one.private for one in outcomes),
            withheld=any(one.withheld for one in outcomes),
            revealable=any(one.revealable for one in outcomes),
            partly=any(one.partly or one.private for one in outcomes),
            entries=[one.entry for one in outcomes],
            rolled=[number for one in outcomes for number in one.rolled],
        )
        entries = [step.proposal.entry for step in steps]
        outcome = with_later_entries(outcome, net, entries, in_full=self._options.dry_run)
        of_each = (one for step in steps for one in step.questions if one[0] not in _ABOUT_THE_NET_EFFECT)
        questions = [*confirmation.about_the_fallen(net), *dict.fromkeys(of_each)]
        outcome = replace(outcome, sentences=outcome.sentences + question_sentences(questions))
        return TrialResult(outcome, self._token, [*confirmation.about_later_entries(outcome), *questions])


def _step_sentences(done: Outcome) -> list[Sentence]:
    """Return one entry's part of a combined answer: what happened in one sentence, then its dice and who reads it."""
    happened = joined("step", of_kind(done.sentences, "headline", *RESULTS, "request", "placed"))
    own = [happened, *of_kind(done.sentences, "roll", "secrecy", "told")]
    return [*(replace(one, entry=done.entry) for one in own), *of_kind(done.sentences, "moved")]


def _require_past_scene(timeline: Timeline, title: str, remedy: str) -> PastScene:
    """Return the open scene in the past with this title. A side scene of the present is refused with `remedy`."""
    if scene := past_scenes.find_by_title(timeline, title):
        return scene
    side = find_scene(timeline.present().clock, title)
    raise Refusal(f"The side scene {side.title} is not in the past.", "not_in_the_past", remedy)


def _table_clearance(timeline: Timeline) -> Clearance:
    return Clearance(Facts(StreamLoader(timeline)), Viewer("table", timeline.present().group))


def _at_the_end_of(timeline: Timeline, night: datetime.date) -> State:
    return timeline.state_at(point_of(timeline, night, as_seen=False))


def with_advice_to_wake(timeline: Timeline, appended: AppendedEntry) -> Outcome:
    """Return an entry's outcome. If the entry ends a scene in the past, add the sleepers whom `wake` would rouse."""
    proposal, outcome = appended.proposal, appended.outcome
    if not (sleepers := list(map(proposal.name, _risings(timeline, proposal)))):
        return outcome
    waking = Advice(f"To have {each(sleepers)} roused on the night when they may rise:", "add {wake}.")
    return replace(outcome, may_rise=sleepers, advice=[waking, *outcome.advice])


def _risings(timeline: Timeline, ending: Proposal) -> dict[str, datetime.date]:
    """Return, by id and earliest first, the night on which `wake` would rouse each sleeper of an ended scene.

    `ending` must be appended already. The result is empty unless it ends a scene in the past.
    """
    if not (ending.entry.brings_in and ending.in_place):
        return {}
    scene, (closing, ended) = ending.entry.held_in, ending.in_place
    began = timeline.state_at(Point(_first_opening(timeline, scene).place, timeline.head))
    cast = (who for who, one in closing.characters.items() if one.scene == scene)
    # What the scene did can also send someone into torpor later, or keep them from rising as they did.
    sleepers = [
        *_newly_asleep(cast, began, ended),
        *_newly_asleep(ending.after.characters, ending.before, ending.after),
    ]
    found: dict[str, datetime.date] = {}
    for who, torpor in sleepers:
        if who not in found and (night := _night_to_rise(timeline, who, torpor, ended.clock.date)):
            found[who] = night
    return dict(sorted(found.items(), key=itemgetter(1)))


def _first_opening(timeline: Timeline, scene: str) -> Entry:
    """Return the entry that first opened a scene, going back through the nights on which `night --in` reopened it.

    Each reopening is recorded just after the end of the night before.
    """
    title, opening = past_scenes.standing_title(timeline, scene), timeline.entry(int(scene))
    while (end := timeline.entry(opening.number - 1)).brings_in:
        if past_scenes.standing_title(timeline, end.held_in) != title:
            break
        opening = timeline.entry(int(end.held_in))
    return opening


def _newly_asleep(ids: Iterable[str], before: State, after: State) -> Iterator[tuple[str, Torpor]]:
    """Yield each of these characters whose torpor began or was rescheduled between two states, with the torpor."""
    for who in ids:
        was, now = (one and one.torpor for one in (before.characters.get(who), after.characters.get(who)))
        if now and not (was and (was.since, was.rises_on) == (now.since, now.rises_on)):
            yield who, now


def _night_to_rise(timeline: Timeline, who: str, torpor: Torpor, earliest: datetime.date) -> datetime.date | None:
    """Return the night on which a torpor may end.

    Returns None if that night is still to come, or the sleeper is by then awake or staked.
    """
    while torpor.rises_on and (night := max(torpor.rises_on, earliest)) <= timeline.present().clock.date:
        sleeper = _at_the_end_of(timeline, night).characters.get(who)
        if not (sleeper and sleeper.torpor) or sleeper.staked:
            return None
        # A later entry may have lengthened the torpor.
        if (torpor := sleeper.torpor).rises_on and torpor.rises_on <= night:
            return night
    return None
