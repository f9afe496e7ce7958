"""Withdrawing ends the wait for what will never be played. It removes nothing, so it cannot drop a bad answer."""

from pathlib import Path

from feltbench.analysis.boards.labels import display_label, player_labels
from feltbench.analysis.boards.leaderboard import load_results
from feltbench.core.errors import InputError, unknown_name
from feltbench.store import sittings as stored
from feltbench.store.reader import RunReader
from feltbench.store.writer import write_run


def _key_of(reader: RunReader, name: str) -> str:
    labels = player_labels(reader)
    keys = {display_label(player, labels[player.key]): player.key for player in reader.players()}
    keys |= {label: key for key, label in labels.items()}
    if name not in keys:
        raise unknown_name("player", name, labels.values())
    return keys[name]


def withdraw_player(folder: Path, name: str) -> int:
    """Stop waiting for a player, and return how many of its matches are given up. Naming it again brings it back."""
    with write_run(folder) as writer:
        reader = writer.reader
        key, boards, before = _key_of(reader, name), load_results(reader).game_boards, stored.sittings(reader)
        left = {share.setup: share.matches for share in reader.planned() if share.player.key == key}
        for board in (board for board in boards if key in board.entries):
            done = board.entries[key].completion
            left[board.pool.key] = done.unfinished + done.not_started + done.withdrawn
        if not any(left.values()):
            raise InputError(f"{name} has nothing unfinished to withdraw. What it has finished always counts.")
        for setup in (setup for setup, matches in left.items() if matches):
            sitting = before.get((setup, key), stored.SittingState())
            stored.set_sitting(writer, setup, key, sitting._replace(state="withdrawn"))
        writer.commit()
    return sum(left.values())


def withdraw_match(folder: Path, start_of_id: str) -> None:
    """Stop waiting for a match that a person has abandoned."""
    with write_run(folder) as writer:
        reader = writer.reader
        spec = reader.start(reader.find_match(start_of_id)).spec
        if spec.id in reader.finished_ids():
            raise InputError(f"Match {spec.id} is finished, and a finished match always counts.")
        if all(player.kind != "human" for player in spec.players):
            raise InputError(f"No person sits at match {spec.id}. Finish it, or withdraw its player by name.")
        stored.put_aside(writer, spec.id, withdrawn=True)
        writer.commit()
