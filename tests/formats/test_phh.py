import random
import re
import tomllib
import warnings
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pokerkit import HandHistory

from feltbench.core.chance import hash_hex
from feltbench.core.errors import InputError
from feltbench.core.registry import load_game
from feltbench.formats.phh.writing import differences_from_pokerkit
from feltbench.formats.protocol import load_format
from feltbench.games.holdem.engine.ledger import split_hands
from feltbench.match.selfplay import play_bots
from tests.games.holdem.hands import HISTORY, HISTORY_STACKS, table

REAL_HANDS = Path(__file__).parents[3] / "shared" / "data"
PHH = load_format("phh")
CENTS = """\
variant = 'NT'
antes = [0, 0]
blinds_or_straddles = [0.1, 0.25]
min_bet = 0.25
starting_stacks = [25, 19.99]
actions = ['d dh p1 ????', 'd dh p2 ????', 'p2 cbr 0.7', 'p1 cbr 25', 'p2 cc', 'p1 sm QsQd', 'p2 sm AhKh',
           'd db 2c3d9h', 'd db Js', 'd db Kd']
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("hand historiés")


def read(folder, text, name="hand.phh", encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return list(PHH.read(folder / name, {}))


def export(folder, records):
    by_id = {record.spec.id: record for record in records}
    notes = PHH.write([record.spec for record in records], by_id.get, folder / "out.phhs")
    return (folder / "out.phhs").read_text(encoding="utf-8"), notes


def use(record):
    """Do all that a run does with a match, and give its transcript."""
    game = load_game("holdem", record.spec.options)
    events, names = list(record.events()), [player.name for player in record.spec.players]
    assert len(list(game.view.draw(events))) == len(events)
    assert sum(seat.score for seat in game.scoring.score(record).seats) == pytest.approx(0, abs=1e-3)
    return [game.view.narrate(event, names) for event in events]


def pokerkit_stacks(text):
    with warnings.catch_warnings(action="ignore"):
        return [list(history)[-1].stacks for history in HandHistory.loads_all(text)]


@pytest.mark.parametrize(
    ("name", "count", "half_chips"), [("real_hands", 300, {"115", "160", "213", "253"}), ("side_pots", 3, set())]
)
def test_real_hands_end_with_their_recorded_stacks_and_export_as_they_came(folder, name, count, half_chips):
    path = REAL_HANDS / f"holdem_{name}.phhs"
    if not path.exists():
        pytest.skip("the real hands are third-party data, and are not in this checkout")
    records, hands = list(PHH.read(path, {})), tomllib.loads(path.read_text(encoding="utf-8"))
    exported = tomllib.loads(export(folder, records)[0])
    assert [record.spec.seed_number for record in records] == list(range(count))
    assert len({record.spec.id for record in records}) == len({record.spec.seed for record in records}) == count
    for record, (section, hand) in zip(records, hands.items(), strict=True):
        slack = 0.5 * (section in half_chips)
        assert record.result.data["stacks"] == pytest.approx(hand["finishing_stacks"], abs=slack)
        for key in hand.keys() & exported[section].keys() - {"finishing_stacks"}:
            assert exported[section][key] == hand[key]


@pytest.mark.parametrize(
    "options",
    [{"hands": 12}, {"seats": 6, "hands": 5, "ante": 5}, {"seats": 4, "format": "freezeout", "min_raise": 500}],
    ids=str,
)
def test_pokerkit_and_our_reader_replay_an_export_to_the_same_stacks(folder, options):
    game = table(**options)
    record = play_bots(game, "seed", ["random", "loose", "maniac", "station", "tight", "loose"][: game.seats])
    text, notes = export(folder, [record])
    stacks = [hand["finishing_stacks"] for hand in tomllib.loads(text).values()]
    assert notes == []
    assert pokerkit_stacks(text) == stacks
    assert [again.result.data["stacks"] for again in read(folder, text, "again.phhs")] == stacks


def test_every_exported_hand_that_pokerkit_plays_differently_is_noted(folder):
    game = table(seats=5, format="freezeout", stack=250, hands=8)
    records = [play_bots(game, str(seed), ["station", "tight", "station", "loose", "station"]) for seed in range(5)]
    text, notes = export(folder, records)
    hands = [events for record in records for events in split_hands(record.events())]
    assert any("big blind was all-in for less" in note for note in notes)
    for section, events in zip(text.strip().split("\n\n"), hands, strict=True):
        if not list(differences_from_pokerkit(events)):
            assert pokerkit_stacks(section) == [hand["finishing_stacks"] for hand in tomllib.loads(section).values()]


def test_odd_chips_that_pokerkit_shares_otherwise_are_noted(folder):
    actions = [f"d dh p{n} {n + 1}c{n + 1}d" for n in (1, 2, 3)] + ["p3 cbr 9", "p4 f", "p1 cc", "p2 cc"]
    actions += ["p1 sm -", "p2 sm -", "p3 sm -", "d db AsKsQs", "d db Js", "d db Ts"]
    text = "variant='NT'\nantes=[0,0,0,2]\nblinds_or_straddles=[1,2,0,0]\nmin_bet=2\nstarting_stacks=[9,9,9,9]\n"
    exported, notes = export(folder, read(folder, f"{text}actions={actions}"))
    assert "finishing_stacks = [10, 10, 9, 7]" in exported
    assert pokerkit_stacks(exported) == [[11, 9, 9, 7]]
    assert len(notes) == 1 and "odd chip" in notes[0]


def test_an_imported_hand(folder):
    (record,) = read(folder, HISTORY)
    assert record.spec.imported and {step.fallback for step in record.steps} == {None}
    assert {player.kind for player in record.spec.players} == {"imported"}
    assert record.result.payoffs == (7500, -1000, -6500)
    assert use(record)[-2:] == ["Cy mucks", "Zoë wins 14000 with a pair"]
    assert load_game("holdem", record.spec.options).scoring.score(record).seats[0].raw == 750
    assert tomllib.loads(export(folder, [record])[0])["1"]["actions"] == tomllib.loads(HISTORY)["actions"]


def test_cents_with_no_names_and_the_heads_up_blinds_reversed(folder):
    (record,) = read(folder, CENTS)
    assert record.spec.options == read(folder, HISTORY)[0].spec.options
    assert record.result.data["stacks"] == [5.01, 39.98]
    assert use(record)[1:3] == ["p2 posts small blind 0.10", "p1 posts big blind 0.25"]
    text, _ = export(folder, [record])
    assert "'d dh p1 ????'" in text
    assert [float(stack) for stack in pokerkit_stacks(text)[0]] == [5.01, 39.98]


@pytest.mark.parametrize(
    ("stacks", "ending", "payoffs"),
    [("inf, inf", [None, None], (25, -25)), ("inf, 19.99", [None, 0], (19.99, -19.99))],
)
def test_an_infinite_stack_is_unknown(folder, stacks, ending, payoffs):
    checks = "'p1 cc', 'p2 cc', " * (ending[1] is None)
    actions = f"'p2 cbr 0.7', 'p1 cbr 25', 'p2 cc', 'd db 2c3d9h', {checks}'d db Js', {checks}'d db 4d', {checks}"
    text = CENTS.replace("25, 19.99", stacks).partition("'p2 cbr")[0] + actions + "'p1 sm QsQd', 'p2 sm AhKh']"
    (record,) = read(folder, f"{text}\nfinishing_stacks = [inf, {stacks[5:].replace('19.99', '0')}]")
    assert (record.result.payoffs, record.result.data["stacks"]) == (payoffs, ending)
    assert "Stacks: p1 inf" in use(record)[0] and "records other" not in use(record)[-1]
    assert record.steps[1].observation["stacks"][0] is record.steps[1].observation["raise_to"][1] is None
    exported, _ = export(folder, [record])
    assert f"starting_stacks = [{stacks}]" in exported
    assert read(folder, exported)[0].result == record.result


def test_infinite_stacks_win_what_pokerkit_gives_deep_ones(folder):
    record = play_bots(table(seats=3, hands=30, stack=10**6), "seed", ["tight", "loose", "station"])
    deep, _ = export(folder, [record])
    won = [[stack - 10**6 for stack in stacks] for stacks in pokerkit_stacks(deep)]
    hands = read(folder, re.sub(r"(?<=starting_stacks = ).*", "[inf, inf, inf]", deep), "deep.phhs")
    assert [list(hand.result.payoffs) for hand in hands] == won


def test_a_hand_keeps_the_seed_that_stored_runs_know_it_by(folder):
    text = f"title = 'x'\n[1]\n{HISTORY}[1._notes]\nby = 1\n[_x]\n[ 'b c' ] # two\n_log = '''\n[3]\n'''\n{CENTS}"
    whole = hash_hex(repr({name: tomllib.loads(text)[name] for name in ("1", "b c")}))
    assert [hand.spec.seed for hand in read(folder, text)] == [hash_hex(f"{whole}:1"), hash_hex(f"{whole}:b c")]


def test_with_unknown_cards_only_an_all_in_is_adjusted(folder):
    scoring = table().scoring
    called_down, all_in = (scoring.score(read(folder, text)[0]).seats[0] for text in (HISTORY, CENTS))
    assert called_down.score == called_down.raw
    # Queens have about 54% against ace-king suited.
    assert (all_in.raw, all_in.score) == (-7996, pytest.approx(600, abs=1000))


def test_the_result_is_worked_out_and_a_different_record_is_pointed_out(folder):
    (record,) = read(folder, HISTORY + "finishing_stacks = [27000, 29000, 33500]")
    assert record.result.data["stacks"] == HISTORY_STACKS
    assert use(record)[-1] == "The file records other final stacks: Zoë 27000, Bo 29000, Cy 33500"


def test_a_mucked_hand_loses_even_if_it_was_the_best(folder):
    text = HISTORY.replace("'p1 sm AsTd'", "'p1 sm'").replace("'p3 sm'", "'p3 sm -'")
    assert read(folder, text)[0].result.payoffs == (-6500, -1000, 7500)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_encodings_and_line_ends(folder, encoding):
    assert read(folder, HISTORY.replace("\n", "\r\n"), encoding=encoding) == read(folder, HISTORY)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (" ", "\t"),
        ("variant = 'NT'", "Variant = 'nt'  # no-limit"),
        ("p3 cbr 2500", "P3  CBR  $2,500 # a small raise"),
        ("'p2 f',", "'p2 f', '# a pause', '',"),
        ("d dh p1 AsTd", "d dh p1 A♠ 10D"),
        ("'d dh p1 AsTd'", "'d dh p1 As', 'd dh p1 Td'"),
        ("'d dh p2 ????',", ""),
        ("min_bet = 1000", "min_bet = '$1,000'"),
        ("20000", "20_000.0"),
        ("Zoë", "Zoe\u0308 "),
        ("variant", "[first]\nvariant"),
    ],
)
def test_form_is_forgiven(folder, old, new):
    (record,), (clean,) = read(folder, HISTORY.replace(old, new)), read(folder, HISTORY)
    assert (use(record), record.result) == (use(clean), clean.result)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("'NT'", "'PO'", "the variant is 'PO'"),
        ("min_bet = 1000", "", "min_bet is missing"),
        ("[0, 0, 0]", "[0, 0]", "antes has 2 entries for 3 players"),
        ("20000, 30000", "20,000, 30,000", "TOML.*line 6"),
        ("20000", "-inf", "in starting_stacks, -inf is not a number"),
        ("min_bet = 1000", "min_bet = inf", "in min_bet, inf is not a number"),
        ("20000", "0", "above zero"),
        ("p3 cbr 2500", "p3 cbr 1500", "action 4, 'p3 cbr 1500': .* from 2000 to 40000"),
        ("p3 cbr 2500", "p3 cbr 2.500", "from 2000.00 to 40000.00"),
        ("p3 cbr 2500", "p1 cbr 2500", "it is p3's turn"),
        ("p3 cbr 2500", "p4 f", "p1 to p3"),
        ("p3 cbr 2500", "p3 sd", "not an action"),
        ("'p2 f',", "", "p2 has yet to act"),
        ("d db 3s", "d db As", "As is dealt twice"),
        ("d db 3s", "d db 3s4s", "one each"),
        ("d db 3s", "d db 1s", "not a list of cards"),
        ("p1 sm AsTd", "p1 sm AsAd", "p1 was dealt AsTd"),
        ("'d db Jd',\n  'p1 cc',\n  'p3 cc',\n  'p1 sm AsTd',\n  'p3 sm',", "", "stop before the hand is over"),
    ],
)
def test_a_faulty_hand_is_named_with_its_reason(folder, old, new, reason):
    with pytest.raises(InputError, match=reason) as refused:
        read(folder, f"[bad]\n{HISTORY.replace(old, new)}\n[good]\n{HISTORY}", "hands.phhs")
    assert "section [bad]" in str(refused.value)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("# nothing", "holds no hands"),
        ("a = " + "[" * 5000, "too deeply"),
        ("a = " + "9" * 5000, "too long"),
        ("a = '" + "x" * 10**6, "line 1: this hand is over 1,000,000 characters"),
        (f"[1]\n{HISTORY}[1]\n{CENTS}", "is used twice"),
        (f"[1]\n{CENTS}[2]\nvariant = NT", r"section \[2\]: this is not TOML.*line 10"),
        (f"{HISTORY}[2]\n{HISTORY}", "above its first section"),
        (CENTS.replace("QsQd", "????").replace("AhKh", "Ah??"), "cannot be decided"),
        (f"[1]\n[2]\n{HISTORY}[3]", r"(?s)\[1\]: variant is missing.*\[3\]: variant is missing"),
    ],
    ids=lambda value: value[:20],
)
def test_a_faulty_file_is_refused(folder, text, reason):
    with pytest.raises(InputError, match=reason):
        read(folder, text)


def accepted_or_refused(folder, text):
    """Whatever is accepted must keep its chips, and survive an export."""
    try:
        records = read(folder, text)
    except InputError:
        return False
    for record in records:
        use(record)
        assert sum(record.result.payoffs) == pytest.approx(0)
        assert all(stack is None or stack >= 0 for stack in record.result.data["stacks"])
    again = read(folder, export(folder, records)[0])
    assert [record.result for record in again] == [record.result for record in records]
    return True


@given(st.integers(0, len(HISTORY)), st.integers(0, 6), st.text("0123456789.,-e'\"[]=#?\n pdAs\\\0é", max_size=4))
def test_fuzzed_text(folder, start, length, insert):
    accepted_or_refused(folder, HISTORY[:start] + insert + HISTORY[start + length :])


def fuzzed_hand(chance):
    hand = tomllib.loads(chance.choice([HISTORY, CENTS]))
    values = [0, 1, -500, 0.001, 750, 10**15, float("inf"), 1e-30, "x", "", [], "nan"]
    extra = ["p1 f", "p2 sm", "p1 sm", "p3 sm -", "p2 sm 4c??", "d db ??", "p1 cc", "p3 cbr 40000", "d dh p2 2c"]
    for _ in range(chance.randint(1, 2)):
        key = chance.choice([*hand, "actions", "actions"])
        if isinstance(hand[key], list):
            at = chance.randrange(len(hand[key]) + 1)
            pool = extra if key == "actions" and chance.random() < 0.9 else values
            hand[key][at : at + (key != "actions" or chance.randint(0, 1))] = [chance.choice(pool)]
        else:
            hand[key] = chance.choice(values)
    return "".join(f"{key} = {value!r}\n" for key, value in hand.items())


def test_fuzzed_fields_and_actions(folder):
    accepted = [accepted_or_refused(folder, fuzzed_hand(random.Random(seed))) for seed in range(500)]
    assert 30 < sum(accepted) < 470
