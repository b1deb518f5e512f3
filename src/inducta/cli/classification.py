"""`inducta characters classify` and `inducta characters benchmark`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from inducta.cli.options import Cluster, Jobs, Seed

commands = typer.Typer()

LibraryFile = Annotated[
    Path | None, Option(metavar="FILE.npz", help="A library made by `learn`, in place of the one shipped.")
]
Lesion = Annotated[
    str | None,
    Option(metavar="learning-to-learn|compositionality", help="Do without this part of the program model."),
]


@commands.command()
def classify(
    images: Annotated[
        list[Path], Argument(metavar="IMAGE...", help="Pictures to classify, or folders of them.")
    ],
    examples: Annotated[Path, Option(metavar="DIR", help="One picture for each class, named by its label.")],
    out: Annotated[Path | None, Option(metavar="FILE.csv", help="Write the table here.")] = None,
    method: Annotated[
        str | None, Option(metavar="default|programs|generative", help="`generative` is the paper's.")
    ] = None,
    unknown: Annotated[
        float, Option(metavar="SHARE", help="The share of pictures that you expect to match no example.")
    ] = 0.5,
    library: LibraryFile = None,
    lesion: Lesion = None,
    seed: Seed = 0,
    jobs: Jobs = None,
) -> None:
    """Say which example each picture of a character matches, and with what probability."""
    from inducta.characters import classification
    from inducta.tables import write_table

    method = method or ("programs" if lesion else "default")
    table = classification.classify(
        images, examples, unknown=unknown, method=method, library=library, lesion=lesion, seed=seed, jobs=jobs
    )
    print(table.to_string(index=False, float_format="{:.3f}".format, max_rows=40 if out else None))
    if doubtful := int((table["none_probability"] > table["probability"]).sum()):
        print(
            f"Probably none of the examples: {doubtful:,} of {len(table):,}. Their label is only the nearest."
        )
    if out:
        write_table(table, out)
        print(f"Wrote {out}")


@commands.command()
def benchmark(
    out: Annotated[Path | None, Option(metavar="DIR", help="Write a report with the mistakes here.")] = None,
    test: Annotated[list[str] | None, Option(metavar="official|open", help="Both by default.")] = None,
    method: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="default, programs, generative or hausdorff; all by default."),
    ] = None,
    trials: Annotated[int | None, Option(help="Trials in the open test; 2,000 by default.")] = None,
    alphabet: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="An alphabet for the open test; by default five unseen."),
    ] = None,
    library: LibraryFile = None,
    lesion: Lesion = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    cluster: Cluster = None,
) -> None:
    """Measure one-shot classification on Omniglot, beside the Hausdorff baseline."""
    from inducta.characters.classification import benchmarking

    result = benchmarking.benchmark(
        test or benchmarking.TESTS,
        method,
        trials=trials,
        alphabets=alphabet,
        library=library,
        lesion=lesion,
        seed=seed,
        jobs=jobs,
        cluster=cluster,
    )
    print(f"Per cent errors, with 95% intervals:\n{result!r}")
    if out:
        print(f"Wrote {result.write(out)}")
