import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

import feltbench
from benchmarks.pokerstars_text import hand_text
from feltbench.core.errors import InputError
from feltbench.formats import encoding as encoding_module
from feltbench.formats.protocol import Unreadable, load_format
from feltbench.games.holdem.engine.ledger import Ledger, split_hands
from feltbench.match.selfplay import play_bots
from tests.formats.test_phh import export, read, use
from tests.games.holdem.hands import HISTORY, table
from tests.support import cli

STARS = load_format("pokerstars")
CASH = """\
PokerStars Zoom Hand #7001:  Hold'em No Limit (€0.05/€0.10 EUR) - 2026/01/05 16:00:00 CET [2026/01/05 10:00:00 ET]
Table 'Felt' 6-max Seat #4 is the button
Seat 1: Bo: calls (€10 in chips)
Seat 2: Idle (€3 in chips) is sitting out
Seat 3: Bo (€1,012.50 in chips)
Seat 4: Zoë (2) [x] (€8.40 in chips)
Seat 6: Seat 1 (€10 in chips)
Seat 1: posts small blind €0.05
Bo: calls: posts big blind €0.10
Idle: sits out
*** HOLE CARDS ***
Dealt to Zoë (2) [x] [Ah Td]
Bo: raises €0.20 to €0.30
Idle said, "Bo: folds"
Bo said, "PokerStars Hand #1: Hold'em No Limit (1/2)"
Zoë (2) [x]: calls €0.30
Seat 1 has timed out
Seat 1: folds
Bo: calls: folds [2c 3d]
*** FLOP *** [As 9c 2d]
Bo: bets €0.50
New joins the table at seat #5
Zoë (2) [x]: calls €0.50
*** TURN *** [As 9c 2d] [3s]
Bo: checks
Zoë (2) [x]: checks
*** RIVER *** [As 9c 2d 3s] [Jd]
Bo: checks
Zoë (2) [x]: checks
*** SHOW DOWN ***
Bo: shows [Ac Kc] (a pair of Aces)
Zoë (2) [x]: mucks hand
Bo collected €1.67 from pot
*** SUMMARY ***
Total pot €1.75 | Rake €0.08
Board [As 9c 2d 3s Jd]
Seat 3: Bo showed [Ac Kc] and won (€1.67) with a pair of Aces
Seat 4: Zoë (2) [x] (button) mucked [Ah Td]
"""
TOURNAMENT = """\
PokerStars Hand #7002: Tournament #55, $4.50+$0.50 USD Hold'em No Limit - Level IV (50/100) - 2026/01/05 10:00:00 ET
Table '55 1' 9-max Seat #5 is the button
Seat 1: Ann (1000 in chips, $2.25 bounty) is sitting out
Seat 2: Ben (40 in chips, $2.25 bounty)
Seat 3: Cy (510 in chips)
Seat 4: Di (3000 in chips)
Seat 5: Ed (300 in chips)
Seat 7: Flo (2000 in chips) out of hand (moved from another table into small blind)
Ann: posts the ante 10
Ben: posts the ante 10
Cy: posts the ante 10
Di: posts the ante 10
Ed: posts the ante 10
Ann: posts small blind 50
Ben: posts big blind 30 and is all-in
*** HOLE CARDS ***
Dealt to Di [Qh Qd]
Cy: raises 400 to 500 and is all-in
Di: raises 2490 to 2990 and is all-in
Ed: folds
Ann: folds
Uncalled bet (2490) returned to Di
*** FLOP *** [8h 5d 2s]
*** TURN *** [8h 5d 2s] [6s]
*** RIVER *** [8h 5d 2s 6s] [Jc]
*** SHOW DOWN ***
Cy: shows [Ks Kc] (a pair of Kings)
Di: shows [Qh Qd] (a pair of Queens)
Cy collected 960 from side pot
Ben: shows [As Ac] (a pair of Aces)
Ben collected 170 from main pot
*** SUMMARY ***
Total pot 1130 Main pot 170. Side pot 960. | Rake 0
"""
ARENA = """\
# {"episode_id": 1}
Hand #3: Hold'em No Limit (1/2)
Table '' 2-max (USD) Seat #2 is the button
Seat 1: Model A (200 in chips)
Seat 2: Model B (200 in chips)
Model B: posts small blind 1
Model A: posts big blind 2
*** HOLE CARDS ***
Dealt to Model A [Kd Kc]
Dealt to Model B [Ah 6h]
Model B: raises 198 to 200 and is all-in
Model A: calls 198
*** FLOP *** [Qs 8c 3h]
*** TURN *** [Qs 8c 3h] [4d]
*** RIVER *** [Qs 8c 3h] [4d] [As]
Model B collected 400.0 from pot
*** SUMMARY ***
Total pot 400 | Rake 0
"""
ALL_IN = """\
PokerStars Home Game Hand #7003: {Hold'em Club (1/2)}  Hold'em No Limit ($0.50/$1.00 USD) - 2026/01/05 10:00:00 ET
Table 'Ann's table' 6-max Seat #1 is the button
Seat 1: Ann ($100 in chips)
Seat 2: Ben ($20.01 in chips)
Seat 3: Cy ($60 in chips)
Ben: posts small blind $0.50
Cy: posts big blind $1
*** HOLE CARDS ***
Dealt to Ann [Ah Kh]
Ann: raises $2 to $3
Ben: raises $17.01 to $20.01 and is all-in
Cy: calls $19.01
Ann: calls $17.01
*** FLOP *** [Qh 7h 2c]
Cy: bets $39.99 and is all-in
Ann: calls $39.99
"""
SHOWS = "Cy: shows [Qs Jd] (a pair)\nAnn: shows [Ah Kh] (high card)\nBen: shows [2s 2d] (three of a kind)\n"
RUN_TWICE = f"""{ALL_IN}\
*** FIRST TURN *** [Qh 7h 2c] [3s]
*** FIRST RIVER *** [Qh 7h 2c 3s] [9d]
*** SECOND TURN *** [Qh 7h 2c] [4h]
*** SECOND RIVER *** [Qh 7h 2c 4h] [8s]
*** FIRST SHOW DOWN ***
{SHOWS}Cy collected $39.99 from side pot
Ben collected $28.52 from main pot
*** SECOND SHOW DOWN ***
{SHOWS}Ann collected $39.99 from side pot
Ann collected $28.51 from main pot
*** SUMMARY ***
Total pot $140.01 Main pot $57.03. Side pot $79.98. | Rake $3
Hand was run twice
FIRST Board [Qh 7h 2c 3s 9d]
SECOND Board [Qh 7h 2c 4h 8s]
"""
CASHED_OUT = f"""{ALL_IN}\
*** TURN *** [Qh 7h 2c] [3s]
*** RIVER *** [Qh 7h 2c 3s] [9d]
*** SHOW DOWN ***
{SHOWS}Ben collected $58.03 from main pot
Cy cashed out the hand for $35.20 | Cash Out Fee $0.36
*** SUMMARY ***
Total pot $140.01 Main pot $58.03. Side pot $78.98. | Rake $3
Seat 3: Cy (big blind) showed [Qs Jd] and won ($78.98) with a pair of Queens (pot not awarded as player cashed out)
"""
BLINDS = """\
PokerStars Hand #9: Hold'em No Limit ($1/$2 USD) - 2026/01/05 10:00:00 ET
Table 'Felt' 6-max Seat #1 is the button
Seat 2: Ann ($200 in chips)
Seat 3: Ben ($200 in chips)
Seat 4: Cy ($200 in chips)
{posts}
*** HOLE CARDS ***
{play}
*** SUMMARY ***
Total pot ${pot} | Rake $0
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("hand historiés")


def hands(folder, text, encoding="utf-8"):
    (folder / "hands.txt").write_bytes(text.encode(encoding))
    return list(STARS.read(folder / "hands.txt", {}))


def winnings(record):
    return {player.name: won for player, won in zip(record.spec.players, record.result.payoffs, strict=True)}


def test_a_cash_hand_with_odd_names_chat_and_rake(folder):
    (record,) = hands(folder, CASH)
    assert winnings(record) == {"Seat 1": -0.05, "Bo: calls": -0.1, "Bo": 0.95, "Zoë (2) [x]": -0.8}
    assert use(record)[-2:] == ["Bo wins 1.75 with a pair", "Bo paid 0.08 of that in rake, which the result leaves out"]
    winner = table().scoring.score(record).seats[2]
    assert (winner.score, winner.raw, winner.tallies["rake"], winner.tallies["cbet_flop"]) == (950, 950, 80, 1)


def test_a_tournament_hand_with_antes_a_short_blind_and_a_side_pot(folder):
    (record,) = hands(folder, TOURNAMENT)
    assert winnings(record) == {"Ann": -60, "Ben": 130, "Cy": 450, "Di": -510, "Ed": -10}
    # The cards are shown only at the end, yet the all-in's luck is measured: the queens had about a fifth of each pot.
    assert table().scoring.score(record).seats[3].score == pytest.approx(-510 + 0.19 * 1130, abs=60)
    assert read(folder, export(folder, [record])[0])[0].result == record.result


def test_a_raise_that_no_one_can_call_is_a_call(folder):
    text = TOURNAMENT.replace("Ann (1000", "Ann (400")
    (record,) = hands(folder, text)
    assert record.steps[1].move == {"action": "call"} and winnings(record) == winnings(hands(folder, TOURNAMENT)[0])


def test_each_of_two_boards_decides_half_of_every_pot(folder):
    (record,) = hands(folder, RUN_TWICE)
    assert winnings(record) == {"Ann": 10.0, "Ben": 10.01, "Cy": -20.01}
    assert "The board is run again, for the other half of the pot: Q♥ 7♥ 2♣ 4♥ 8♠" in use(record)
    # With the luck taken out, it is the same hand as one that was run once.
    twice, once = (table().scoring.score(each).seats for each in (record, *hands(folder, CASHED_OUT)))
    assert [seat.score for seat in twice] == pytest.approx([seat.score for seat in once], abs=400)
    assert "run twice" in export(folder, [record])[1][0]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2c 4h] [8s]", "2c 4h] [9d]", "9d is dealt twice"),
        ("SECOND RIVER *** [Qh 7h", "SECOND RIVER *** [Qd 7d", "must share the cards"),
        ("2c 4h] [8s]", "2c 4h]", "has five cards"),
        ("*** SECOND RIVER", "", "'Ann' collects 68.50, but by the cards wins 0.00"),
    ],
)
def test_a_faulty_second_board_is_named(folder, old, new, message):
    with pytest.raises(InputError, match=message):
        hands(folder, RUN_TWICE.replace(old, new))


def test_the_rake_is_shared_once_where_a_winner_cashed_out(folder):
    (record,) = hands(folder, CASHED_OUT)
    assert winnings(record) == {"Ann": -60, "Ben": 40.02, "Cy": 19.98}
    assert [seat.tallies.get("rake") for seat in table().scoring.score(record).seats] == [200, 100, None]


def test_only_imported_hands_have_a_rake(tmp_path):
    (tmp_path / "hands.txt").write_text(CASHED_OUT, encoding="utf-8")
    imported = feltbench.import_file(tmp_path / "hands.txt", tmp_path / "imported").leaderboard()
    played = feltbench.run("holdem", ["bot:tight", "bot:loose"], out=tmp_path / "run", seeds=1, options={"hands": 1})
    assert {row.player: row.stats["rake"] for row in imported} == {"Ann": 0, "Ben": 200, "Cy": 100}
    assert [row.stats["rake"] for row in played.leaderboard()] == [None, None]


def test_a_hand_is_the_same_match_in_the_files_of_two_of_its_players(folder):
    ours, theirs = hands(folder, CASHED_OUT + CASHED_OUT.replace("Ann [Ah Kh]\n", "Cy [Qs Jd]\n"))
    assert ours.spec.id == theirs.spec.id and ours.opening != theirs.opening


@pytest.mark.parametrize("name", ["Cy: folds", "Ann: calls", "Table 1", 'x said, "hi"', "*** FLOP", "Dealt to", "[Ah]"])
def test_no_name_or_chat_is_taken_for_an_action(folder, name):
    chat = ["Seat #3 is the button", "[2h 3h 4h]", "Ann collected $1 from pot", "Hand #1: Hold'em No Limit (1/2)"]
    news = "".join(f'Ben said, "{said}"\n' for said in chat) + "Ben has timed out\n"
    (record,) = hands(folder, CASHED_OUT.replace("Cy: bets", f"{news}Cy: bets").replace("Ben", name))
    assert winnings(record) == {"Ann": -60, name: 40.02, "Cy": 19.98}


def test_game_arenas_layout(folder):
    first, second = hands(folder, ARENA + ARENA.replace('id": 1', 'id": 2'))
    assert winnings(first) == {"Model A": -200, "Model B": 200} and first.spec.id != second.spec.id
    first, second = hands(folder, ARENA + ARENA.replace("Kd Kc", "Kd Ks"))
    assert first.spec.id != second.spec.id


@pytest.mark.parametrize(
    ("posts", "play", "pot", "won"),
    [
        ("Ann: posts big blind $2", "Ben: calls $2|Cy: folds|Ann: folds", 4, (-2, 2, 0)),
        (
            "Ann: posts small blind $1|Ben: posts big blind $2|Cy: posts small & big blinds $3",
            "Cy: checks|Ann: folds|Ben: raises $4 to $6|Cy: folds",
            6,
            (-1, 4, -3),
        ),
        (
            "Ann: posts small blind $1|Ben: posts big blind $2|Cy: posts small blind $1",
            "Cy: calls $2|Ann: folds|Ben: folds",
            6,
            (-1, -2, 3),
        ),
        ("Ann: posts big blind $2|Cy: posts small blind $1", "Ben: folds|Cy: calls $2|Ann: folds", 5, (-2, 0, 2)),
        (
            "Ann: posts small blind $1|Ben: posts big blind $2|Cy: posts straddle $4",
            "Ann: folds|Ben: folds",
            5,
            (-1, -2, 3),
        ),
        (
            "Ben: posts the ante $2|Ann: posts small blind $1|Ben: posts big blind $2",
            "Cy: folds|Ann: folds",
            4,
            (-1, 1, 0),
        ),
    ],
)
def test_missing_dead_and_extra_blinds(folder, posts, play, pot, won):
    (record,) = hands(folder, BLINDS.format(posts=posts.replace("|", "\n"), play=play.replace("|", "\n"), pot=pot))
    assert record.result.payoffs == won and any("posts big blind 2" in line for line in use(record))


@pytest.mark.parametrize(
    ("options", "cents", "hero"),
    [
        ({"seats": 2}, True, None),
        ({"seats": 9, "ante": 30, "stack": 700, "format": "freezeout"}, False, 0),
        ({"seats": 4, "ante": 10, "stack": 333, "format": "freezeout"}, True, None),
    ],
)
def test_played_hands_come_back_with_their_results(folder, options, cents, hero):
    game, names = table(hands=12, **options), [f"p {seat}" for seat in range(9)]
    bots = (["random", "station", "loose"] * 3)[: game.seats]
    for seed in "abcd":
        played = split_hands(play_bots(game, seed, bots).events())
        text = "".join(hand_text(events, names, number, cents, hero) for number, events in enumerate(played))
        for events, record in zip(played, hands(folder, text), strict=True):
            ledger = Ledger(events[0])
            for event in events:
                ledger.follow(event)
            won = {names[seat]: ledger.stacks[seat] - ledger.setup.stacks[seat] for seat in ledger.setup.order}
            assert winnings(record) == {name: amount / (100 if cents else 1) for name, amount in won.items()}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", " \r\n"),
        ("\n", "\n\n"),
        ("PokerStars Zoom", "Hand histories you asked for\n\n*********** # 1 **************\n\ufeffPokerStars Zoom"),
        ("Hold'em", "Hold\u2019em"),
        ("PokerStars Zoom Hand #7001:  Hold'em No Limit", "POKERSTARS GAME #7001:  HOLD'EM NO LIMIT"),
        ("PokerStars Zoom", "<888poker>"),
        ("Hold'em No Limit (€", "8-Game (Hold'em No Limit, €"),
        ("raises €0.20 to", "raises\xa0€0.20  to"),
        ('Idle said, "Bo: folds"\n', ""),
        ("€", "$"),
    ],
)
def test_form_is_forgiven(folder, old, new):
    assert hands(folder, CASH.replace(old, new), "utf-8-sig") == hands(folder, CASH)


@pytest.mark.parametrize(
    ("old", "new", "reason", "message"),
    [
        ("Hold'em No Limit (€", "Omaha Pot Limit (€", "another variant", "Omaha"),
        ("Hold'em No Limit (€", "6+ Hold'em No Limit (€", "another variant", "6+"),
        ("[3s]", "[Ah]", "a card that is dealt twice", "line 24, '*** TURN"),
        ("2d 3s] [Jd]", "2d 4s] [Jd]", "an action that is not possible", "the board so far is As9c2d3s"),
        ("Hold'em No Limit (€", "{Hold'em No Limit} Razz Limit (€", "another variant", "Razz"),
        ("calls €0.50", "calls €0.40", "amounts that do not add up", "it is 0.50 to call"),
        ("pot €1.75", "pot €2.75", "amounts that do not add up", "the bets come to 1.75"),
        ("Bo collected", "Seat 1 collected", "amounts that do not add up", "by the cards wins 0.00"),
        ("bets €0.50", "bets €0,50", "a missing or malformed field", "'€0,50' is not an amount"),
        ("€0.20 to €0.30", "€0.05 to €0.15", "a raise of an illegal size", "from 0.20"),
        ("Seat 1: folds\n", "", "an action out of turn", "it is Seat 1's turn"),
        ("Bo: bets", "Bob: bets", "a missing or malformed field", "'Bob' has no seat"),
        (" Seat #4 is the button", "", "a missing or malformed field", "button"),
        (CASH[CASH.index("*** TURN") :], "", "an unfinished hand", "stops before"),
    ],
)
def test_a_faulty_hand_is_named_with_its_reason(folder, old, new, reason, message):
    with pytest.raises(InputError, match="hand #7001 on line 1"):
        hands(folder, CASH.replace(old, new) + TOURNAMENT)
    fault, sound = STARS.read_leniently(folder / "hands.txt", {})
    assert fault.reason == reason and message in str(fault) and sound.result


def test_a_hand_that_lost_its_heading_is_a_fault_of_its_own(folder):
    (folder / "hands.txt").write_text(CASH + TOURNAMENT.partition("\n")[2], encoding="utf-8")
    sound, fault = STARS.read_leniently(folder / "hands.txt", {})
    assert sound.result and isinstance(fault, Unreadable) and "heading" in str(fault)


@pytest.mark.parametrize(
    ("text", "encoding", "message"),
    [("notes", "utf-8", "holds no hands"), (CASH, "utf-16", "not UTF-8"), ("x" * 2 * 10**6, "utf-8", "no hand begins")],
    ids=range(3),
)
def test_a_faulty_file_is_refused(folder, text, encoding, message):
    with pytest.raises(InputError, match=message):
        hands(folder, text, encoding)


@given(
    st.sampled_from([CASH, TOURNAMENT, RUN_TWICE]),
    st.integers(0, 1100),
    st.integers(0, 30),
    st.text("019.,:[]() \nAs-", max_size=3),
)
def test_fuzzed_text_is_refused_or_keeps_its_chips(folder, text, start, length, insert):
    try:
        records = hands(folder, text[:start] + insert + text[start + length :])
    except InputError:
        return
    assert all(use(record) and sum(record.result.payoffs) == pytest.approx(0) for record in records)


def test_zip_files_and_folders_give_each_hand_once_and_pass_over_other_text(tmp_path):
    (tmp_path / "set").mkdir()
    (tmp_path / "set/README.txt").write_text("These are my hands.", encoding="utf-8")
    (tmp_path / "set/today.txt").write_text(CASH + ARENA, encoding="utf-8")
    with zipfile.ZipFile(tmp_path / "set/old.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in {
            "a/1.txt": TOURNAMENT + CASH,
            "b.phh": HISTORY,
            "__MACOSX/._b.phh": "x",
            "c.txt": "",
        }.items():
            archive.writestr(name, text)
    ended = cli.feltbench("import", tmp_path / "set", "-o", tmp_path / "run")
    assert ended.status == 0 and "1 of the matches came twice" in ended.err
    assert len(feltbench.import_file(tmp_path / "set/old.zip", tmp_path / "run").match_ids()) == 4
    refused = cli.feltbench("export", tmp_path / "run", "--format", "pokerstars", "-o", tmp_path / "out.txt")
    assert refused.status == 2 and "imported, but not exported" in refused.err


def test_a_fault_in_a_zip_file_names_its_member_and_a_broken_one_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "hands.zip", "w") as archive:
        archive.writestr("day 1.txt", CASH.replace("[3s]", "[As]") + ARENA)
    with pytest.raises(InputError, match=r"hands\.zip.day 1\.txt, hand #7001"):
        feltbench.import_file(tmp_path / "hands.zip", tmp_path / "run")
    assert feltbench.import_file(tmp_path / "hands.zip", tmp_path / "run", skip_unreadable=True).imported == 1
    whole = (tmp_path / "hands.zip").read_bytes()
    for broken in (whole[:200], whole.replace(b"Model A", b"Model C")):
        (tmp_path / "hands.zip").write_bytes(broken)
        with pytest.raises(InputError, match="Cannot read the zip file"):
            feltbench.import_file(tmp_path / "hands.zip", tmp_path / "other")


@pytest.mark.slow
def test_other_processes_store_the_same_matches_in_the_same_order(tmp_path, monkeypatch):
    (files := tmp_path / "files").mkdir()
    for number in range(9):
        (files / f"{number}.txt").write_text((CASH + TOURNAMENT).replace("#700", f"#{number}"), encoding="utf-8")
    (files / "3a.txt").write_text(CASH.replace("[3s]", "[As]"), encoding="utf-8")
    (files / "4a.phh").write_text(HISTORY, encoding="utf-8")
    (files / "5a.txt").write_bytes((ARENA * 200).encode() + b"\xff")
    alone = feltbench.import_file(files, tmp_path / "alone", skip_unreadable=True)
    monkeypatch.setattr(encoding_module, "_PIECES_BEFORE_PROCESSES", 2)
    shared = feltbench.import_file(files, tmp_path / "shared", skip_unreadable=True)
    assert shared.imported == 19
    assert shared.skipped == {"a card that is dealt twice": 1, "a whole file that cannot be read": 1}
    assert list(map(shared.match, shared.match_ids())) == list(map(alone.match, alone.match_ids()))
    assert shared.leaderboard() == alone.leaderboard()
