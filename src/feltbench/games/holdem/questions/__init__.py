"""How the exam's questions are dealt, chosen, worded and explained."""
