"""These are the rules as a model reads them."""

from feltbench.games.deal.engine.cards import CARDS, COLOURS
from feltbench.games.deal.options import DealOptions


def copies(wanted: str) -> str:
    """List the cards of a kind, each with its number and its value. Plain properties are left out."""
    names = [name for name, card in CARDS.items() if card.kind == wanted and name not in COLOURS]
    return ", ".join(
        f"{name} x{CARDS[name].copies}" + ("" if wanted == "money" else f" ({CARDS[name].value}M)") for name in names
    )


def rulebook(options: DealOptions) -> str:
    colours = "\n".join(
        f"  {name} ({colour.value}M): {len(colour.rents)} cards, rent {'/'.join(map(str, colour.rents))}"
        for name, colour in COLOURS.items()
    )
    return f"""\
You play Deal, a property-trading card game for {options.seats} players. Win by being the first to hold three complete \
sets of different colours. A win is checked only on your own turn: at its start and after each move. After \
{options.max_turns} turns in all, the game is drawn.

THE DECK (106 cards; cash value in brackets)
Money: {copies("money")}
Properties are named for their colour. There are as many as a set needs, with a rent for each size of set:
{colours}
Wild properties: {copies("property")}
Rent: {copies("rent")}
Actions: {copies("action")}

YOUR TURN
You draw 2 cards, or 5 if your hand is empty. You then make up to 3 plays, one per reply, and discard down to 7 cards. \
An empty draw pile is refilled by shuffling the discards. Each of these is one play:
- bank: put a money, rent or action "card" in your bank, where it is only money. Properties cannot be banked.
- lay: put a property "card" on the table. For a wild, give its colour in "set".
- rent: play a rent "card" for one "set" of yours in a colour that the card shows. A two-colour card charges everyone; \
rent_any charges one "player". Add "double": 1 or 2 to play that many double_rent cards with it: each doubles the rent \
and costs another play. double_rent cannot be played alone.
- pass_go: draw 2 cards.
- birthday: everyone owes you 2M.
- debt_collector: one "player" owes you 5M.
- sly_deal: "take" one property from a "player", but not from a complete set.
- forced_deal: "give" one property and "take" one from a "player". Neither may be in a complete set.
- deal_breaker: take a "player"'s complete "set", with its buildings.
- house, hotel: build on a complete "set" of yours, but not railroad or utility. One house adds 3M to its rent; then \
one hotel adds 4M more.
These cost no play:
- move: move a "card" among your properties to another "set": a wild to another of its colours, or any property to \
another set of the same colour. At most {options.max_moves} times a turn, even after your last play.
- end_turn.

SETS
A complete set needs at least one card that is not wild_any, and wild_any cards alone earn no rent. Surplus cards of a \
colour start a second set. A wild that changes hands keeps its colour until its new owner moves it. If a set with \
buildings is broken, they go to their owner's bank; so does a hotel that loses its house.

JUST SAY NO
If you hold just_say_no when an action or rent is played against you, you are asked whether to play it or accept. It \
costs no play and cancels the whole action, doubling included, for you alone. It can be countered by another \
just_say_no, and so on. It cannot be led. Nobody learns that you were asked.

PAYING
You choose "cards" from your bank, properties and buildings, never from your hand. Pay at least the debt, or all you \
have. No change is given. wild_any cannot pay. Properties go to the receiver's properties, and all else to its bank.

NAMES
Copy the names of cards and sets as they are shown; "x2" means two copies. Give a player as a number. A set is named \
for its colour, or red_1 and red_2 if its owner has two. To say which copy of a card on the table you mean, write \
card@set, as in wild_red_yellow@red or house@green."""
