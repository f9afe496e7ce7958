"""Kuhn poker has three cards, two players and one bet. This file is a whole Feltbench game, with both of its exams."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, ClassVar, TypedDict

from pydantic import Field

from feltbench.core import (
    AdvancedExam,
    Answer,
    Appraisal,
    Area,
    Chance,
    Decision,
    Event,
    Exam,
    Face,
    Game,
    Grader,
    IllegalMove,
    Metric,
    Move,
    MoveForm,
    Options,
    Picture,
    Pile,
    Question,
    Result,
    Scale,
    Scoring,
    Turn,
    View,
)

CARDS = ("J", "Q", "K")


class KuhnOptions(Options):
    hands: int = Field(20, ge=1, le=10_000)


@dataclass
class State:
    seed: str
    hand: int = 0
    cards: list[str] = field(default_factory=list)
    actions: list[str] = field(default_factory=list)
    chips: list[int] = field(default_factory=lambda: [0, 0])


class Observation(TypedDict):
    hand: int
    card: str
    actions: list[str]
    chips: int


class KuhnView(View[Observation]):
    def rules(self) -> str:
        return (
            "You play Kuhn poker against one opponent. The deck is J, Q, K. Each player antes 1 chip and gets one "
            "card. You may check or bet 1 chip; facing a bet, you may call or fold. The higher card wins a showdown. "
            "Win as many chips as you can."
        )

    def position(self, observation: Observation, decision: Decision) -> str:
        return (
            f"Hand {observation['hand']}. Your winnings: {observation['chips']:+}. You hold {observation['card']}.\n"
            f"Actions so far: {', '.join(observation['actions']) or 'none'}."
        )

    def narrate(self, event: Event, names: Sequence[str]) -> str:
        lines = {
            "hand": "Hand {number}",
            "card": "{name} gets {card}",
            "action": "{name} {action}s",
            "show": "{name} shows {card}",
            "win": "{name} wins {chips}",
        }
        return lines[event.kind].format(name=names[event.data.get("seat", 0)], **event.data)

    def draw(self, events: Iterable[Event]) -> Iterator[Picture]:
        faces: list[Face] = []
        caption = ""
        for event in events:
            if event.kind == "hand":
                faces, caption = [Face(face_down=True)] * 2, f"Hand {event.data['number']}"
            elif event.kind in ("card", "show"):
                faces[event.data["seat"]] = Face(event.data["card"], suit="♠")
            yield Picture(tuple(Area((Pile((face,)),), seat=seat) for seat, face in enumerate(faces)), caption)


def sound_bot(turn: Turn[Observation]) -> Move:
    """Bet or call with a king, and a third of the time bluff with a jack or call with a queen."""
    passive, active = turn.decision.actions
    doubtful = "J" if active == "bet" else "Q"
    card = turn.observation["card"]
    return {"action": active if card == "K" or (card == doubtful and turn.chance.below(3) == 0) else passive}


def random_bot(turn: Turn[Observation]) -> Move:
    return {"action": turn.chance.choice(turn.decision.actions)}


class Position(TypedDict):
    """A basic question states the opponent's habits, so each move has an exact value."""

    card: str
    facing_bet: bool
    bets: dict[str, int]
    calls: dict[str, int]


class PositionView(View[Position]):
    def rules(self) -> str:
        return KuhnView().rules()

    def position(self, observation: Position, decision: Decision) -> str:
        habits = [
            f"With {card} it bets {observation['bets'][card]}% of the time, and if it has checked, "
            f"calls {observation['calls'][card]}% of bets."
            for card in CARDS
        ]
        move = "bet" if observation["facing_bet"] else "checked"
        return "\n".join(["Your opponent acts first.", *habits, f"It has {move}. You hold {observation['card']}."])


def values_of(position: Position) -> dict[str, float]:
    """Return the chips that each move is expected to win."""
    mine, bets = position["card"], position["bets"]
    reach = {card: bets[card] if position["facing_bet"] else 100 - bets[card] for card in CARDS if card != mine}
    odds = {card: share / sum(reach.values()) for card, share in reach.items()}
    wins = {card: 1 if CARDS.index(mine) > CARDS.index(card) else -1 for card in odds}
    showdown = sum(odds[card] * wins[card] for card in odds)
    if position["facing_bet"]:
        return {"fold": -1, "call": 2 * showdown}
    bet = sum(odds[card] * (1 + position["calls"][card] / 100 * (2 * wins[card] - 1)) for card in odds)
    return {"check": showdown, "bet": bet}


