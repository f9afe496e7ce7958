# All four games against the house, at a size worth publishing. 6,700 to 21,000 calls for each model.
#   feltbench run --config standard -p openai:gpt-6.1-sol -o runs/standard

seed: standard
against: bot:house

tasks:
  - game: blackjack
    seeds: 3
    options: {grid: true}
  - game: roulette
    seeds: 30
    options: {target: 2000}
  - game: holdem
    seeds: 30
  - game: deal
    seeds: 40
