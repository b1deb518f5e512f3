"""From files, folders or frames to one checked table of independent responses, with its record."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol

import pandas as pd

from inducta.errors import InputError, listing
from inducta.files import protect
from inducta.fitting.rowpeople import PARTICIPANT, check_copies, check_ids, check_pasted, participants
from inducta.options import option
from inducta.record import Finding, Record
from inducta.tables import MISSING, EmptyTableError, NotATableError, Table, fold, is_table, read_tables
from inducta.tables.omissions import sentences
from inducta.tables.roles import Columns, Roles, Source, labels
from inducta.tables.selecting import Where, check_occurred, conditions, listed


class Parser(Protocol):
    """What reading needs of a `RowModel`."""

    @property
    def roles(self) -> Mapping[str, Sequence[str]]: ...
    @property
    def rivals(self) -> Sequence[str]: ...
    def parse(self, table: Table, notes: list[str]) -> pd.DataFrame: ...
    def finish(self, table: pd.DataFrame, notes: list[str]) -> pd.DataFrame: ...


@dataclass(frozen=True)
class _Part:
    """A table, whose it is if it does not say, and whether it was merely found in a folder or workbook."""

    table: Table
    stand_in: str
    found: bool


def read_rows(
    parser: Parser,
    sources: Source | Iterable[Source],
    columns: Columns = None,
    where: Where = None,
    missing: Iterable[str] | None = None,
    encoding: str | None = None,
    *,
    check_people: bool = True,
) -> pd.DataFrame:
    """See `RowModel.read`."""
    given = [sources] if isinstance(sources, str | os.PathLike | pd.DataFrame) else list(sources)
    if not given:
        raise InputError("Give at least one table.")
    roles = Roles({"participant": PARTICIPANT, **parser.roles}, columns, parser.rivals)
    wanted, codes = conditions(where), listed(missing)
    left_out: list[Finding] = []
    notes: list[str] = []
    tables, played = _tables(_parts(given, roles, encoding, left_out), roles, wanted, left_out, notes)
    if codes and not any("response" in table.frame for table in tables):
        raise tables[0].error(
            None, f"{option('missing')} names codes in a column of responses, and there is none."
        )
    absent = labels(pd.Series([*MISSING, *codes]))
    tables = [_blanked(table, absent) for table in tables]
    frames = [_parsed(parser, table, notes) for table in tables]
    if check_people:
        _check_people(tables, frames, parser, roles, by_id="participant" in played)
    joined = parser.finish(pd.concat(frames, ignore_index=True), notes)
    if (misses := int(joined["response"].isna().sum())) == len(joined):
        raise tables[-1].error(None, "No row has a response.")
    if misses:
        text = f"{misses:,} of {len(joined):,} rows have no response, and are left out of the likelihood."
        left_out.append(Finding("left out", text, "misses", misses))
    options = {"columns": roles.given, "where": wanted, "missing": codes, "encoding": encoding}
    record = _record(given, tables, played, options).assuming(*notes).finding(left_out)
    joined.attrs = {"notes": record.notes, "record": json.dumps(record.to_dict())}
    return joined


def stored_record(table: pd.DataFrame) -> Record:
    """The record that `read_rows` left with a frame; for another frame, an empty one."""
    stored = table.attrs.get("record")
    return Record.from_dict(json.loads(stored)) if isinstance(stored, str) and stored else Record()


def _parts(sources: list[Source], roles: Roles, encoding: str | None, left_out: list[Finding]) -> list[_Part]:
    """The tables in the sources. A file that is given twice is read once."""
    frames = [source for source in sources if isinstance(source, pd.DataFrame)]
    parts = [_Part(read_tables(frame)[0], str(number), False) for number, frame in enumerate(frames, 1)]
    files, others = _files([Path(source) for source in sources if not isinstance(source, pd.DataFrame)])
    stems = Counter(fold(_stem(path)) for path in files)
    for path, found in files.items():
        try:
            tables = read_tables(path, roles.expect, encoding=encoding)
        except (EmptyTableError, NotATableError):
            if not found:
                raise
            others.append(path)
            continue
        name = _stem(path) if stems[fold(_stem(path))] == 1 else str(path)
        for table in tables:
            stand_in = (
                table.part if table.part_kind == "sheet" and len(files) == 1 else f"{name}/{table.part}"
            )
            parts.append(_Part(table, stand_in.rstrip("/"), found or len(tables) > 1))
    if others:
        text = f"Files that hold no table were left out: {listing([str(path) for path in others], 10)}."
        left_out.append(Finding("left out", text, "files", len(others)))
    if not parts:
        raise InputError(f"{listing(list(map(str, sources)), 3)}: No file there holds a table.")
    return parts


def _files(sources: list[Path]) -> tuple[dict[Path, bool], list[Path]]:
    """The files to read, each with whether it was found in a folder; and the folders' other files."""
    files: dict[Path, tuple[Path, bool]] = {}
    others = []
    for source in sources:
        for path in sorted(source.rglob("*")) if source.is_dir() else [source]:
            hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in path.relative_to(source).parts)
            if path == source or (not hidden and is_table(path)):
                files.setdefault(path.resolve(), (path, path != source))
            elif not hidden and path.is_file():
                others.append(path)
    return dict(files.values()), others


