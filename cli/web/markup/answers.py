"""Entries and outcomes, as the page is sent them. The library has done all the hiding and all the wording."""

from collections.abc import Iterable, Sequence
from typing import Any

from msgspec.structs import asdict

from vitae_ledger import EntryRecord, LogEntry, Outcome, Sentence
from vitae_ledger.cli.web.markup.labels import TERMS
from vitae_ledger.files import ImportOutcome
from vitae_ledger.wording import journal, outcomes
from vitae_ledger.wording.dates import spelled_out
from vitae_ledger.wording.differences import rows
from vitae_ledger.wording.lines import Cell, Line, Name, Pool, Text, Track, each

Answer = dict[str, Any]
_REPLACED_BY_SENTENCES = ("events", "sentences", "details", "remarks")
_REASONS_IN_THE_QUESTION = ("tapped", "moved_on", "not_previewed")
_OUTCOME_KEYS = ("entry", "entries", "command", "token", "pending", "revealable", "may_rise", "revised", "voided")


def entry(logged: LogEntry) -> Answer:
    answer = {key: value for key, value in asdict(logged).items() if key not in _REPLACED_BY_SENTENCES}
    sentences = _sentences(journal.sentences(logged))
    headline = next(one["text"] for one in sentences if one["kind"] == "headline")
    return answer | {"headline": headline, "sentences": sentences, "settled": journal.settlement(logged)}


def result_sentences(logged: LogEntry) -> list[Answer]:
    """What came of a request, as the entry that approved it tells that."""
    kinds = ("headline", "result", "wound", "roll")
    return _sentences(one for one in logged.sentences if one.kind in kinds)


def standing_result(approval: LogEntry | None) -> list[Answer]:
    """As `result`, but nothing once the approval is void or has been replaced."""
    return result_sentences(approval) if approval and approval.status in ("stands", "held") else []


def _sentences(found: Iterable[Sentence]) -> list[Answer]:
    return [{"kind": one.kind, "text": sentence_text(one)} for one in found]


def record(found: EntryRecord) -> Answer:
    """What `show` has beyond the entry."""
    provenance = list(map(line, journal.provenance(found)))
    return {"revealable": found.revealable, "jump": journal.jump(found), "provenance": provenance}


def preview(done: Outcome, reasons: Sequence[tuple[str, str]] = ()) -> Answer:
    """An outcome that waits for consent. Sending the request again, with its `token` as `confirmed`, records it."""
    # The other reasons for asking are among its sentences.
    shown = (*_REASONS_IN_THE_QUESTION, *(("changes_later_entries",) if done.rolled else ()))
    questions = [sentence_text(one) for one in done.sentences if one.kind == "question"]
    lead = " ".join(text for code, text in reasons if code in shown)
    return outcome(done, asking=True) | {"question": lead, "questions": questions}


def outcome(done: Outcome, *, asking: bool = False) -> Answer:
    worded = outcomes.outcome(done, TERMS, asking=asking, can_fold=True)
    under = [*(one for one in worded.under if asking or one.kind != "advice"), *_import_lines(done)]
    return {key: getattr(done, key) for key in _OUTCOME_KEYS} | {
        "headline": sentence_text(done.declared),
        "line": line(worded) | {"under": list(map(line, under))},
    }


def batch(done: Sequence[Outcome], *, asking: bool = False) -> Answer:
    """The outcomes of corrections that are made together, and how each character ends up after them all."""
    changes = rows(outcomes.touched(done), in_full=True)
    return {"outcomes": list(map(preview if asking else outcome, done)), "changes": list(map(line, changes))}


def _import_lines(done: Outcome) -> list[Line]:
    if not isinstance(done, ImportOutcome):
        return []
    return [*each(done.read), *each((remark.worded(TERMS) for remark in done.passed_over), "quiet")]


def sentence_text(sentence: Sentence) -> str:
    return spelled_out(sentence.numbered, sentence.dates)


def line(worded: Line) -> Answer:
    keys = {
        "text": spelled_out(worded.text, worded.dates),
        "kind": "change" if worded.cells else worded.kind,
        "tone": worded.tone != "plain" and worded.tone,
        "number": worded.number,
        "time": worded.time,
        "marks": worded.marks,
        "cells": list(filter(None, map(_cell, worded.cells))),
        "under": list(map(line, worded.under)),
    }
    return {key: value for key, value in keys.items() if value}


def _cell(cell: Cell) -> Answer | None:
    match cell:
        case Name():
            return {"name": cell.text}
        case Track():
            return {"tracks": [marks for marks in (cell.before, cell.marks) if marks]}
        case Pool():
            return {"text": cell.worded("→")}
        case Text() if cell.text:
            return {"text": " → ".join(filter(None, (cell.before, cell.text)))}
    return None
