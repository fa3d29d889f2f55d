"""Which cases of an exhaustive test are left to the full run."""

import pytest


def slow_after(quick, values):
    """Values for `parametrize`, of which all but the first `quick` are marked slow."""
    values = list(values)
    return [*values[:quick], *(pytest.param(value, marks=pytest.mark.slow) for value in values[quick:])]
