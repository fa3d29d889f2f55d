"""The tracks at the bottom of the shell: those in a fight, or else the player characters first."""

from vitae_ledger import CATALOGUE, Add, AnyView, Handle, Import, LogEntry, SetTraits, Status, Undo
from vitae_ledger.cli.terminal.markup.drawing import drawn
from vitae_ledger.wording.characters import in_brief
from vitae_ledger.wording.journal import changes_nobody
from vitae_ledger.wording.lines import Line
from vitae_ledger.wording.reads import clock

_MOST_SHOWN = 8
_ENTRIES_READ = 100


def _is_part_of_a_fight(entry: LogEntry) -> bool:
    listed = CATALOGUE.get(entry.command)
    bookkeeping = listed and issubclass(listed.action, Add | Import | SetTraits | Undo)
    return not (bookkeeping or changes_nobody(entry.command))


def _ends_the_main_scene(entry: LogEntry) -> bool:
    return any(type(event).__name__ == "SceneEnded" and not getattr(event, "scene", "") for event in entry.events)


def _in_the_fight(handle: Handle, status: Status) -> list[AnyView]:
    """A side scene's whole cast. In the main one, whoever has acted or been hit, latest first, and the extras."""
    fights = {scene.title for scene in status.scenes if scene.turn}
    found: dict[str, AnyView] = {view.id: view for view in status.characters if view.scene in fights}
    if status.turn:
        in_the_main_scene = {view.id: view for view in status.characters if view.scene is None}
        for entry in reversed(handle.log(limit=_ENTRIES_READ)):
            if entry.status == "stands" and _ends_the_main_scene(entry):
                break
            if entry.status == "stands" and _is_part_of_a_fight(entry):
                found |= {who: in_the_main_scene[who] for who in entry.characters if who in in_the_main_scene}
        found |= {who: view for who, view in in_the_main_scene.items() if view.extra}
    return list(found.values())


def bottom_bar(handle: Handle) -> str:
    status = handle.status()
    chosen = _in_the_fight(handle, status) or sorted(status.characters, key=lambda view: view.npc is not False)
    # In the order of `status`, so that a line does not jump about as the blows fall.
    shown = {view.id for view in chosen[:_MOST_SHOWN]}
    lines = [in_brief(view) for view in status.characters if view.id in shown]
    more = len(status.characters) - len(shown)
    rest = [Line(f"... and {more} more: see `status`", "quiet")] if more else []
    return "\n".join([next(drawn(clock(status))), *drawn([*lines, *rest])])
