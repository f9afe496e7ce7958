"""Every command has its Python form here. Import these names from `feltbench` itself."""

from feltbench.analysis.boards.leaderboard import Row
from feltbench.analysis.comparisons.comparison import Comparison
from feltbench.analysis.comparisons.gate import Gate
from feltbench.analysis.comparisons.wordings import WordingStudy
from feltbench.api.advice import Advice, HoldemAdvice, advise, advise_deal, advise_holdem, advise_push_fold, advise_shoe
from feltbench.api.demonstration import demo, demo_async
from feltbench.api.environment import Environment
from feltbench.api.merging import merge, merge_async
from feltbench.api.playing import (
    RunPaused,
    check_players,
    check_players_async,
    estimate,
    exam,
    exam_async,
    grade,
    grade_async,
    run,
    run_async,
)
from feltbench.api.stored import ImportedRun, Run, import_file, open_run, repair, withdraw
from feltbench.api.tables import play, play_async, serve, serve_async
from feltbench.api.training_data import questions, questions_async
from feltbench.checks.dry_run import CostEstimate
from feltbench.checks.players import PlayerCheck
from feltbench.checks.repair import Repair
from feltbench.checks.verify import Verification
from feltbench.config.file import Player
from feltbench.core.errors import CheckFailed, FeltbenchError, InputError, StorageError
from feltbench.core.registry import load_game
from feltbench.grading.matches import Grading
from feltbench.match.conformance import check_game
from feltbench.training.answering import question_reward, question_rewards
from feltbench.training.seating import Feedback

__all__ = [
    "Advice",
    "CheckFailed",
    "Comparison",
    "CostEstimate",
    "Environment",
    "Feedback",
    "FeltbenchError",
    "Gate",
    "Grading",
    "HoldemAdvice",
    "ImportedRun",
    "InputError",
    "Player",
    "PlayerCheck",
    "Repair",
    "Row",
    "Run",
    "RunPaused",
    "StorageError",
    "Verification",
    "WordingStudy",
    "advise",
    "advise_deal",
    "advise_holdem",
    "advise_push_fold",
    "advise_shoe",
    "check_game",
    "check_players",
    "check_players_async",
    "demo",
    "demo_async",
    "estimate",
    "exam",
    "exam_async",
    "grade",
    "grade_async",
    "import_file",
    "load_game",
    "merge",
    "merge_async",
    "open_run",
    "play",
    "play_async",
    "question_reward",
    "question_rewards",
    "questions",
    "questions_async",
    "repair",
    "run",
    "run_async",
    "serve",
    "serve_async",
    "withdraw",
]
