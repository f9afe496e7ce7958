"""The `casino` file format holds blackjack and roulette."""
