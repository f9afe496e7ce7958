"""These name what a basic question is about, and what a player may be facing on the river."""

VALUE_BETTING = "value betting"
BLUFFING = "bluffing"
BLUFF_CATCHING = "bluff-catching"
RAISING = "raising"
FACING_A_RAISE = "facing a raise"
PUSHING = "pushing"
CALLING_A_PUSH = "calling a push"

NOTHING, BET, ALL_IN, RAISE = "nothing", "a bet", "an all-in bet", "a raise"
