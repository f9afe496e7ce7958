"""This wording puts blackjack in as few words as carry the facts."""

from feltbench.core import Decision, Wording
from feltbench.games.betting import money, signed_money
from feltbench.games.blackjack.engine.hands import MOST_HANDS, is_peeked
from feltbench.games.blackjack.engine.observation import ExamObservation, Observation, ShoeObservation, past_rounds
from feltbench.games.blackjack.engine.openings import rounds_of
from feltbench.games.blackjack.options import BlackjackOptions
from feltbench.games.blackjack.text.picture import house_rules, shoe_rules
from feltbench.games.blackjack.text.prompt import shown, unseen_counts

_PLAY = """\
Values: 2-10 as marked, J Q K 10, ace 1 or 11 (soft while 11). Over 21 busts and loses. 21 stands.
Dealer: plays last, hits to 16, stands from hard 17. Peeks under an ace or ten-value; a blackjack ends the round.
Higher total or dealer bust pays 1:1. Tie pushes. Blackjack: 21 in the first two cards, not after a split.
hit: one card. stand: no more.
double: two cards only; bet doubled, exactly one card."""
_INSURANCE = "insurance / no_insurance: ace up; half the bet, pays 2:1 on dealer blackjack."
_ONE_SPLIT = (
    "split: equal values; same bet on each, each played blind to the other's draws. No resplit or surrender. "
    "Aces: one card each."
)
_SURRENDER = "surrender: first action on the opening hand only; lose half the bet."
_PEEKED = "Peeked: no blackjack"


class Brief(Wording[Observation]):
    def __init__(self, options: BlackjackOptions) -> None:
        self._options = options

    def rules(self) -> str:
        options = self._options
        money_rules = f"Fixed bet ${options.min_bet:,} a round. Goal: most money."
        if options.asks_bets:
            money_rules = (
                f"Start ${options.balance:,}. Rounds: {options.rounds:,}, or until under the minimum bet. Goal: most "
                f"money.\nbet: whole dollars, ${options.min_bet:,}-${options.max_bet:,}; starts a round. Double, split "
                "and insurance need the balance to cover them."
            )
        lines = [
            f"Blackjack, you against the dealer. {money_rules}",
            f"Decks: {options.decks}, all reshuffled each round. Soft 17: dealer "
            f"{'hits' if options.hit_soft_17 else 'stands'}. Blackjack pays {options.natural_odds}; both: push.",
            _PLAY,
            _INSURANCE,
            f"split: equal values; same bet on each, up to {MOST_HANDS} hands. Aces: one card each, no resplit. "
            f"Double after split: {'yes' if options.double_after_split else 'no'}.",
        ]
        return "\n".join([*lines, _SURRENDER] if options.surrender else lines)

    def position(self, observation: Observation, decision: Decision) -> str:
        lines = [
            f"R{number}: bet {money(bet)}, net {signed_money(net)}" for number, bet, net in past_rounds(observation)
        ]
        lines.append(f"Round {observation['round']}/{rounds_of(self._options)}")
        if self._options.asks_bets:
            lines.append(f"Balance: {money(observation['balance'])}")
        if decision.kind == "bet":
            low, high = decision.bounds["amount"]
            return "\n".join([*lines, f"Bet ${low:,}-${high:,}?"])
        hands, active = observation["hands"], observation["active"]
        lines.append(f"Dealer: {observation['upcard']}")
        for place, hand in enumerate(hands):
            status = "done" if place < active else "to act" if place == active else "waiting"
            name = f"Split hand {place + 1}/{len(hands)}, {status}" if len(hands) > 1 else "You"
            cards = hand["cards"][0] if place > active else shown(hand["cards"], len(hands) > 1)
            lines.append(f"{name}: {cards}, bet {money(hand['bet'])}")
        if decision.kind == "insurance":
            return "\n".join([*lines, f"Insure for {money(hands[0]['bet'] // 2)}?"])
        if is_peeked(observation["upcard"]):
            lost = observation["insurance"]
            lines.append(f"{_PEEKED}; {money(lost)} insurance lost" if lost else _PEEKED)
        return "\n".join([*lines, "Action?"])


class BriefExam(Wording[ExamObservation]):
    def rules(self) -> str:
        return "\n".join(
            [
                "Blackjack, you against the dealer. One decision a question; rules and shoe as stated in it. "
                "Goal: highest expected return, with best play after.",
                "Unseen cards: random order, no shuffle or refill in the round.",
                _PLAY,
                _INSURANCE,
                _ONE_SPLIT,
                _SURRENDER,
            ]
        )

    def position(self, observation: ExamObservation, decision: Decision) -> str:
        unseen = observation["unseen"]
        lines = [
            f"Rules: {house_rules(observation['rules'])}",
            f"Unseen, value ×count ({sum(unseen)} with the hole card; 10 includes J Q K): {unseen_counts(unseen)}"
            if unseen
            else "Shoe: full before this round",
            f"Dealer: {observation['upcard']}",
            f"You: {shown(observation['cards'])}",
        ]
        if decision.kind == "insurance":
            return "\n".join([*lines, "Insure?"])
        return "\n".join([*lines, *([_PEEKED] if is_peeked(observation["upcard"]) else []), "Action?"])


class BriefEdge(Wording[ShoeObservation]):
    def rules(self) -> str:
        return "\n".join(
            [
                "Blackjack, you against the dealer. Given: the rules and the whole shoe, before the deal.",
                "Estimate the edge on the next round: expected profit in per cent of the opening bet (1.5: win $1.50 "
                "per $100; -1.5: lose it), with perfect play for this shoe and the cards seen.",
                "Score: closer is better; halving the error earns about the same at any size, down to about 0.02.",
                "Deal: two cards to you; one up, one down to the dealer. Random order, no burn, shuffle or refill; "
                "always enough cards. No insurance. You only estimate; the actions below are the round's.",
                "Your blackjack pays 3:2; both: push. Dealer blackjack takes the opening bet, before any action.",
                _PLAY,
                _ONE_SPLIT,
                _SURRENDER,
            ]
        )

    def position(self, observation: ShoeObservation, decision: Decision) -> str:
        shoe = observation["shoe"]
        return (
            f"Rules: {shoe_rules(observation)}\n"
            f"Shoe, value ×count ({sum(shoe)} cards; 10 includes J Q K): {unseen_counts(shoe)}\nEdge, in per cent?"
        )
