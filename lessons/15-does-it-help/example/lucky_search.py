"""An example: a simulated search among texts that are all equally good. It asks no model.

Each text passes each case by the toss of a coin.
Usage: python lucky_search.py CANDIDATES CASES
"""

import random
import sys

SEARCHES = 1000
candidates, cases = map(int, sys.argv[1:])
coin = random.Random(0)


def score():
    return sum(coin.random() < 0.5 for _ in range(cases)) / cases


original = winner = winner_afresh = 0
for _ in range(SEARCHES):
    original += (first := score())
    winner += max(first, *(score() for _ in range(candidates)))
    winner_afresh += score()  # The winner is a coin like the others.

print(f"Mean of {SEARCHES} searches, each with {candidates} candidates and {cases} cases")
print(f"  the original:                  {original / SEARCHES:.0%}")
print(f"  the winner, on the same cases: {winner / SEARCHES:.0%}")
print(f"  the winner, on new cases:      {winner_afresh / SEARCHES:.0%}")
