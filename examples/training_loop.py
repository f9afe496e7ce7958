"""Drive a game step by step, as a training loop would: messages in, reply text out, and a reward for each step."""

import json
import random

import feltbench

dice = random.Random(0)


def policy(feedback: feltbench.Feedback) -> str:
    """A stand-in for sampling from your model, whose input would be `feedback.messages`."""
    if dice.random() < 0.05:
        return "I would rather not say."
    if "bet" in feedback.valid_actions:
        return json.dumps({"action": "bet", "amount": 10})
    return json.dumps({"action": dice.choice(feedback.valid_actions)})


environment = feltbench.Environment("blackjack", options={"rounds": 5}, step_rewards=True, penalty=True)
for episode in range(3):
    feedback, rewards = environment.reset(seed=episode), []
    while not feedback.done:
        feedback = environment.step(policy(feedback))
        rewards.append(feedback.reward)
    print(f"Episode {episode}: {len(rewards)} steps, return {sum(rewards):+.2f}, score {feedback.score:+.3f} a bet")
