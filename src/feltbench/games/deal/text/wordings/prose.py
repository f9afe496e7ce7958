"""This wording puts Deal in whole sentences, as one player would explain it to another."""

from feltbench.core import Decision, Wording
from feltbench.games.deal.engine.cards import COLOURS, SET_SIZE, cash
from feltbench.games.deal.engine.observation import Observation, pictured
from feltbench.games.deal.engine.sets import complete_colours, set_name
from feltbench.games.deal.engine.state import HAND_LIMIT, SETS_TO_WIN, State
from feltbench.games.deal.options import DealOptions
from feltbench.games.deal.text.narration import PLAYER_NAMES, plural, priced, tallied
from feltbench.games.deal.text.prompt import legal_lines, stakes, told_history
from feltbench.games.deal.text.rulebook import copies


def _seat(state: State, seat: int) -> str:
    player = state.players[seat]
    who, whose = (
        (f"You, {PLAYER_NAMES[seat]}, have", "Your") if seat == state.asked else (f"{PLAYER_NAMES[seat]} has", "Their")
    )
    bank = f"comes to {cash(player.bank)}M, made up of {priced(player.bank)}" if player.bank else "is empty, at 0M"
    sentences = [
        f"{who} completed {len(complete_colours(player.sets))} of the {SETS_TO_WIN} sets needed, with "
        f"{plural(len(player.hand), 'card')} in hand. {whose} bank {bank}."
    ]
    for at, group in enumerate(player.sets):
        sentences.append(
            f"{whose} {set_name(player.sets, at)} set {'is complete with' if group.complete else 'has'} "
            f"{len(group.cards)} of its {SET_SIZE[group.colour]} cards and earns {group.rent}M in rent; it holds "
            f"{priced(group.cards + group.buildings)}."
        )
    return " ".join(sentences)


def _request(state: State) -> str:
    if state.phase == "play":
        left = f"{plural(state.plays_left, 'play')} and {plural(state.moves_left, 'free move')}"
        return f"The turn is yours, and you still have {left}. What do you do?"
    if state.demand is None:
        surplus = plural(len(state.players[state.asked].hand) - HAND_LIMIT, "card")
        return f"Before your turn ends, you must discard exactly {surplus} from your hand. Which will it be?"
    actor, card = PLAYER_NAMES[state.active], state.demand.play.card
    if state.phase == "pay":
        return (
            f"Because of {card}, you owe {actor} {state.debt}M. Which cards from your bank and your sets, worth at "
            "least that much, will you hand over?"
        )
    if state.asked == state.active:
        return (
            f"Your {card} has been met with just_say_no by {PLAYER_NAMES[state.demand.targets[0]]}. Should you accept, "
            f"it is cancelled for that player. Should you answer with a just_say_no that stands, {stakes(state)}."
        )
    deed = (
        f"has countered the just_say_no that you played on {card}"
        if state.demand.refusals
        else f"has aimed {card} at you"
    )
    return f"{actor} {deed}. Should you accept, {stakes(state)}. Your other choice is to play just_say_no."


class Prose(Wording[Observation]):
    def __init__(self, options: DealOptions) -> None:
        self.options = options

    def rules(self) -> str:
        options = self.options
        colours = " ".join(
            f"The {len(colour.rents)} {name} cards are worth {colour.value}M each, and earn "
            f"{', '.join(map(str, colour.rents[:-1]))} or {colour.rents[-1]}."
            for name, colour in COLOURS.items()
        )
        return f"""\
You are one of {options.seats} players of Deal, a card game about trading property. The winner is whoever first \
holds three complete sets, all in different colours. You can win only during your own turn, since that is checked \
as it starts and again after each move. If {options.max_turns} turns go by, counting everyone's, the game is a \
draw.

There are 106 cards, and a figure in brackets is a card's cash value. The money is {copies("money")}. A plain \
property is named after its colour. Each colour has just as many cards as its set needs, and the rent rises with \
each one that the set holds. {colours} The wild properties are {copies("property")}. The rent cards are \
{copies("rent")}. The action cards are {copies("action")}.

You begin a turn by drawing 2 cards, or 5 when your hand is empty. Whenever the draw pile runs out, the discards \
are shuffled to refill it. You may then make as many as 3 plays, one in each reply, and at the end you discard \
until you hold no more than 7 cards.

Each of the following takes one play. With bank, you put a "card" that is money, rent or an action into your bank, \
and from then on it is only money; a property can never be banked. With lay, you put a property "card" on the \
table, naming the colour in "set" if it is a wild. With rent, you play a rent "card" and charge for one "set" of \
yours whose colour the card shows. Everyone pays when the card has two colours, while rent_any charges a single \
"player". You can add "double", as 1 or 2, to play that many double_rent cards too: each one doubles the rent and \
takes a further play, and none can be played alone. With pass_go you draw 2 cards. With birthday everyone owes you \
2M, and with debt_collector one "player" owes you 5M. With sly_deal you "take" a property from a "player", \
provided that it is not in a complete set. With forced_deal you "give" a "player" one of your properties and \
"take" one of theirs, and neither may come from a complete set. With deal_breaker you take a complete "set" from a \
"player", buildings and all. With house or hotel you build on a complete "set" of your own, other than railroad or \
utility. A set can have one house, which raises its rent by 3M, and after that one hotel, which raises it by \
another 4M.

Two things take no play. One is end_turn. The other is move, which shifts a "card" among your properties to \
another "set": a wild may go to another of its colours, and any property to another set of the same colour. You \
may do that up to {options.max_moves} times in a turn, even once your plays are spent.

A set is not complete unless at least one of its cards is something other than wild_any, and a set of nothing but \
wild_any earns no rent. Cards beyond what a colour needs begin a second set. When a wild changes hands, it stays \
the same colour until its new owner moves it. When a set is broken, its buildings drop into their owner's bank, \
and the same happens to a hotel that loses its house.

If you are holding just_say_no when someone plays an action or a rent against you, you will be asked whether to \
use it or to accept, and nobody else finds out that you were asked. Using it takes no play, and cancels the entire \
action, along with any doubling, though only for you. Another just_say_no can counter it, and that can be \
countered in turn. You can never lead with it.

When you owe money, you pick the "cards" to pay with from your bank, your properties and your buildings, but never \
from your hand. You must pay at least the debt, or else everything that you have, and you get no change. You \
cannot pay with wild_any. The receiver adds properties to its own, and banks everything else.

Please write the names of cards and sets just as you see them, where "x2" stands for two copies, and refer to a \
player by number. A set goes by its colour, or by red_1 and red_2 when its owner has two. To point to one copy of \
a card on the table, write card@set, such as wild_red_yellow@red or house@green."""

    def position(self, observation: Observation, decision: Decision) -> str:
        state = pictured(self.options, observation, decision)
        span = "since the game began" if self.options.full_history else "most recently"
        discards = tallied(observation["discards"])
        pile = f"holds {discards}" if discards else "is empty"
        paragraphs = [
            f"This is what has happened {span}. {'. '.join(told_history(self.options, observation['history']))}.",
            f"It is now turn {state.turn}, of {self.options.max_turns} at the most. The draw pile has "
            f"{plural(len(state.deck), 'card')}, and the discard pile {pile}.",
            *(_seat(state, seat) for seat in range(len(state.players))),
            f"In your hand you hold {priced(observation['hand']) if observation['hand'] else 'nothing'}.",
            "\n".join([_request(state), *legal_lines(state, decision)]),
        ]
        return "\n\n".join(paragraphs)
