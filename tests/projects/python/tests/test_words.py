from notes.words import words


def test_any_space_separates_words():
    assert words("milk  eggs\nbread") == ["milk", "eggs", "bread"]
