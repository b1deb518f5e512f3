"""Questions about people: the hierarchical model, its exact sampler, and what its draws say.

To check the sampler, read these in order. They alone decide what distribution the draws have:

- `regressions.py` turns formulas and conditions into each person's *coefficients* and the group's *weights*.
- `model.py` has the priors, and `likelihood.py` the probability of a person's trials.
- `moves.py` has the five moves, each of which leaves the posterior unchanged.
- `sweeps.py` makes the moves in turn, and `sampler.py` goes on until the draws suffice.

`scaling.py`, `survey.py` and `tuning.py` fit the proposals during the warm-up. They affect only the speed.

`question.py`, `formula.py` and `covariates.py` read what was asked. `posterior.py` runs one fit, and
`quantities.py`, `evidence.py`, `members.py` and `results.py` turn its draws into tables.

tests/fitting/test_population_sampler.py sets the draws beside posteriors that are known by other means.
"""
