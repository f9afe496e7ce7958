# The standard casino protocol. Add players with -p:
#   feltbench run --config eval.yaml -p openai:gpt-6.1-sol -p bot:random -o runs/casino

seeds: 50

tasks:
  - game: blackjack  # mode heads_up in the casino export
    options: {rounds: 25, balance: 1000}
  - game: roulette  # mode classic
    options: {rounds: 25, balance: 1000}

settings:
  temperature: 0.7
  max_tokens: 500
  # An unusable reply falls back at once: to stand, no insurance, the minimum bet, or pass in roulette.
  retries: 0

reasoning_settings:
  temperature: 0.6
  max_tokens: 16000
