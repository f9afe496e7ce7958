from dataclasses import replace

import pytest

from feltbench.core.chance import hash_hex
from feltbench.core.game import match_spec
from feltbench.core.registry import load_game
from feltbench.formats.protocol import load_format
from feltbench.match.selfplay import bot_entrant, play_bots


@pytest.fixture(scope="session")
def play():
    """Matches of one player. `bot` is a bot's name, or a function of a turn."""

    def matches(game_name, bot="random", seeds=range(2), name=None, **options):
        game = load_game(game_name, options)
        if callable(bot):
            game.bots, bot = {"custom": bot}, "custom"
        records = [(number, play_bots(game, hash_hex(f"casino:{number}"), [bot])) for number in seeds]
        player = bot_entrant(bot, name)
        return [replace(one, spec=match_spec(game, one.spec.seed, number, [player])) for number, one in records]

    return matches


@pytest.fixture
def export(tmp_path):
    def write(records, name="data.parquet"):
        by_id = {record.spec.id: record for record in records}
        notes = load_format("casino").write([record.spec for record in records], by_id.__getitem__, tmp_path / name)
        return tmp_path / name, notes

    return write