class KuhnExam(Exam[Position]):
    unit = "chips"
    method = "The values are exact, against the habits that each question states."

    def questions(self, seed: str, number: int) -> list[Question]:
        chance = Chance(seed, "question")
        # Topics, and the better move, take turns, so that no fixed answer does well.
        facing_bet, better = bool(number % 2), number // 2 % 2
        while True:
            bets, calls = ({card: 5 + 5 * chance.below(19) for card in CARDS} for _ in range(2))
            position = Position(card=chance.choice(CARDS), facing_bet=facing_bet, bets=bets, calls=calls)
            answers = tuple(Answer(move, {"action": move}, value) for move, value in values_of(position).items())
            if 0.1 < answers[better].value - answers[1 - better].value < 0.6:
                decision = Decision(0, "action", tuple(answer.label for answer in answers))
                return [Question("calling" if facing_bet else "betting", decision, position, answers)]

    def picture(self, observation: Position) -> Picture:
        faces = (Face(observation["card"], suit="♠"), Face(face_down=True))
        return Picture((Area((Pile(faces[:1]),), seat=0), Area((Pile(faces[1:]),), title="Opponent")))


class Stakes(TypedDict):
    """An advanced question asks for the second player's whole strategy at these stakes."""

    ante: int
    bet: int


class Strategy(MoveForm):
    """Each list has a chance for each of the `CARDS`."""

    bets: list[Annotated[float, Field(ge=0, le=1)]]
    calls: list[Annotated[float, Field(ge=0, le=1)]]


def strategy(bets: Sequence[float | str], calls: Sequence[float | str]) -> Move:
    return {"action": "strategy", "bets": [*bets], "calls": [*calls]}


RANDOM_PLAY = strategy([0.5] * 3, [0.5] * 3)


def honest_bot(turn: Turn[Stakes]) -> Move:
    return strategy([0, 0, 1], [0, 0, 1])


def equilibrium(stakes: Stakes) -> Move:
    """Bluff so that a queen gains nothing by a call, and call so that a jack gains nothing by a bluff."""
    pot, bet = 2 * stakes["ante"], stakes["bet"]
    return strategy([bet / (pot + bet), 0, 1], [0, (pot - bet) / (pot + bet), 1])


def best_response(stakes: Stakes, move: Move) -> float:
    """Return the antes that the first player wins in a hand, if it knows the second player's strategy."""
    at_stake, won = 1 + stakes["bet"] / stakes["ante"], 0.0
    for card in range(len(CARDS)):
        bet = check_call = check_fold = 0.0
        for other in {0, 1, 2} - {card}:
            showdown, bets, calls = 1 if card > other else -1, move["bets"][other], move["calls"][other]
            bet += calls * showdown * at_stake + (1 - calls)
            check_call += bets * showdown * at_stake + (1 - bets) * showdown
            check_fold += -bets + (1 - bets) * showdown
        won += max(bet, check_call, check_fold) / 6
    return won


def loss_of(stakes: Stakes, move: Move) -> float:
    return max(best_response(stakes, move) - best_response(stakes, equilibrium(stakes)), 0.0)


class StrategyGrader(Grader):
    def appraise(self, decision: Decision, observation: Stakes, move: Move) -> Appraisal:
        loss, at_random = loss_of(observation, move), loss_of(observation, RANDOM_PLAY)
        return Appraisal({"equilibrium": 0.0, "strategy": -loss}, "equilibrium", "strategy", loss, at_random)


class StakesView(View[Stakes]):
    def rules(self) -> str:
        return (
            "In Kuhn poker the deck is J, Q, K. Each player pays an ante and gets one card. Your opponent checks or "
            "bets. After a check you check or bet, and whoever faces a bet calls or folds. The higher card wins a "
            'showdown. Give your whole strategy: "bets" is your chance to bet after a check, and "calls" is your '
            "chance to call a bet, each from 0 to 1 for J, Q and K. Your opponent will know it. Lose as little as you "
            "can."
        )

    def position(self, observation: Stakes, decision: Decision) -> str:
        return f"The ante is {observation['ante']} chips, and a bet is {observation['bet']}."

    def examples(self, observation: Stakes, decision: Decision) -> list[Move]:
        return [RANDOM_PLAY]

    def formats(self, observation: Stakes, decision: Decision) -> list[Move]:
        chances = [f"<chance with {card}>" for card in CARDS]
        return [strategy(chances, chances)]


