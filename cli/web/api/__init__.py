"""The routes under api/."""

from vitae_ledger.cli.web.api import files, inbox, links, reading, recording, rules, scenes, start

_ROOMS = (files, inbox, links, reading, recording, rules, scenes, start)
ROUTES = {key: route for room in _ROOMS for key, route in room.routes.items()}
