"""The routes under api/."""

from vitae_ledger.cli.web.api import files, links, reading, recording, rules, start

ROUTES = {key: route for room in (files, links, reading, recording, rules, start) for key, route in room.routes.items()}
