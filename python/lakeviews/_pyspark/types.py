"""PySpark's data types to and from SQL, which PySpark leaves to its JVM."""

import re

from pyspark.sql import types

from .._errors import LakeError
from .text import quote, split_name

SYNONYMS = {
    "int": "integer",
    "bigint": "long",
    "smallint": "short",
    "tinyint": "byte",
    "real": "float",
    "timestamp_ltz": "timestamp",
}
FIELD = re.compile(r"\s*(`(?:[^`]|``)*`|[^:<]+?(?=:)|\w+)\s*:?\s*(.+?)(\s+not\s+null)?\s*", re.IGNORECASE | re.DOTALL)


def type_sql(kind: types.DataType) -> str:
    if isinstance(kind, types.ArrayType):
        return f"array<{type_sql(kind.elementType)}>"
    if isinstance(kind, types.MapType):
        return f"map<{type_sql(kind.keyType)}, {type_sql(kind.valueType)}>"
    if isinstance(kind, types.StructType):
        return f"struct<{', '.join(f'{quote(field.name)}: {type_sql(field.dataType)}' for field in kind)}>"
    return str(kind.simpleString())


def split_list(text: str) -> list[str]:
    """Splits the text at the commas that are outside any brackets."""
    parts, depth = [""], 0
    for token in re.findall(r"`[^`]*`|.", text, re.DOTALL):
        depth += (token in "<(") - (token in ">)")
        if token == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += token
    return parts


def parse_fields(text: str) -> types.StructType:
    fields = types.StructType()
    for part in split_list(text):
        if not (found := FIELD.fullmatch(part)):
            raise LakeError("PARSE_SYNTAX_ERROR", f"{part.strip()!r} is no column with a type")
        name = split_name(found[1])[0] if found[1].startswith("`") else found[1].strip()
        fields.add(name, parse_type(found[2]))
    return fields


def parse_type(text: str) -> types.DataType:
    """Parses a SQL type, or a list of columns, which gives a struct."""
    word = " ".join(text.lower().split())
    if nested := re.fullmatch(r"\s*(array|map|struct)\s*<(.*)>\s*", text, re.IGNORECASE | re.DOTALL):
        if word.startswith("struct"):
            return parse_fields(nested[2])
        items = map(parse_type, split_list(nested[2]))
        return types.ArrayType(*items) if word.startswith("array") else types.MapType(*items)
    if decimal := re.fullmatch(r"(?:decimal|numeric|dec) ?(?:\( ?(\d+) ?(?:, ?(\d+) ?)?\))?", word):
        return types.DecimalType(int(decimal[1] or 10), int(decimal[2] or 0))
    if re.fullmatch(r"\w+(\(\d+\))?|interval \w+( to \w+)?", word):
        return types._parse_datatype_json_value(SYNONYMS.get(word, word))
    return parse_fields(text)
