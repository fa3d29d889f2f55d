"""The yardstick for `rebuild`: a stock eventsourcing aggregate on eventsourcing-sqlalchemy.

python -m tests.benchmarks.stock FILE [EVENTS]    writes that many events, or else replays them
"""

import sys
from uuid import UUID

from eventsourcing.application import Application
from eventsourcing.domain import Aggregate, event


class Track(Aggregate):
    def __init__(self):
        self.marks = 0

    @classmethod
    def create_id(cls):
        return UUID(int=1)

    @event("Wounded")
    def wound(self, levels):
        self.marks += levels


def main(path, events=None):
    env = {"PERSISTENCE_MODULE": "eventsourcing_sqlalchemy", "SQLALCHEMY_URL": f"sqlite:///{path}"}
    application = Application(env=env)
    if events is None:
        print(application.repository.get(Track.create_id()).version)
        return
    track = Track()
    for number in range(1, int(events)):
        track.wound(1)
        if number % 10_000 == 0:
            application.save(track)
    application.save(track)


if __name__ == "__main__":
    main(*sys.argv[1:])
