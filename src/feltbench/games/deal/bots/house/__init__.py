"""These modules hold `bot:house`, and the fitted strengths that it and the luck adjustment share."""
