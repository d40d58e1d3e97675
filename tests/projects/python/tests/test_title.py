from notes.title import title


def test_the_title_is_the_first_line():
    assert title("Shopping\nmilk") == "Shopping"
