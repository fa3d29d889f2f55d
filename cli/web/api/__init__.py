"""The routes under api/."""

from vitae_ledger.cli.web.api import (
    backups,
    files,
    inbox,
    links,
    reach,
    reading,
    recording,
    restoring,
    rules,
    running,
    scenes,
    start,
)

_ROOMS = (backups, files, inbox, links, reach, reading, recording, restoring, rules, running, scenes, start)
ROUTES = {key: route for room in _ROOMS for key, route in room.routes.items()}
