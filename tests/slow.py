"""Which cases of an exhaustive test are left to the full run."""

import pytest


def slow(*values):
    """One case for `parametrize`, marked slow."""
    return pytest.param(*values, marks=pytest.mark.slow)


def slow_after(quick, values):
    """Values for `parametrize`, of which all but the first `quick` are marked slow."""
    values = list(values)
    return [*values[:quick], *map(slow, values[quick:])]
