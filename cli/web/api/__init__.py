"""The handlers of the routes under api/, by subject."""

from vitae_ledger.cli.web.api import (  # noqa: F401 - importing a module registers its routes.
    app_control,
    backups,
    characters,
    disputes,
    files,
    inbox,
    journal,
    links,
    live,
    reach,
    recording,
    replays,
    restore,
    rules,
    scenes,
    start_page,
    time_passing,
)
from vitae_ledger.cli.web.transport.routes import ROUTES as ROUTES
