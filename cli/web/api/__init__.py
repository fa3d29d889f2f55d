"""The routes under api/."""

from vitae_ledger.cli.web.api import (
    backups,
    files,
    inbox,
    journal,
    links,
    moments,
    passing,
    reach,
    reading,
    recording,
    replays,
    restoring,
    rules,
    running,
    scenes,
    start,
)

_ROOMS = (
    backups,
    files,
    inbox,
    journal,
    links,
    moments,
    passing,
    reach,
    reading,
    recording,
    replays,
    restoring,
    rules,
    running,
    scenes,
    start,
)
ROUTES = {key: route for room in _ROOMS for key, route in room.routes.items()}
