"""The response rules in words and equations, for the methods of a fit's report."""

from inducta.fitting.description import Description

_LOGITS = Description(
    "That choice rule served only to give the log weights z(a) of the n options on offer, before any random "
    "lapse among them. Choices and their reaction times were modelled together, as follows.",
    ["z(a) = drift_scale · log P(a)"],
)
_TIMES = Description(
    "The reaction time was the decision's time plus ndt. A share contaminant of responses were guesses, with "
    "times uniform up to max_rt. Likelihoods are densities p of choices and times.",
    ["p(a, rt) = (1 − contaminant) · f(a, rt − ndt) + contaminant / (n · max_rt)"],
)

_DIFFUSION = Description(
    "Evidence drifted at the rate v, with unit variance a second, between two boundaries that were threshold "
    "apart (Ratcliff, 1978). It started the share bias of the way towards the first option's. The density f "
    "of ending at each boundary was computed by the series of Navarro and Fuss (2009).",
    ["v = z(first option) − z(second option)"],
    [
        "Navarro, D. J., & Fuss, I. G. (2009). Fast and accurate calculations for first-passage times in "
        "Wiener diffusion models. Journal of Mathematical Psychology.",
        "Ratcliff, R. (1978). A theory of memory retrieval. Psychological Review.",
    ],
)
_RACE = Description(
    "Each option gathered evidence at the rate v(a), with unit variance a second, and the first to reach "
    "threshold was chosen (Tillman et al., 2020). Its finishing time had the inverse Gaussian density g and "
    "the distribution function G.",
    ["v(a) = log(1 + exp(urgency + z(a) − mean z))", "f(a, t) = g(a, t) · Π (1 − G(a′, t)), over a′ ≠ a"],
    [
        "Tillman, G., Van Zandt, T., & Logan, G. D. (2020). Sequential sampling models without random "
        "between-trial variability: The racing diffusion model of speeded decision making. Psychonomic "
        "Bulletin & Review."
    ],
)

DIFFUSION = _LOGITS + _DIFFUSION + _TIMES
RACE = _LOGITS + _RACE + _TIMES
