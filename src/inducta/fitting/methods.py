"""The methods of a fit, written so that a scientist can adapt them for a paper."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from inducta import __version__
from inducta.errors import counted
from inducta.fitting.description import Description
from inducta.fitting.estimates import Estimates
from inducta.fitting.parameters import Parameter
from inducta.fitting.population.model import SD_RATE, SD_SHAPE
from inducta.fitting.population.moves import CHAINS
from inducta.fitting.predictive import REPLICATES
from inducta.fitting.search import MAX_TURNS, STARTS
from inducta.fitting.validation import FOLDS

if TYPE_CHECKING:
    from inducta.fitting.fit import Fit

_CAPPE = (
    "Cappé, O., Douc, R., Guillin, A., Marin, J.-M., & Robert, C. P. (2008). Adaptive importance sampling in "
    "general mixture classes. Statistics and Computing."
)
_STEPHAN = (
    "Stephan, K. E., Penny, W. D., Daunizeau, J., Moran, R. J., & Friston, K. J. (2009). Bayesian model "
    "selection for group studies. NeuroImage, 46."
)
_RIGOUX = (
    "Rigoux, L., Stephan, K. E., Friston, K. J., & Daunizeau, J. (2014). Bayesian model selection for group "
    "studies – revisited. NeuroImage, 84."
)
_BARNARD = (
    "Barnard, J., McCulloch, R., & Meng, X.-L. (2000). Modeling covariance matrices in terms of standard "
    "deviations and correlations, with application to shrinkage. Statistica Sinica."
)
_WILSON = (
    "Wilson, R. C., & Collins, A. G. E. (2019). Ten simple rules for the computational modeling of "
    "behavioral data. eLife."
)
_UNDESCRIBED = Description(
    "It gave a probability to each of a participant's responses, given the parameters θ.",
    ["log L(θ) = Σ log P(response | θ), summed over the scored trials"],
)


def methods(fit: Fit) -> list[Description]:
    """The paragraphs: the data, each model, the estimation, and the comparison and checks."""
    models = [_model(label, [part for part in fit.parts if part.model == label]) for label in fit.models]
    estimation = _hierarchical(fit) if fit.posteriors else _person_by_person(fit)
    software = Description(f"All this was done with Inducta {__version__}, with seed {fit.settings['seed']}.")
    return [_data(fit), *models, estimation, _comparison(fit) + software]


def references_of(paragraphs: Sequence[Description]) -> list[str]:
    return sorted({reference for paragraph in paragraphs for reference in paragraph.references})


def as_text(paragraphs: Sequence[Description]) -> str:
    """The paragraphs with their equations and references, as plain text."""
    blocks = ["\n    ".join([paragraph.text, *paragraph.equations]) for paragraph in paragraphs]
    return "\n\n".join([*blocks, "References", *references_of(paragraphs)]) + "\n"


def _data(fit: Fit) -> Description:
    scored = fit.table.groupby("model")["n_trials"].sum().max()
    left_out = [each.text for each in fit.record.findings if each.kind == "left out"]
    if any(each.topic == "fast" and each.count for each in fit.record.findings):
        left_out.append("Dropped trials were neither scored nor learned from.")
    people = fit.table["participant"].nunique()
    opening = f"We fitted {_and(fit.models)} to {scored:,} responses of {counted(people, 'participant')}."
    scale = ""
    if limits := fit.about.reused.get("outcome_range"):
        scale = f"Outcomes from {limits[0]:g} to {limits[1]:g} were rescaled to lie from 0 to 1."
    return Description(" ".join([opening, *left_out, scale]).strip())


def _model(label: str, parts: Sequence[Estimates]) -> Description:
    model = parts[0].problem.model
    fitted = {name for part in parts for name in part.space.names}
    inert = parts[0].problem.scorer.inert
    free = [f"{p.name} ~ {_prior(p)}" for p in model.parameters if p.name in fitted]
    fixed = [f"{p.name} = {p.default:g}" for p in model.parameters if not p.free and p.name not in inert]
    idle = [p.name for p in model.parameters if p.free and p.name not in fitted]
    sentences = [
        f"The free parameters and their priors were {_and(free)}." if free else "Nothing was estimated."
    ]
    if fixed:
        sentences.append(f"We fixed {_and(fixed)}.")
    if idle:
        sentences.append(f"In this design {_and(idle)} had no effect, and went unfitted.")
    described = model.described()
    own = described if described.text else _UNDESCRIBED + described
    return Description(f"Model {label}.") + own + Description(" ".join(sentences))


def _prior(parameter: Parameter) -> str:
    a, b = parameter.prior
    shape = "Uniform" if (a, b) == (1, 1) else f"Beta({a:g}, {b:g})"
    kind = "the whole numbers in " if parameter.integer else ""
    return f"{shape} over {kind}[{parameter.lower:g}, {parameter.upper:g}]"


def _person_by_person(fit: Fit) -> Description:
    by, starts = fit.settings.get("by"), fit.settings["starts"]
    goal = "maximum likelihood" if fit.settings["method"] == "ml" else "the mode of the posterior"
    if not isinstance(starts, int):
        starts = f"{STARTS} to {STARTS * MAX_TURNS}"
    return Description(
        f"Parameters were estimated for each participant{f' and each {by}' if by else ''} by {goal}, with a "
        f"bounded quasi-Newton search from {starts} random starting points. Each participant's posterior "
        "under these priors was sampled by adaptive importance sampling (Cappé et al., 2008), which gave 95% "
        "credible intervals and the log evidence.",
        references=[_CAPPE],
    )


def _hierarchical(fit: Fit) -> Description:
    diagnostics, by, formula = fit.diagnostics, fit.settings.get("by"), fit.settings.get("formula")
    found = Description(
        "Participants and their group were estimated together, in a hierarchical model. Each parameter was "
        "normal across participants on the probit scale. Below, m and s are the mean and standard deviation "
        "of the parameter's own prior on that scale.",
        [
            "parameter = lower + (upper − lower) · Φ(x)",
            f"x ~ Normal(μ{' + Σ b · term' if formula else ''}, σ²)",
            f"μ ~ Normal(m, s²), σ ~ Gamma(shape {SD_SHAPE:g}, scale s / {SD_RATE:g})",
        ],
    )
    if formula:
        found += Description(
            f"The regression was {formula}. A term that varied within participants had an effect of its own "
            "in each.",
            ["b ~ Normal(0, s²)"],
        )
    if by:
        found += Description(f"Each {by} had its own μ and σ.")
    if fit.settings.get("correlated") or len(fit.reliability):
        found += Description(
            "Each correlation across participants had a uniform prior (Barnard et al., 2000).", (), [_BARNARD]
        )
    sweeps = max(posterior.draws.sweeps for posterior in fit.posteriors)
    return found + Description(
        f"We ran {CHAINS} Markov chains for up to {sweeps:,} sweeps. Every group quantity had at least "
        f"{diagnostics['effective_draws'].min():.0f} effective draws, and an R-hat of at most "
        f"{diagnostics['r_hat'].max():.3f}. We report posterior medians and 95% credible intervals."
    )


def _comparison(fit: Fit) -> Description:
    found = Description()
    if len(fit.models) > 1:
        criteria = "AIC, BIC, " if fit.settings["method"] == "ml" else ""
        found += Description(
            f"Models were compared by {criteria}log evidence and {FOLDS}-fold cross-validation within each "
            "participant. The log evidences entered random-effects model selection (Stephan et al., 2009), "
            "from which we report protected exceedance probabilities (Rigoux et al., 2014).",
            references=[_STEPHAN, _RIGOUX],
        )
    if fit.checks.tables:
        found += Description(
            f"As a check of the fit (Wilson & Collins, 2019), we simulated the experiment {REPLICATES} times "
            "from the participants' posteriors, and compared the simulated behaviour with the real.",
            references=[_WILSON],
        )
    return found


def _and(names: Sequence[str]) -> str:
    *most, last = names
    return f"{', '.join(most)} and {last}" if most else last