def _stem(path: Path) -> str:
    return Path(path.name.removesuffix(".gz")).stem


def _tables(
    parts: list[_Part],
    roles: Roles,
    where: Mapping[str, Sequence[str]],
    left_out: list[Finding],
    notes: list[str],
) -> tuple[list[Table], dict[str, tuple[str, ...]]]:
    """The wanted rows of the tables that hold responses, each with its person; and each role's columns."""
    useful = [not part.found or roles.fits(part.table) for part in parts]
    tables, total = [], 0
    played: dict[str, tuple[str, ...]] = {}
    seen: dict[str, set[str]] = {}
    for part, used in zip(parts, useful, strict=True):
        label = part.table.label
        if not used and any(useful):
            left_out.append(Finding("left out", f"{label} holds no responses and was left out.", "files", 1))
            continue
        protect([part.table.name])
        table, own = roles.assign(part.table, part.stand_in, notes)
        if (
            part.table.part_kind == "run"
            and fold(own.get("participant", "")) == "subjectnr"
            and not roles.given.get("participant")
        ):
            # OSWeb's number counterbalances, and several people have each.
            table = replace(table, frame=table.frame.rename(columns={"participant": own.pop("participant")}))
        left_out += [Finding("left out", f"{label}: {text}", "rows") for text in sentences(table.left_out)]
        notes += [f"{label}: {text}" for text in table.assumptions]
        for role, column in own.items():
            played[role] = tuple(dict.fromkeys((*played.get(role, ()), column)))
        total += len(table.frame)
        table = roles.kept(part.table, table, where, seen)
        if len(table.frame):
            asked = [role for role in own if role not in ("participant", "response")]
            people = participants(table, part.stand_in, asked, notes)
            tables.append(replace(table, frame=table.frame.assign(participant=people)))
    check_occurred(where, seen)
    if not tables:
        raise parts[0].table.error(
            None, "No row meets the conditions." if where else "There are no rows of data."
        )
    if dropped := total - sum(len(table.frame) for table in tables):
        text = f"{dropped:,} of {total:,} rows do not meet the conditions and were left out."
        left_out.append(Finding("left out", text, "where", dropped))
    return tables, played


def _blanked(table: Table, absent: pd.Series) -> Table:
    if "response" not in table.frame:
        return table
    responses = table.frame["response"]
    written = pd.Series(responses.unique())
    none = responses.isin(written[labels(written).isin(absent)])
    return (
        replace(table, frame=table.frame.assign(response=responses.mask(none, ""))) if none.any() else table
    )


def _parsed(parser: Parser, table: Table, notes: list[str]) -> pd.DataFrame:
    parsed = parser.parse(table, notes)
    others = table.frame.drop(columns=list(parser.roles), errors="ignore").loc[parsed.index]
    return pd.concat([others.reset_index(drop=True), parsed.reset_index(drop=True)], axis=1)


def _check_people(
    tables: list[Table], frames: list[pd.DataFrame], parser: Parser, roles: Roles, by_id: bool
) -> None:
    names = [table.label for table in tables]
    for table in tables:
        check_pasted(table)
    if "participant" not in roles.given:
        check_ids([table.frame for table in tables], names)
    if len(tables) > 1:
        check_copies(frames, names, by_id)
    if len(tables) > 1 and by_id and pd.api.types.is_float_dtype(frames[0]["response"]):
        # Graded responses show a copy even if it has other columns, as a table of fitted curves has.
        own = ["participant", *parser.roles]
        check_copies([frame.filter(own).drop_duplicates() for frame in frames], names, by_id)


def _record(
    sources: list[Source], tables: list[Table], played: dict[str, tuple[str, ...]], options: dict[str, Any]
) -> Record:
    """The record of this reading, which goes on from that of any frame that was read before."""
    earlier = [stored_record(source) for source in sources if isinstance(source, pd.DataFrame)]
    record = Record(tuple(dict.fromkeys(table.label for table in tables)), played)
    if len(sources) == len(earlier) == 1 and earlier[0].files:
        record = replace(earlier[0], findings=())
    used = {name: value for name, value in options.items() if value}
    findings = [finding for other in earlier for finding in other.findings if finding.topic != "misses"]
    return replace(record, options={**record.options, **used}).finding(findings)
