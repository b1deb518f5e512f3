"""`replicate`."""

from typing import Annotated

import typer

from inducta import studies
from inducta.cli import options as o

commands = typer.Typer()


@commands.command()
def replicate(
    out: o.OutFolder,
    study: Annotated[
        str | None, typer.Argument(help=f"{', '.join(studies.STUDIES)}; all by default.")
    ] = None,
    runs: Annotated[int | None, typer.Option(help="Simulated runs for each model and condition.")] = None,
    seed: o.Seed = 0,
    jobs: o.Jobs = None,
) -> None:
    """Replicate a paper, with no data or network."""
    print(f"Wrote {studies.replicate(study, runs=runs, seed=seed, jobs=jobs).write(out)}")
