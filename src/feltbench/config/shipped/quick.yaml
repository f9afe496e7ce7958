# A first look at all four games, against the house. 560 to 1,400 calls for each model.
#   feltbench run --config quick -p openai:gpt-6.1-sol -o runs/quick

seed: quick
against: bot:house

tasks:
  - game: blackjack
    seeds: 5
    options: {rounds: 20}
  - game: roulette
    seeds: 5
    options: {target: 2000}
  - game: holdem
    seeds: 5
    options: {hands: 15}
  - game: deal
    seeds: 4
