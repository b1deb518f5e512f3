"""`inducta magnet`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option, Typer
from typer.core import TyperGroup

from inducta.cli import options
from inducta.errors import InputError

if TYPE_CHECKING:
    from inducta.perception.magnet import Magnet


class _Lists(TyperGroup):
    """Reads `--at 1 2` as `--at 1 --at 2`, and so for `--category`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        words: list[str] = []
        for word in args:
            if words[-2:-1] in (["--at"], ["--category"]) and word[:2] != "--" and word not in self.commands:
                words.append(words[-2])
            words.append(word)
        return super().parse_args(ctx, words)


commands = Typer()
magnet = Typer(cls=_Lists, no_args_is_help=True, subcommand_metavar="[productions ...]")
commands.add_typer(magnet, name="magnet")

_NOISE = Option(metavar="VARIANCE", help="The noise variance; one for each dimension as A:B.")


@magnet.callback(invoke_without_command=True)
def perceive(
    context: Context,
    category: Annotated[
        list[str] | None,
        Option(
            metavar="MEAN,VARIANCE", help="One or more categories. In full: [NAME=]MEAN,VARIANCE[,PRIOR]."
        ),
    ] = None,
    noise: Annotated[str | None, _NOISE] = None,
    at: Annotated[list[str] | None, Option(metavar="S", help="One or more stimuli.")] = None,
    versus: Annotated[
        str | None, Option(metavar="S", help="A second sound, to judge same or different.")
    ] = None,
    threshold: Annotated[float | None, Option(help="The largest difference that is called the same.")] = None,
    plot: options.Plot = None,
    json: options.Json = False,
) -> None:
    """The perceptual magnet: how a stimulus is identified and perceived.

    In several dimensions, join coordinates with colons, as in --at 400:1700.
    """
    if context.invoked_subcommand:
        if category or noise or at or versus or threshold is not None or plot or json:
            raise InputError(f"Put the options after {context.invoked_subcommand!r}.")
        return
    if not category or noise is None or not (at or plot):
        raise InputError("Give --category MEAN,VARIANCE, --noise VARIANCE, and --at S or --plot FILE.")
    if (versus is None) != (threshold is None):
        raise InputError("--versus and --threshold go together.")
    if versus is not None and not at:
        raise InputError("--versus needs a first sound: give --at S.")
    listener = _listener(category, noise)
    stimuli = [_stimulus("--at", text, listener) for text in at or ()]
    result: dict[str, Any] = {}
    if stimuli:
        formulas = listener.percept, listener.displacement, listener.warping
        result = {
            "stimulus": stimuli,
            **{formula.__name__: formula(stimuli).tolist() for formula in formulas},
        }
        result["identification"] = [
            dict(zip(listener.names, w, strict=True)) for w in listener.identify(stimuli).tolist()
        ]
        if versus is not None and threshold is not None:
            result["p_same"] = listener.same(
                stimuli, _stimulus("--versus", versus, listener), threshold
            ).tolist()
    if plot:
        from inducta.report import save_figure

        save_figure(listener.plot(stimuli or None), plot)
    boundaries = listener.boundaries().tolist() if len(listener.dimensions) == 1 else None
    if json:
        alone = {name: values[0] for name, values in result.items()} if len(stimuli) == 1 else result
        options.print_json({**alone, "boundaries": boundaries})
        return
    if stimuli:
        table = listener.table(stimuli).assign(**{name: result[name] for name in result.keys() & {"p_same"}})
        print(table.to_string(index=False, float_format="{:.6g}".format))
    if boundaries:
        print("Boundaries:", ", ".join(f"{boundary:.6g}" for boundary in boundaries))


def _point(option: str, text: str) -> Any:
    """A number, or a list of those that colons join."""
    try:
        numbers = [float(part) for part in text.replace("−", "-").split(":")]
    except ValueError:
        raise InputError(f"{option}: {text!r} is not a number, or numbers joined by colons.") from None
    return numbers if len(numbers) > 1 else numbers[0]


def _stimulus(option: str, text: str, listener: Magnet) -> Any:
    size = len(listener.dimensions)
    if text.count(":") + 1 != size:
        raise InputError(
            f"{option} {text}: a stimulus needs as many coordinates as a category's mean: {size}."
        )
    return _point(option, text)


def _listener(categories: list[str], noise: str) -> Magnet:
    from inducta.perception.magnet import Magnet

    names, fields = [], []
    for number, text in enumerate(categories, 1):
        name, _, numbers = text.rpartition("=")
        if numbers.count(",") not in (1, 2):
            raise InputError(f"--category takes MEAN,VARIANCE or MEAN,VARIANCE,PRIOR, not {text!r}.")
        names.append(name.strip() or str(number))
        fields.append([_point("--category", part) for part in numbers.split(",")])
    if len(set(map(len, fields))) > 1:
        raise InputError("Give a prior for every category, or for none.")
    means, variances, *priors = zip(*fields, strict=True)
    return Magnet(means, variances, _point("--noise", noise), priors[0] if priors else None, names=names)


@magnet.command()
def productions(
    file: Annotated[Path, Argument(help="A table with a row for each token: its category and measurements.")],
    noise: Annotated[str, _NOISE],
    out: Annotated[Path | None, Option(metavar="DIR", help="Folder for the report.")] = None,
    dimension: Annotated[
        list[str] | None, Option(metavar="NAME", help="A column of measurements; f1 and f2 by default.")
    ] = None,
    mels: Annotated[bool, Option("--mels", help="Convert f0, f1, f2, ... from hertz to mels.")] = False,
    votes: Annotated[
        str | None,
        Option(metavar="PREFIX", help="Compare with listeners' votes, in the columns PREFIX+category."),
    ] = None,
    weighted: Annotated[bool, Option("--weighted", help="Take priors from the counts of tokens.")] = False,
    column: options.Column = None,
    where: options.Where = None,
    encoding: options.Encoding = None,
) -> None:
    """Estimate categories from productions, and draw the space that they warp."""
    from inducta.perception import read_productions

    columns, conditions = dict(options.pairs("--column", column)), options.pairs("--where", where)
    tokens = read_productions(
        file,
        dimension or ("f1", "f2"),
        mels=mels,
        votes=votes,
        columns=columns,
        where=conditions,
        encoding=encoding,
    )
    for note in tokens.notes:
        print(note, file=sys.stderr)
    variance = _point("--noise", noise)
    print(
        tokens.magnet(variance, weighted=weighted).categories.to_string(
            index=False, float_format="{:.6g}".format
        )
    )
    if votes is not None:
        summary = tokens.agreement(variance, weighted=weighted).summary
        print("", summary.to_string(header=False, float_format="{:.3f}".format), sep="\n")
    if out:
        print(f"Wrote {tokens.report(variance, weighted=weighted).write(out)}")
