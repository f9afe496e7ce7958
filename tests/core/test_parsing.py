import pytest

from feltbench import InputError, load_game
from feltbench.core.parsing import read_whole
from feltbench.core.text import printable, read_text_file


@pytest.mark.parametrize("typed", [1000, 1000.0, "1000", " 1,000 ", "$1000", "$1,000.00", "1 000", "1_000", "1e3"])
def test_a_number_in_any_usual_form(typed):
    assert read_whole(typed) == 1000


@pytest.mark.parametrize("typed", [7.5, "7.5", "1,00", "0,100", "1.000", True, None, "", "nan", float("inf"), 10**400])
def test_a_number_is_never_rounded_or_guessed(typed):
    with pytest.raises(ValueError, match=r"number|ambiguous"):
        read_whole(typed)


def test_options_forgive_form():
    options = load_game(" HoldEm", {"Big-Blind": "$1,000", "FORMAT": " Freezeout"}).options
    assert (options.big_blind, options.format) == (1000, "freezeout")


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        ("blakjack", {}, "Did you mean 'blackjack'"),
        ("blackjack", {"round": 5}, "Did you mean 'rounds'"),
        ("blackjack", {"rounds": "many"}, "rounds: 'many' is not a number"),
        ("blackjack", {"rounds": 10**9}, "rounds: it should be less than"),
        ("holdem", {"seats": 10}, "seats: it should be less than or equal to 9"),
    ],
)
def test_a_bad_game_or_option_is_named(game, options, message):
    with pytest.raises(InputError, match=message):
        load_game(game, options)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_text_file_with_any_line_ends(tmp_path, encoding):
    (tmp_path / "file").write_bytes("name: Zoë\r\nx\r".encode(encoding))
    assert read_text_file(tmp_path / "file", 100) == "name: Zoë\nx\n"


def test_another_encoding_is_named_with_its_line(tmp_path):
    (tmp_path / "file").write_bytes("a\nZoë".encode("cp1252"))
    with pytest.raises(InputError, match=r"line 2.*Save the file as UTF-8"):
        read_text_file(tmp_path / "file", 100)


def test_control_codes_are_spelled_out():
    assert printable("a\x1b]0;x\x07\x9b\r\u202e\n♠\t") == "a\\x1b]0;x\\x07\\x9b\\r\\u202e\n♠\t"
