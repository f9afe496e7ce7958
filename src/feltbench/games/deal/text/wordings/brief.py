"""This wording puts Deal in notes: few words, and a line for each fact."""

from feltbench.core import Decision, Wording
from feltbench.games.deal.engine.cards import COLOURS, SET_SIZE, cash
from feltbench.games.deal.engine.observation import Observation, pictured
from feltbench.games.deal.engine.sets import complete_colours, set_name
from feltbench.games.deal.engine.state import HAND_LIMIT, SETS_TO_WIN, State
from feltbench.games.deal.options import DealOptions
from feltbench.games.deal.text.narration import PLAYER_NAMES, priced, tallied
from feltbench.games.deal.text.prompt import legal_lines, stakes, told_history
from feltbench.games.deal.text.rulebook import copies


def _seat(state: State, seat: int) -> list[str]:
    player, you = state.players[seat], " = you" if seat == state.asked else ""
    progress = f"complete {len(complete_colours(player.sets))}/{SETS_TO_WIN}"
    bank = f"bank {cash(player.bank)}M: {priced(player.bank)}"
    lines = [f"{PLAYER_NAMES[seat]}{you} | {progress} | hand {len(player.hand)} | {bank}"]
    for at, group in enumerate(player.sets):
        size = f"{len(group.cards)}/{SET_SIZE[group.colour]}{' complete' if group.complete else ''}"
        lines.append(
            f"- {set_name(player.sets, at)} {size} | rent {group.rent}M | {priced(group.cards + group.buildings)}"
        )
    return lines


def _task(state: State) -> str:
    if state.phase == "play":
        return f"Your turn: plays {state.plays_left}, free moves {state.moves_left}."
    if state.demand is None:
        return f"Turn ending: discard exactly {len(state.players[state.asked].hand) - HAND_LIMIT} from hand."
    actor, card = PLAYER_NAMES[state.active], state.demand.play.card
    if state.phase == "pay":
        return f"Pay {actor} {state.debt}M or more for {card}, from bank and sets."
    if state.asked == state.active:
        refuser = PLAYER_NAMES[state.demand.targets[0]]
        outcomes = f"accept: cancelled for that player. just_say_no, if it stands: {stakes(state)}."
        return f"{refuser}: just_say_no to your {card}. {outcomes}"
    deed = f"counters your just_say_no to {card}" if state.demand.refusals else f"{card} against you"
    return f"{actor}: {deed}. accept: {stakes(state)}. Or just_say_no."


class Brief(Wording[Observation]):
    def __init__(self, options: DealOptions) -> None:
        self.options = options

    def rules(self) -> str:
        options = self.options
        colours = "; ".join(
            f"{name} x{len(colour.rents)} ({colour.value}M) {'/'.join(map(str, colour.rents))}"
            for name, colour in COLOURS.items()
        )
        return f"""\
Deal: property-trading card game, {options.seats} players. Goal: first to three complete sets, different colours. \
Win checked on own turn only (start, and after each move). Drawn after {options.max_turns} turns in all.
Deck: 106 cards, (cash value).
Money: {copies("money")}
Properties (named by colour; copies = set size; then rent by cards held): {colours}
Wilds: {copies("property")}
Rent: {copies("rent")}
Actions: {copies("action")}
Turn: draw 2 (5 if hand empty); up to 3 plays, one per reply; discard to 7. Empty draw pile: discards reshuffled.
One play each:
bank "card": money, rent or action card; becomes only money. No properties.
lay "card": a property; wilds need a colour in "set".
rent "card" "set": own set, in a colour on the card. Two-colour: everyone pays. rent_any: one "player". "double": \
1 or 2 adds that many double_rent; each doubles the rent and costs a play. Never double_rent alone.
pass_go: draw 2.
birthday: everyone owes you 2M.
debt_collector "player": owes you 5M.
sly_deal "player" "take": one property, not from a complete set.
forced_deal "player" "take" "give": swap properties, neither from a complete set.
deal_breaker "player" "set": take a complete set, buildings included.
house, hotel "set": own complete set, not railroad or utility. One house: rent +3M; then one hotel: +4M more.
Free:
move "card" "set": own wild to another of its colours, or own property to another set of its colour. Max \
{options.max_moves} a turn, even after the last play.
end_turn.
Sets: complete needs a card other than wild_any; wild_any alone earns no rent. Surplus starts a second set. A wild \
changing hands keeps its colour until moved. Broken set: buildings go to owner's bank; so does a hotel without its \
house.
just_say_no: if held, you are asked (play it or accept) when an action or rent targets you. Free. Cancels the \
whole action, doubling too, for you only. Can be countered by another, without limit. Cannot be led. Being asked \
is secret.
Paying: choose "cards" from bank, properties, buildings; never hand. At least the debt, or all you have. No \
change. wild_any cannot pay. Properties join the receiver's properties; the rest, its bank.
Names: copy as shown; x2 = two copies. Players: by number. Sets: by colour; red_1, red_2 if two. One copy on the \
table: card@set, e.g. wild_red_yellow@red, house@green."""

    def position(self, observation: Observation, decision: Decision) -> str:
        state = pictured(self.options, observation, decision)
        lines = [
            "Log (whole game):" if self.options.full_history else "Log (latest):",
            *told_history(self.options, observation["history"]),
            "",
            f"Turn {state.turn}/{self.options.max_turns} | draw pile {len(state.deck)}",
            f"Discards: {tallied(observation['discards']) or 'none'}",
            *(line for seat in range(len(state.players)) for line in _seat(state, seat)),
            f"Hand: {priced(observation['hand'])}",
            _task(state),
        ]
        return "\n".join(lines + legal_lines(state, decision))
