"""`bot:house` is a frozen heads-up strategy. Since it is known, moves against it can be graded."""
