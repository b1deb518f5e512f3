"""The terms of reports on fits. A report defines each where it first uses it."""

TERMS = {
    "AIC": "Akaike's information criterion, a model's misfit plus 2 for each parameter; lower is better",
    "BIC": "the Bayesian information criterion, like AIC with a heavier charge for each parameter",
    "log evidence": "the log-likelihood averaged over the prior, which charges a model for its flexibility",
    "Bayes factor": "how many times as probable the data are under one account as under another",
    "held-out": "scored on trials that were not used to estimate the parameters",
    "protected exceedance": (
        "the probability that a model is the commonest among people, allowing that all may be equally common"
    ),
    "credible interval": "a range that holds the true value with that probability, if the model is right",
    "unidentified": "very different values of the parameter fit the person's data about equally well",
    "at bound": "the estimate is the lowest or highest value allowed",
    "contraction": "the share of the prior's variance that the data remove; near 0, they say nothing",
    "twin": "a simulated person who does the experiment that a real person did",
    "probit scale": (
        "a parameter's place between its bounds, written as a z score: 0 is the middle, and ±1 are 16% from "
        "either end"
    ),
    "R-hat": "how much the sampler's chains disagree; 1 is full agreement",
    "effective draws": "the number of independent draws that a sample from the posterior is worth",
}

RECOVERY_TERMS = {
    "r": "the correlation of the estimates with the true values",
    "bias": "the mean of the estimates less that of the true values",
    "rmse": "the root mean squared difference between estimates and true values",
    "coverage": "the share of people whose 95% interval holds their true value",
}

POWER_TERMS = {
    "power": "the share of experiments that succeed",
    "pool": "the simulated people from whom each experiment's participants are drawn",
}
