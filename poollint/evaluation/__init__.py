"""What every evaluator shares: operators, possible values, branches, invalidation and limits.

The rule is the same in each language. What is not modelled gives an unknown value, and whatever
it can reach is forgotten. Nothing here ever guesses.
"""
