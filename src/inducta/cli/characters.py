"""`inducta characters`: Bayesian Program Learning."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from inducta.cli import classification, options
from inducta.cli.classification import Lesion, LibraryFile

commands = Typer()
characters = Typer(no_args_is_help=True, help="Parse, classify, redraw and invent handwritten characters.")
turing = Typer(no_args_is_help=True, help="A visual Turing test: the model's drawings beside people's.")
commands.add_typer(characters, name="characters")
characters.add_typer(classification.commands)
characters.add_typer(turing, name="turing")

Image = Annotated[Path, Argument(metavar="IMAGE", help="A picture of one character.")]
Count = Annotated[int, Option(help="How many to draw.")]
Alphabets = Annotated[list[str] | None, Option("--alphabet", metavar="NAME", help="Use this one; repeat it.")]
_PEN_DATA = "A folder or zip of alphabet/character/drawing.txt; by default Omniglot's."


@characters.command()
def parse(
    image: Image,
    out: Annotated[Path | None, Option(metavar="DIR", help="Folder for parses.json and parses.png.")] = None,
    keep: Annotated[int, Option(help="How many parses, at most.")] = 5,
    json: options.Json = False,
    library: LibraryFile = None,
    lesion: Lesion = None,
    seed: options.Seed = 0,
) -> None:
    """Find the strokes that most probably drew an image."""
    from inducta.characters.parsing.parses import parse

    parses = parse(image, keep=keep, library=library, lesion=lesion, seed=seed)
    if out:
        parses.write(out)
    if json:
        options.print_json(parses.to_dict())
    else:
        print(parses)


@characters.command()
def split(
    sheet: Annotated[Path, Argument(metavar="SHEET", help="A picture of separate characters, in rows.")],
    out: options.OutFolder,
) -> None:
    """Cut a photographed page into single characters, in reading order."""
    from inducta.characters.sheets import split

    found = split(sheet)
    found.write(out)
    rows = ", ".join(map(str, found.table.groupby("row").size()))
    print(f"Found {len(found):,} (by row: {rows}). Check them in {out / 'found' / 'sheet.jpg'}")


@characters.command()
def generate(
    image: Image,
    out: options.OutFolder,
    count: Count = 9,
    library: LibraryFile = None,
    lesion: Lesion = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
) -> None:
    """Draw new examples of the character in an image."""
    from inducta.characters.generation.examples import generate

    generate(image, count, library=library, lesion=lesion, seed=seed).write(out, jobs=jobs)
    print(f"Drew {count:,}: see {out / 'sheet.png'} and {out / 'drawing.gif'}")


@characters.command()
def invent(
    out: options.OutFolder,
    images: Annotated[
        list[Path] | None, Argument(metavar="[IMAGE]...", help="Characters of one alphabet, or a folder.")
    ] = None,
    examples: Annotated[Path | None, Option(metavar="DIR", help="The same, as `classify` takes it.")] = None,
    count: Count = 9,
    library: LibraryFile = None,
    lesion: Lesion = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
) -> None:
    """Invent characters, in the style of some examples or of none."""
    from inducta.characters.generation.inventing import invent

    given = [*(images or []), *([examples] if examples else [])]
    invent(given, count, library=library, lesion=lesion, seed=seed, jobs=jobs).write(out, jobs=jobs)
    print(f"Invented {count:,}: see {out / 'sheet.png'} and {out / 'drawing.gif'}")


@characters.command()
def learn(
    out: Annotated[Path, Option(metavar="FILE.npz", help="File for the library.")],
    source: Annotated[Path | None, Argument(metavar="[PEN-DATA]", help=_PEN_DATA)] = None,
    alphabets: Alphabets = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
) -> None:
    """Learn a library from people's pen movements."""
    from inducta.characters.learning.building import learn
    from inducta.files import check_file

    target = out / "library.npz" if out.is_dir() else out
    check_file(target)  # fail now, not after minutes of learning
    library = learn(source, alphabets=alphabets, seed=seed, jobs=jobs)
    library.save(target)
    print(f"Wrote {target}: {len(library.means)} primitives, from {', '.join(library.alphabets)}.")
    if not library.classifier:
        print("There were too few characters to train the networks, so classify with --method generative.")


@characters.command()
def demo(
    port: Annotated[int, Option(help="0 takes any free port.")] = 8105, library: LibraryFile = None
) -> None:
    """Serve a page on this computer on which to draw characters."""
    from inducta.characters.demonstration.server import demo

    demo(port, library=library)


@turing.command()
def make(
    out: options.OutFolder,
    sheets: Annotated[int, Option(help="How many sheets.")] = 20,
    task: Annotated[str, Option(metavar="examples|alphabet|free", help="What is drawn.")] = "examples",
    source: Annotated[Path | None, Option(metavar="PEN-DATA", help=_PEN_DATA)] = None,
    alphabets: Alphabets = None,
    library: LibraryFile = None,
    lesion: Lesion = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
) -> None:
    """Make the sheets for judges, and the key."""
    from inducta.characters.generation.turing import check_no_test, turing_test

    check_no_test(out)
    turing_test(
        sheets,
        task=task,
        source=source,
        alphabets=alphabets,
        library=library,
        lesion=lesion,
        seed=seed,
        jobs=jobs,
    ).write(out)
    print(f"Give each judge a copy of {out / 'judges'}, and keep {out / 'key.csv'} to yourself.")


@turing.command()
def score(
    answers: Annotated[list[Path], Argument(metavar="ANSWERS...", help="The judges' answers.")],
    key: Annotated[Path, Option(metavar="FILE.csv", help="The key that `make` wrote.")],
    out: Annotated[Path | None, Option(metavar="FILE.csv", help="File for each judge's result.")] = None,
    encoding: options.Encoding = None,
    json: options.Json = False,
) -> None:
    """Score judges' answers as the identification level."""
    from inducta.characters.generation.judging import score_turing_test
    from inducta.tables import write_table

    result = score_turing_test(answers, key, encoding=encoding)
    for note in result.notes:
        print(note, file=sys.stderr)
    if out:
        write_table(result.judges, out)
    if json:
        options.print_json(result.to_dict())
    else:
        print(result)
