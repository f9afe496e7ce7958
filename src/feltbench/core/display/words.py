"""These are the words in which a board speaks of its matches and its score."""

from dataclasses import dataclass, replace


@dataclass(frozen=True, slots=True)
class Words:
    """A metric carries these, so that a table or a page need not ask what kind of board it shows."""

    match: str = "match"
    matches: str = "matches"
    played: str = "matches"
    """A run's totals count these, over all of its players."""
    finished: str = "finished"
    unfinished: str = "unfinished"
    evidence: str = "seeds"
    """It takes more of these to narrow an interval, and the flag that asks for more has the same name."""
    score: str = "score"
    scale: str = ""
    """This sentence says how to read a score. Without it, a board names the units of the score and the raw outcome."""
    listing: str = "replays"
    """This names the report's list of the board's matches."""
    sampled: str = "seeds rather than decisions"
    """An interval counts these as independent."""
    rules: str = "rules"
    """This names what `Game.rules_version` is the version of."""
    fallback: str = "the game's default move is played"

    def count(self, number: int) -> str:
        """Return a number of matches with its noun, such as `3 questions`."""
        return f"{number:,} {self.match if number == 1 else self.matches}"


SKILL_WORDS = Words(
    match="question",
    matches="questions",
    played="answers",
    finished="answered",
    unfinished="unanswered",
    evidence="questions",
    score="skill",
    scale="Skill: 0 is random play, and 100 is the best move every time.",
    listing="questions",
    sampled="questions that share a deal as one",
    rules="paper",
    fallback="the answer earns what random play does",
)
MASTERY_WORDS = replace(
    SKILL_WORDS,
    score="mastery",
    scale="Mastery: 0 is random play, 100 is the answer key, and halving a loss earns about the same at any height.",
)
