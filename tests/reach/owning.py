"""The owner's steps, over HTTP."""

from tests.reach.waiting import wait_until


def reach_of(link):
    return link.get("api/reach").json


def choose(owner, kind, **more):
    answer = owner.post("reach", kind=kind, **more).json
    assert answer["ok"], answer
    return reach_of(owner)


def once(owner, condition):
    """The reach, once it meets the condition."""
    seen = []
    wait_until(lambda: seen.append(reach_of(owner)) or condition(seen[-1]), "The reach did not come to that.")
    return seen[-1]


def to_send_again(storyteller):
    return [link["name"] for link in storyteller.get("api/links").json["links"] if link["moved"]]
