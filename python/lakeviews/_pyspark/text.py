"""Spark SQL as text: the one place where names and values are quoted, and where users' SQL is cut into tokens."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from itertools import pairwise
from typing import NoReturn

from .._errors import LakeError

Parameters = Mapping[str, object] | Sequence[object]

NAME = r"(?:`(?:[^`]|``)*`|[^\W\d]\w*)"
OTHER = r"""[rR]'[^']*'|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|--[^\n]*|/\*.*?\*/|::|\d[\w.]*"""
TOKEN = re.compile(
    rf"(?P<other>{OTHER})|(?P<marker>:{NAME}|\?)|(?P<name>\.?{NAME}(?:\.{NAME})*)(?P<call>\s*\()?|.", re.DOTALL
)
# The alternatives before the star pass over text in which a star stands for no columns.
STAR = re.compile(
    rf"{OTHER}|count\s*\(\s*\*|(?P<before>(?:^|[(,]|DISTINCT\b)\s*)(?P<qualifier>(?:{NAME}\.)*)\*"
    rf"(?:\s*EXCEPT\s*\((?P<excepted>[^()]*)\))?|{NAME}",
    re.DOTALL | re.IGNORECASE,
)


def refuse(what: str, hint: str | None = None) -> NoReturn:
    raise LakeError("UNSUPPORTED_FEATURE", f"{what} is not supported in PySpark here", hint)


