"""The library's lines, as the page is sent them: with dates in words, and without the keys that are empty."""

from typing import Any

from vitae_ledger import Sentence
from vitae_ledger.wording.dates import spelled_out
from vitae_ledger.wording.lines import Cell, Line, Name, Pool, Text, Track


def text(sentence: Sentence) -> str:
    return spelled_out(sentence.numbered, sentence.dates)


def line(worded: Line) -> dict[str, Any]:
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


def _cell(cell: Cell) -> dict[str, Any] | None:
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
