"""These queries find the replies that a reply limit cut off, so that a higher limit asks for those alone."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping

from feltbench.core.calls import EXCUSED
from feltbench.store.merge import DERIVED_TABLES
from feltbench.store.reader import RunReader
from feltbench.store.writer import RunWriter


def lowest_default_limits(reader: RunReader) -> dict[str, int]:
    """Return the lowest default limit that cut off a reply, by the key of each player that has had one cut off."""
    lowest: dict[str, int] = {}
    for cut in reader.cut_offs():
        if cut.default_limit:
            lowest[cut.player_key] = min(cut.default_limit, lowest.get(cut.player_key, cut.default_limit))
    return lowest


def questions_lost_to_limits(reader: RunReader, limits: Mapping[str, int]) -> set[str]:
    """Return the exam matches that fell back because a limit cut off their last try, where `limits` are now higher."""
    cuts = reader.cut_offs() if limits else ()
    return {
        cut.match_id for cut in cuts if cut.lost_question and (cut.chosen_limit or 0) < limits.get(cut.player_key, 0)
    }


def outgrown_tokens(reader: RunReader, finished: Container[str]) -> Counter[tuple[str, str]]:
    """Return the tokens that open questions had taken when they were cut off, by game and player key."""
    waiting = {cut.match_id: cut for cut in reader.cut_offs() if cut.match_id not in finished}
    tokens: Counter[tuple[str, str]] = Counter()
    for spec in reader.specs() if waiting else ():
        if spec.question and (cut := waiting.get(spec.id)):
            tokens[spec.game, cut.player_key] += cut.output_tokens or 0
    return tokens


def reopen(writer: RunWriter, match_ids: Iterable[str]) -> None:
    """Take back the fallback of each of these questions, and excuse its last try. All of its replies stay."""
    for match_id in match_ids:
        for table in ("steps", "results", *DERIVED_TABLES):
            writer.change(f"DELETE FROM {table} WHERE match_id = ?", (match_id,))
        writer.change(
            """UPDATE rejections SET kind = ?1
               WHERE match_id = ?2 AND call = (SELECT max(call) FROM rejections WHERE match_id = ?2)""",
            (EXCUSED, match_id),
        )
