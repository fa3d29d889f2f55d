import pytest


@pytest.fixture
def coterie(prepare_file):
    """Entries 2 to 6."""
    return prepare_file("""
        add Zoë --player Ana --blood 6 --humanity 10
        add Lucian --player Sam
        add Sheriff --npc --generation 7
        seat Ana
        seat Sam
    """)
