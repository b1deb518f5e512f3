"""`inducta bayes` and `inducta conservatism`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from inducta.cli import options
from inducta.errors import InputError

commands = Typer()
conservatism = Typer(
    no_args_is_help=True, help="Optimal and conservative observers. Fit them with `inducta fit`."
)
commands.add_typer(conservatism, name="conservatism")


@commands.command()
def bayes(
    file: Annotated[
        Path | None,
        Argument(metavar="[FILE]", help="A table with the columns hypothesis, prior and likelihood."),
    ] = None,
    hypothesis: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=PRIOR,LIKELIHOOD",
            help="In place of a file; repeat it. For --observe, name each outcome: fair=0.9,H:0.5,T:0.5.",
        ),
    ] = None,
    observe: Annotated[
        list[str] | None,
        Option(metavar="OUTCOME", help="An observation: the column that holds its likelihoods."),
    ] = None,
    observations: Annotated[
        Path | None, Option(metavar="FILE", help="A table with a sequence of them, headed 'observation'.")
    ] = None,
    odds: Annotated[
        str | None, Option(metavar="HYPOTHESIS", help="Whose odds to give; the most probable by default.")
    ] = None,
    against: Annotated[
        str | None, Option(metavar="HYPOTHESIS", help="Its rival; all the others by default.")
    ] = None,
    column: options.Column = None,
    encoding: options.Encoding = None,
    history: Annotated[
        Path | None, Option(metavar="FILE.csv", help="Write the posterior after each observation.")
    ] = None,
    plot: options.Plot = None,
    json: options.Json = False,
) -> None:
    """Apply Bayes' rule to hypotheses, in a table or typed here."""
    from inducta import beliefs
    from inducta.report import save_figure
    from inducta.tables import write_table

    if (file is None) == (not hypothesis):
        raise InputError("Give either a file of hypotheses, or --hypothesis NAME=PRIOR,LIKELIHOOD for each.")
    if observe and observations:
        raise InputError("Give --observe or --observations, not both.")
    columns = dict(options.pairs("--column", column))
    hypotheses = file or _typed_hypotheses(hypothesis or [], observed=bool(observe or observations))
    found = beliefs.bayes(hypotheses, observe or observations, columns=columns, encoding=encoding)
    logs = found.log_odds(odds, against) if len(found.hypotheses) > 1 or odds or against else None
    for note in found.notes:
        print(note, file=sys.stderr)
    if history:
        write_table(found.history().reset_index(allow_duplicates=True), history)
    if plot:
        save_figure(found.plot(), plot)
    if json:
        result = {
            "posterior": found.posterior.to_dict(),
            "log_posterior": dict(zip(found.hypotheses, found.table["log_posterior"], strict=True)),
            "log_evidence": found.log_evidence,
        }
        if logs is not None:
            result |= {"odds_of": logs.name, **found.odds(odds, against), **logs.add_prefix("log_")}
        options.print_json(result)
        return
    print(found.describe(odds, against))


def _typed_hypotheses(texts: list[str], observed: bool) -> dict[str, list[str]]:
    """The columns of a table of hypotheses. Its reader checks the numbers, as it would a file's."""
    rows = [_typed_hypothesis(text, observed) for text in texts]
    for text, row in zip(texts, rows, strict=True):
        if row.keys() != rows[0].keys():
            raise InputError(f"{text!r} and {texts[0]!r} must give likelihoods for the same observations.")
    return {column: [row[column] for row in rows] for column in rows[0]}


def _typed_hypothesis(text: str, observed: bool) -> dict[str, str]:
    name, _, numbers = text.rpartition("=")
    prior, *likelihoods = numbers.split(",")
    if not name.strip() or not likelihoods:
        raise InputError(f"--hypothesis takes NAME=PRIOR,LIKELIHOOD, as in window=1,0.15; got {text!r}.")
    row = {"hypothesis": name, "prior": prior}
    for number, entry in enumerate(likelihoods, 1):
        outcome, _, likelihood = entry.rpartition(":")
        if bool(outcome) != observed:
            raise InputError(
                f"{text!r}: named outcomes and --observe go together, as in "
                "--hypothesis fair=0.9,H:0.5,T:0.5 --observe H."
            )
        column = outcome.strip() or f"likelihood_{number}"
        if column in row:
            raise InputError(f"{text!r} gives {column!r} twice.")
        row[column] = likelihood
    return row


@conservatism.command()
def predict(
    k: Annotated[list[int], Argument(metavar="K...", help="Numbers of successes.")],
    n: Annotated[int, Option(help="The number of observations.")] = 100,
    model: Annotated[
        list[str] | None, Option(help="Observers; optimal, thinning and power-law by default.")
    ] = None,
    set_: options.Set = None,
    chance: Annotated[
        str | None, Option(metavar="RATE", help="The rate of successes by chance; 1/2, or 1 - rate.")
    ] = None,
    rate: Annotated[str | None, Option(help="The rate if there is an effect; unknown by default.")] = None,
    plot: options.Plot = None,
    json: options.Json = False,
) -> None:
    """Each observer's belief in an effect, after K successes."""
    import pandas as pd

    from inducta import beliefs
    from inducta.beliefs.conservatism import observer
    from inducta.errors import unknown
    from inducta.report import save_figure

    chosen = [observer(name) for name in model or ("optimal", "thinning", "power-law")]
    values = {name: value for each in chosen for name, value in zip(each.names, each.defaults, strict=True)}
    given = options.numbers("--set", set_)
    for name in given.keys() - values.keys():
        raise unknown("parameter", name, values)
    if "noise" in given:
        raise InputError(
            "--set noise has no effect here: noise scatters responses, and these are mean beliefs."
        )
    values |= given
    rates = {
        name: options.ratio(f"--{name}", text) for name, text in (("chance", chance), ("rate", rate)) if text
    }
    found = {
        each.name: beliefs.predict(each.name, k, n, **rates, **{p: values[p] for p in each.names}).tolist()
        for each in chosen
    }
    del values["noise"]
    if plot:
        save_figure(beliefs.plot_observers(k, found, n), plot)
    if json:
        options.print_json({"k": k, "n": n, "parameters": values, "belief": found})
        return
    print(", ".join(f"{name} = {value:g}" for name, value in values.items()))
    print(pd.DataFrame({"k": k, **found}).to_string(index=False, float_format="{:.4f}".format))


@conservatism.command()
def curves(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="The judgements that were fitted.")],
    fits: Annotated[Path, Option(metavar="DIR", help="The folder that `inducta fit` wrote.")],
    out: options.OutFolder,
    column: options.Column = None,
    where: options.Where = None,
    missing: options.Missing = None,
    encoding: options.Encoding = None,
) -> None:
    """Draw each person's fitted curves, and sum their squared errors."""
    from inducta import beliefs

    columns, conditions = dict(options.pairs("--column", column)), options.pairs("--where", where)
    judgements = beliefs.read_judgements(files, columns, conditions, missing, encoding=encoding)
    found = beliefs.fitted_curves(fits, judgements)
    for note in found.notes:
        print(note, file=sys.stderr)
    print(found.summary.to_string(index=False, float_format="{:.4f}".format))
    print(f"Wrote {found.write(out)}")