def quote(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def quote_all(names: list[str]) -> str:
    return ", ".join(map(quote, names))


def split_name(text: str) -> list[str]:
    """Splits a name at the dots outside backticks, as a DataFrame does with a column's name."""
    parts = re.findall(r"`((?:[^`]|``)*)`|([^.]+)", text)
    return [plain or quoted.replace("``", "`") for quoted, plain in parts] or [""]


def quote_path(parts: list[str]) -> str:
    return ".".join(map(quote, parts))


def value_sql(value: object) -> str:
    match value:
        case None | bool():
            return {None: "NULL", True: "true", False: "false"}[value]
        case float() if not math.isfinite(value):
            return f"double('{value}')"
        case int() | float() | Decimal():
            text = f"{value:f}BD" if isinstance(value, Decimal) else f"{value}{'D' * isinstance(value, float)}"
            return f"({text})" if text.startswith("-") else text
        case str():
            return "'" + value.replace("\\", "\\\\").replace("'", "\\'").replace("${", "$\\{") + "'"
        case bytes():
            return f"X'{value.hex()}'"
        case datetime() if value.tzinfo:
            return f"TIMESTAMP '{value.astimezone(timezone.utc).isoformat(' ')}'"
        case datetime():
            return f"TIMESTAMP_NTZ '{value.isoformat(' ')}'"
        case date():
            return f"DATE '{value}'"
        case timedelta():
            size = abs(value)
            clock = f"{size.seconds // 3600}:{size.seconds // 60 % 60}:{size.seconds % 60}.{size.microseconds:06}"
            return f"INTERVAL '{'-' * (value != size)}{size.days} {clock}' DAY TO SECOND"
    return nested_value_sql(value)


def nested_value_sql(value: object) -> str:
    """Returns SQL for a nested value in Arrow's form: a struct is a dictionary, and a map is a list of pairs."""
    if isinstance(value, dict):
        return f"named_struct({', '.join(value_sql(part) for field in value.items() for part in field)})"
    if not isinstance(value, list):
        raise LakeError("UNSUPPORTED_FEATURE", f"a value of type {type(value).__name__} has no form in SQL")
    if value and isinstance(value[0], tuple):
        return f"map({', '.join(value_sql(part) for entry in value for part in entry)})"
    return f"array({', '.join(map(value_sql, value))})"


def with_parameters(statement: str, parameters: Parameters | None) -> str:
    """Wraps a statement in EXECUTE IMMEDIATE, since only the engine's parser can tell `:name` from `column:path`."""
    if not parameters:
        return statement
    if isinstance(parameters, str | bytes):
        raise TypeError("parameters are a list or a dictionary, and not text")
    if isinstance(parameters, Mapping):
        arguments = [f"{value_sql(value)} AS {quote(name)}" for name, value in parameters.items()]
    else:
        arguments = [value_sql(value) for value in parameters]
    return f"EXECUTE IMMEDIATE {value_sql(statement)} USING {', '.join(arguments)}"


def replace_names(sql: str, replace: Callable[[list[str]], str | None]) -> str:
    """Calls `replace` for each dotted name that is not a function's. A name stays if the result is None."""

    def replace_token(token: re.Match[str]) -> str:
        is_name = token["name"] and not token["call"] and not token[0].startswith(".")
        return (replace(split_name(token[0])) if is_name else None) or token[0]

    return TOKEN.sub(replace_token, sql)


def split_subqueries(sql: str) -> list[str]:
    """Cuts an expression into pieces, of which every second one is a subquery without its brackets."""
    pieces, depth = [""], 0
    for token in TOKEN.finditer(sql):
        if not depth and (token["name"] or "").upper() in ("SELECT", "WITH"):
            pieces.append("")
            depth = 1
        if depth:
            depth += nesting_of(token)
            pieces += [""] * (not depth)
        pieces[-1] += token[0]
    return pieces


def nesting_of(token: re.Match[str]) -> int:
    return (bool(token["call"]) or token[0] == "(") - (token[0] == ")")


def replace_fields(sql: str, replace: Callable[[str], str]) -> str:
    """Calls `replace` for each name that is a whole argument of a function which names a field after it."""
    parts, calls, before = [], [""], ""
    for token in TOKEN.finditer(sql):
        is_whole = before.endswith(("(", ",")) and sql[token.end() :].lstrip().startswith((")", ","))
        is_field = token["name"] and not token["call"] and is_whole and calls[-1] in ("struct", "arrays_zip")
        parts.append(replace(token[0]) if is_field else token[0])
        if nesting_of(token) > 0:
            calls.append((token["name"] or "").lower())
        elif token[0] == ")":
            calls = calls[:-1] or [""]
        before = token[0].strip() or before
    return "".join(parts)


def replace_markers(sql: str, named: Mapping[str, str], positional: list[str]) -> str:
    remaining = iter(positional)

    def replace_token(token: re.Match[str]) -> str:
        if not token["marker"]:
            return token[0]
        return next(remaining, "?") if token[0] == "?" else named.get(token[0][1:], token[0])

    return TOKEN.sub(replace_token, sql)


def names_in(sql: str, *, called: bool) -> list[str]:
    """Returns the names of functions if `called`, or else all other names: in lower case, by first mention."""
    tokens = [token for token in TOKEN.finditer(sql) if token["name"] and bool(token["call"]) == called]
    return list(dict.fromkeys(".".join(split_name(token["name"])).lower() for token in tokens))


def replace_calls(sql: str, replacements: Mapping[str, str]) -> str:
    """Replaces each call of the given functions, including its arguments."""
    parts, depth = [], 0
    for token in TOKEN.finditer(sql):
        if depth:
            depth += nesting_of(token)
        elif token["call"] and (replacement := replacements.get(".".join(split_name(token["name"])).lower())):
            parts.append(replacement)
            depth = 1
        else:
            parts.append(token[0])
    return "".join(parts)


def reads_stream(sql: str) -> bool:
    tokens = [token for token in TOKEN.finditer(sql) if not token[0].isspace()]
    return any(
        before[0].upper() in ("FROM", "JOIN", ",")
        and (token["name"] or "").lower() in ("stream", "cloud_files")
        and bool(token["call"] or (before[0] != "," and after["name"]))
        for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False)
    )


def first_word(sql: str) -> str:
    return next((token["name"].upper() for token in TOKEN.finditer(sql) if token["name"]), "")


def is_query(sql: str) -> bool:
    """Whether the statement only reads. One that writes may start as a query does: `WITH new AS (...) INSERT ...`."""
    depth, outermost = 0, []
    for token in TOKEN.finditer(sql):
        if depth == 0 and token["name"] and not token["call"]:
            outermost.append(token["name"].upper())
        depth += nesting_of(token)
    writes = {("INSERT", "INTO"), ("INSERT", "OVERWRITE"), ("MERGE", "INTO"), ("DELETE", "FROM")} & set(
        pairwise(outermost)
    )
    return first_word(sql) in ("SELECT", "WITH", "VALUES", "FROM", "TABLE") and not writes


def views_changed_by(sql: str) -> set[str]:
    """Returns the lower-case names that the statements drop, or define as temporary views."""
    words = " ".join(token["name"].lower() for token in TOKEN.finditer(sql) if token["name"])
    found = re.findall(rf"\b(?:temp(?:orary)? view|drop (?:view|table)(?: if exists)?) ({NAME})(?= |$)", words)
    return {split_name(name)[0] for name in found}
