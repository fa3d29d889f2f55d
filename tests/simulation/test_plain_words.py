"""Every answer of the simulation, as the page and a player get it: no notation, and a net effect that is true."""

import re
from collections import Counter
from unittest import mock

import pytest

import vitae_ledger as v
from tests.simulation.run import Simulation
from tests.slow import slow
from vitae_ledger.cli.web.markup import answers, labels
from vitae_ledger.cli.web.markup.characters import character
from vitae_ledger.ledger.rules import events as e

NOTATION = re.compile(
    r"\w_\w|--\w|[{}`\[\]]|\w=|\b(None(?! has)|True|False|null|N|NAME|TITLE|TRAIT)\b|\bid:"
    r"|\d{4}-\d\d-\d\d|\b[a-z]+\.[a-z]+\b"
    r"|\b(differs in|changes): |\b(secret|npc|open|offstage) (yes|no|none)\b|\b(rotschreck|npc|max-blood|per-turn)\b"
)
PROSE = {"text", "headline", "questions", "asked_for", "approved", "settled", "health", "reminders", "marks"}
FATES = {"dies": (e.Died, e.FinalDeath), "falls into torpor": (e.TorporEntered,), "staked at": (e.Staked,)}


def prose(sent, is_prose=False):
    """Each text in what the page is sent that a person would read."""
    if isinstance(sent, dict):
        return [text for key, value in sent.items() for text in prose(value, key in PROSE)]
    if isinstance(sent, list | tuple):
        return [text for one in sent for text in prose(one, is_prose)]
    return [sent] if is_prose and isinstance(sent, str) else []


def falls(truth, fate):
    events = (event for step in truth.steps for event in step.events or ())
    return Counter(event.who for event in events if type(event) in FATES[fate])


class Listening(Simulation):
    """It keeps all that is said to anyone, and holds each net effect against the plain replay."""

    def listen(self, steps):
        self.heard, submit = [], v.Handle.submit

        def overheard(handle, *arguments, **options):
            try:
                outcome = submit(handle, *arguments, **options)
            except v.VitaeError as error:
                self.heard.append(labels.worded(error)[0])
                raise
            self.heard += prose(answers.preview(outcome))
            return outcome

        with mock.patch.object(v.Handle, "submit", overheard):
            while self.counts["steps"] < steps:
                self.step(*self.next_move())
        seats = [self.chronicle.as_seat(seat.name) for seat in self.chronicle.seats()]
        for viewer in (self.chronicle, self.chronicle.as_table(), *seats):
            log = viewer.log(limit=None)
            self.heard += prose([*map(answers.entry, log), *(answers.record(viewer.show(one.entry)) for one in log)])
            self.heard += prose(list(map(character, viewer.status().characters)))
        return self.heard

    def check_what_was_announced(self, outcome, former):
        effects = [one for one in outcome.sentences if one.kind == "effect" and one.who]
        said = {one.who: one.text for one in effects}
        assert len(said) == len(effects)
        for fate in FATES if not outcome.entries[1:] else ():
            before, after = falls(former, fate), falls(self.truth, fate)
            for who in before | after:
                phrases = [one for one in re.split(r", (?:and )?(?!#)", said.get(who, "")) if fate in one]
                in_the_story = [phrase for phrase in phrases if " in the scene " not in phrase]
                # Someone who never joined the chronicle needs no word of their fate.
                if after[who] < before[who] and who in self.truth.state.characters:
                    assert re.search("no longer|instead of", "".join(in_the_story)), (who, fate, outcome)
                    self.counts["fates undone"] += 1
                if after[who] == before[who] and not self.truth.open:
                    assert all("instead of" in phrase for phrase in phrases), outcome.consequences


@pytest.mark.parametrize("seeds", [range(2), slow(range(2, 30))], ids=str)
def test_no_answer_holds_a_fields_name_or_notation(tmp_path, seeds):
    with v.Ledger(tmp_path / "plain.vitae") as ledger:
        played = [Listening(ledger, seed) for seed in seeds]
        heard = {text for one in played for text in one.listen(60)}
    assert len(heard) > 100 * len(seeds) ** 0.5
    assert not (faulty := sorted(filter(NOTATION.search, heard))), "\n".join(faulty[:30])
    assert len(seeds) < 10 or sum(one.counts["fates undone"] for one in played) > 5
