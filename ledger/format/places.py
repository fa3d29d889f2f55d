"""Places, which sort in story order. A place never moves, so a new one must fit between its neighbours.

Entry 7 is at (7,), and what is put after it is at (7, 100000), (7, 200000) and so on, however it was chained.
A 0 after a place marks what happens inside a jump: (7, 0, 3, 100000) is three nights into entry 7.
"""

Place = tuple[int, ...]

_INSIDE = 0
_JUST_AFTER = 1
# Every number in a place is at most this.
_END = 10**10 - 1
# The room that is left between two neighbours, which can be halved 16 times before a place must grow.
_STRIDE = 100_000


def just_after(place: Place) -> Place:
    """Return a bound that sorts after `place` and all that is inside it, but before any entry put after it."""
    return (*place, _JUST_AFTER)


def next_to(place: Place) -> Place:
    """Return a bound that sorts directly after `place`, before even the places inside it."""
    return (*place, _INSIDE)


def night_in(jump: Place, nights: int) -> Place:
    """Return the prefix of every place that lies `nights` nights into a jump."""
    return (*jump, _INSIDE, nights)


def part_place(jump: Place, nights: int) -> Place:
    """Return the place of the part of a jump that resumes after the entries put `nights` nights into it."""
    return (*night_in(jump, nights), _END) if nights else jump


def in_jump(place: Place) -> tuple[Place, int]:
    """Return the jump that `place` is inside, and how many nights in. Outside a jump, return `place` and 0."""
    if _INSIDE not in place:
        return place, 0
    mark = place.index(_INSIDE)
    return place[:mark], place[mark + 1]


def group_of(place: Place) -> Place:
    """Return the prefix that `place` shares with every place that can be put after it, which names its group."""
    jump, nights = in_jump(place)
    return night_in(jump, nights) if nights else place[:1]


def between(before: Place, following: Place | None) -> Place:
    """Return a short new place after `before`, in its group. `following` is the next place in that group, if any."""
    low, shared = just_after(before), len(group_of(before))
    while True:
        start = low[:shared]
        floor = low[shared] if shared < len(low) else _JUST_AFTER
        ceiling = following[shared] if following and following[:shared] == start else _END
        number = min((floor // _STRIDE + 1) * _STRIDE, (floor + ceiling) // 2)
        if number > floor:
            return (*start, number)
        low, shared = (*start, floor, *low[shared + 1 :]), shared + 1