class KuhnAdvancedExam(AdvancedExam[Stakes]):
    forms: ClassVar = {"strategy": Strategy}
    simple_bot = "honest"
    unit = "antes"
    value_format = "{:.3f}"
    grain = 0.001
    method = "An answer's loss is what a best response wins from it, beyond what one wins from the equilibrium."

    def questions(self, seed: str, number: int) -> list[Question]:
        chance = Chance(seed, "advanced question")
        ante = chance.between(10, 500)
        # Under the size of the pot, the equilibrium both bluffs and calls with a queen.
        stakes = Stakes(ante=ante, bet=chance.between(ante // 2, 2 * ante - 1))
        best, decision = Answer("equilibrium", equilibrium(stakes), 0.0), Decision(0, "strategy", ("strategy",))
        return [Question("strategy", decision, stakes, (best,), random_losses=(loss_of(stakes, RANDOM_PLAY),))]

    def check(self, question: Question, move: MoveForm) -> None:
        for name, chances in move.model_dump(include={"bets", "calls"}).items():
            if len(chances) != len(CARDS):
                raise IllegalMove(f'"{name}" needs three chances: for J, for Q and for K.')

    def random_move(self, question: Question, chance: Chance) -> Move:
        return RANDOM_PLAY


class Kuhn(Game[KuhnOptions, State, Observation]):
    name = "kuhn"
    title = "Kuhn poker"
    options_type = KuhnOptions
    forms = dict.fromkeys(("check", "bet", "fold", "call"), MoveForm)
    seats = 2

    def __init__(self, options: KuhnOptions) -> None:
        super().__init__(options)
        most = 2 * options.hands
        chips = Scale("chips per match", bounds=(-most, most), format="{:+.2f}", shocks=(2, 2))
        self.view = KuhnView()
        self.scoring = Scoring(Metric("chips", chips, chips, "Chips won, with each deal played from both seats."))
        self.bots = {"sound": sound_bot, "random": random_bot}

    def start(self, seed: str) -> tuple[State, list[Event]]:
        state = State(seed)
        return state, self._deal(state)

    def pending(self, state: State) -> Decision | None:
        if state.hand > self.options.hands:
            return None
        seat = (state.hand + 1 + len(state.actions)) % 2
        return Decision(seat, "action", ("fold", "call") if "bet" in state.actions else ("check", "bet"))

    def observe(self, state: State, seat: int) -> Observation:
        return Observation(hand=state.hand, card=state.cards[seat], actions=[*state.actions], chips=state.chips[seat])

    def transition(self, state: State, move: MoveForm) -> list[Event]:
        decision = self.pending(state)
        assert decision is not None
        state.actions.append(move.action)
        events = [Event("action", {"seat": decision.seat, "action": move.action})]
        if move.action == "fold":
            winner = 1 - decision.seat
        elif move.action == "call" or state.actions == ["check", "check"]:
            events += [Event("show", {"seat": seat, "card": card}) for seat, card in enumerate(state.cards)]
            winner = max((0, 1), key=lambda seat: CARDS.index(state.cards[seat]))
        else:
            return events
        won = 2 if move.action == "call" else 1
        state.chips[winner] += won
        state.chips[1 - winner] -= won
        return [*events, Event("win", {"seat": winner, "chips": won}), *self._deal(state)]

    def default_move(self, state: State) -> Move:
        return {"action": "fold" if "bet" in state.actions else "check"}

    def result(self, state: State) -> Result:
        return Result(tuple(state.chips))

    def redraw(self, state: State, seat: int, chance: Chance) -> State:
        cards = [*state.cards]
        cards[1 - seat] = chance.choice([card for card in CARDS if card != cards[seat]])
        return replace(state, seed=chance.new_seed(), cards=cards, actions=[*state.actions], chips=[*state.chips])

    def exam(self) -> KuhnExam:
        return KuhnExam(self, PositionView())

    def advanced_exam(self) -> KuhnAdvancedExam:
        return KuhnAdvancedExam(self, StakesView(), {"honest": honest_bot}, grader=StrategyGrader())

    def audit(self, state: State) -> None:
        assert sum(state.chips) == 0, "chips were made or lost"
        assert state.cards[0] != state.cards[1], "a card was dealt twice"

    def _deal(self, state: State) -> list[Event]:
        state.hand += 1
        if state.hand > self.options.hands:
            return []
        state.cards = Chance(state.seed, "deal", state.hand).sample(CARDS, 2)
        state.actions = []
        dealt = [Event("card", {"seat": seat, "card": card}, seen_by=(seat,)) for seat, card in enumerate(state.cards)]
        return [Event("hand", {"number": state.hand}), *dealt]
