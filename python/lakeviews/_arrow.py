"""Builds Arrow record batches from the buffers that a worker sends. src/cli/arrow_printer.h has the format."""

import json
from typing import Any

import pyarrow as pa

FLAT_TYPES = {
    "void": pa.bool_(),
    "boolean": pa.bool_(),
    "tinyint": pa.int8(),
    "smallint": pa.int16(),
    "int": pa.int32(),
    "bigint": pa.int64(),
    "float": pa.float32(),
    "double": pa.float64(),
    "binary": pa.binary(),
    "date": pa.date32(),
    "timestamp": pa.timestamp("us", "UTC"),
    "timestamp_ntz": pa.timestamp("us"),
}


def parse_field(field: dict[str, Any]) -> pa.Field:
    name, children = field["type"], [parse_field(child) for child in field["fields"]]
    if name == "array":
        kind = pa.list_(children[0])
    elif name == "map":
        kind = pa.map_(children[0].type, children[1].type)
    elif name == "struct":
        kind = pa.struct(children)
    elif name.startswith("decimal("):
        kind = pa.decimal128(*map(int, name.removeprefix("decimal(").removesuffix(")").split(",")))
    else:
        kind = FLAT_TYPES.get(name, pa.string())
    return pa.field(field["name"], kind)


def parse_schema(message: bytes) -> pa.Schema:
    return pa.schema([parse_field(field) for field in json.loads(message)])


class BatchReader:
    def __init__(self, message: bytes) -> None:
        self._bytes, self._position = pa.py_buffer(message), 0

    def _take(self, size: int) -> pa.Buffer:
        taken = self._bytes.slice(self._position, size)
        self._position += size + -size % 8
        return taken

    def _take_number(self) -> int:
        return int.from_bytes(self._take(8).to_pybytes(), "little")

    def take_array(self, kind: pa.DataType) -> pa.Array:
        length = self._take_number()
        validity, offsets, values = (self._take(self._take_number()) for _ in range(3))
        children = [self.take_array(kind.field(index).type) for index in range(kind.num_fields)]
        if pa.types.is_struct(kind):
            buffers = [validity]
        elif children:
            buffers = [validity, offsets]
        else:
            buffers = [validity, offsets, values] if kind in (pa.string(), pa.binary()) else [validity, values]
        return pa.Array.from_buffers(kind, length, buffers, children=children or None)


def parse_batch(message: bytes, schema: pa.Schema) -> pa.RecordBatch:
    reader = BatchReader(message)
    return pa.RecordBatch.from_arrays([reader.take_array(field.type) for field in schema], schema=schema)
