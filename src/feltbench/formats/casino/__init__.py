"""The `casino` file format, which holds blackjack and roulette."""
