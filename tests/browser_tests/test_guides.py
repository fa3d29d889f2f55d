from tests.browser_tests.guides import follow


def test_whoever_follows_the_guides_gets_what_they_show(browser, tmp_path):
    assert follow(browser, tmp_path) == []
