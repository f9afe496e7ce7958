"""Players of Deal for its exam to be checked against. None had a part in the grader or in choosing the questions."""

from feltbench.games.deal.bots.simple import as_bot, greedy_policy, random_policy, urgency
from feltbench.games.deal.engine.cards import CARDS, SET_SIZE, cash
from feltbench.games.deal.engine.legal_moves import all_plays, default_play, open_actions, plays_of
from feltbench.games.deal.engine.sets import NEW_SET, complete_colours
from feltbench.games.deal.engine.state import HAND_LIMIT


def _ranking(rank, otherwise=greedy_policy):
    def policy(state, chance):
        if state.phase != "play":
            return otherwise(state, chance)
        return max(all_plays(state), key=lambda play: rank(state, play))

    return policy


def _default(state, chance):
    return default_play(state)


def _patient(state, play):
    """Builds a bank first, and keeps thefts and wilds until they finish a set."""
    player = state.players[state.active]
    score, has_room = urgency(state, play), len(player.hand) <= HAND_LIMIT
    if play.action == "bank" and CARDS[play.card].kind == "money" and cash(player.bank) < 8:
        return score + 10
    if play.action == "lay" and has_room:
        size = 0 if play.at == NEW_SET else len(player.sets[play.at].cards)
        is_wild = len(CARDS[play.card].colours) > 1
        if size + 1 < SET_SIZE[play.colour] and (is_wild or cash(player.bank) < 2):
            return -1
    return -1 if play.action in ("sly_deal", "forced_deal") and score < 15 and has_room else score


def _hoarder(state, play):
    """Patient to a fault: while its hand has room, it lays nothing until it has 10M or a complete set."""
    player = state.players[state.active]
    waits = len(player.hand) <= HAND_LIMIT and cash(player.bank) < 10 and not complete_colours(player.sets)
    return -1 if play.action == "lay" and waits else _patient(state, play)


def _hasty(state, play):
    """Plays every action card as soon as it can."""
    return urgency(state, play) + (0 if play.action in ("bank", "lay", "move", "end_turn") else 30)


def _peaceful(state, play):
    """Never steals."""
    return -1 if play.action in ("sly_deal", "forced_deal", "deal_breaker") else urgency(state, play)


def _builder(state, play):
    """Lays properties, and banks all else."""
    return {"lay": 100 + urgency(state, play), "move": urgency(state, play), "bank": 1, "end_turn": 0}.get(
        play.action, -1
    )


def _erratic(state, chance):
    return (greedy_policy if chance.below(2) else random_policy)(state, chance)


STYLES = {
    "patient": _ranking(_patient),
    "hoarder": _ranking(_hoarder),
    "hasty": _ranking(_hasty),
    "peaceful": _ranking(_peaceful),
    "builder": _ranking(_builder, _default),
    "erratic": _erratic,
}


def add_styles(game, options):
    game.bots = {**game.bots, **{name: as_bot(policy, options) for name, policy in STYLES.items()}}


def blind_rule(order, place=0):
    """Look at no card: take the first open action of `order`, and its first or last move, or at `None` a random one."""

    def policy(state, chance):
        actions = open_actions(state)
        plays = list(plays_of(state, next((action for action in order if action in actions), actions[place or 0])))
        return chance.choice(plays) if place is None else plays[place]

    return policy
