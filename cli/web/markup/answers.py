"""Entries, outcomes and lines as the page's JSON. The library has done all the redacting and all the wording."""

from collections.abc import Iterable, Sequence
from typing import Any

from msgspec.structs import asdict

from vitae_ledger import EntryRecord, LogEntry, Outcome, Sentence
from vitae_ledger.cli.web.markup.labels import TERMS
from vitae_ledger.files import ImportOutcome
from vitae_ledger.wording.character_rows import difference_rows
from vitae_ledger.wording.dates import spelled_out
from vitae_ledger.wording.lines import Cell, Line, NameCell, PoolCell, TextCell, TrackCell, text_lines
from vitae_ledger.wording.log_lines import entry_sentences, jump_span, provenance_lines, settlement_in_words
from vitae_ledger.wording.outcome_lines import affected_characters, outcome_line

# A JSON object for the page.
Answer = dict[str, Any]
_REPLACED_BY_SENTENCES = ("events", "sentences", "details", "remarks")
_REASONS_IN_THE_QUESTION = ("tapped", "moved_on", "not_previewed")
_OUTCOME_KEYS = ("entry", "entries", "command", "token", "pending", "revealable", "may_rise", "revised", "voided")


def entry(logged: LogEntry) -> Answer:
    """Return an entry of the journal, with its sentences in place of its events."""
    answer = {key: value for key, value in asdict(logged).items() if key not in _REPLACED_BY_SENTENCES}
    sentences = _sentences(entry_sentences(logged))
    headline = next(one["text"] for one in sentences if one["kind"] == "headline")
    return answer | {"headline": headline, "sentences": sentences, "settled": settlement_in_words(logged)}


def result_sentences(logged: LogEntry) -> list[Answer]:
    """Return an entry's headline, and its sentences about results, wounds and rolls."""
    kinds = ("headline", "result", "wound", "roll")
    return _sentences(one for one in logged.sentences if one.kind in kinds)


def standing_result(approval: LogEntry | None) -> list[Answer]:
    """Return the `result_sentences` of a request's approval, or none if that approval no longer stands."""
    return result_sentences(approval) if approval and approval.status in ("stands", "held") else []


def _sentences(found: Iterable[Sentence]) -> list[Answer]:
    return [{"kind": one.kind, "text": sentence_text(one)} for one in found]


def record(found: EntryRecord) -> Answer:
    """Return what `show` says of an entry beyond the journal: whether it can be revealed, its jump, its provenance."""
    provenance = list(map(line, provenance_lines(found)))
    return {"revealable": found.revealable, "jump": jump_span(found), "provenance": provenance}


def preview(done: Outcome, reasons: Sequence[tuple[str, str]] = ()) -> Answer:
    """Return an outcome that waits for consent, with its questions.

    Sending the request again, with the preview's `token` as `confirmed`, records it.
    """
    # The other reasons for asking are among the outcome's sentences already.
    shown = (*_REASONS_IN_THE_QUESTION, *(("changes_later_entries",) if done.rolled else ()))
    questions = [sentence_text(one) for one in done.sentences if one.kind == "question"]
    lead = " ".join(text for code, text in reasons if code in shown)
    return outcome(done, asking=True) | {"question": lead, "questions": questions}


def outcome(done: Outcome, *, asking: bool = False) -> Answer:
    """Return the outcome of a recording. With `asking` it is worded as a preview, and keeps its advice."""
    worded = outcome_line(done, TERMS, asking=asking, can_fold=True)
    under = [*(one for one in worded.under if asking or one.kind != "advice"), *_import_lines(done)]
    return {key: getattr(done, key) for key in _OUTCOME_KEYS} | {
        "headline": sentence_text(done.declared),
        "line": line(worded) | {"under": list(map(line, under))},
    }


def batch(done: Sequence[Outcome], *, asking: bool = False) -> Answer:
    """Return the outcomes of corrections that are made together, and how each character ends up after them all."""
    changes = difference_rows(affected_characters(done), in_full=True)
    return {"outcomes": list(map(preview if asking else outcome, done)), "changes": list(map(line, changes))}


def _import_lines(done: Outcome) -> list[Line]:
    """Return the lines that say what an import read and what it skipped. Any other outcome has none."""
    if not isinstance(done, ImportOutcome):
        return []
    return [*text_lines(done.read), *text_lines((remark.worded(TERMS) for remark in done.passed_over), "quiet")]


def sentence_text(sentence: Sentence) -> str:
    """Return a sentence's text, with its dates spelled out."""
    return spelled_out(sentence.numbered, sentence.dates)


def line(worded: Line) -> Answer:
    """Return a line and those under it, with dates spelled out and without the keys that are empty."""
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
    """Return one cell of a row of changes, or None if it is empty."""
    match cell:
        case NameCell():
            return {"name": cell.text}
        case TrackCell():
            return {"tracks": [marks for marks in (cell.before, cell.marks) if marks]}
        case PoolCell():
            return {"text": cell.worded("→")}
        case TextCell() if cell.text:
            return {"text": " → ".join(filter(None, (cell.before, cell.text)))}
    return None
