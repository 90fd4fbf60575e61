"""What pyarrow does not show of a Parquet file's footer, read with Thrift's own library."""

from pathlib import Path

from thrift.protocol.TCompactProtocol import TCompactProtocol
from thrift.Thrift import TType
from thrift.transport.TTransport import TMemoryBuffer

DATA_PAGE, DICTIONARY_PAGE = 0, 2
PLAIN = 0


def read_value(protocol, kind):
    """A struct is a dictionary by the numbers of its fields."""
    if kind == TType.STRUCT:
        fields = {}
        protocol.readStructBegin()
        while (field := protocol.readFieldBegin())[1] != TType.STOP:
            fields[field[2]] = read_value(protocol, field[1])
            protocol.readFieldEnd()
        protocol.readStructEnd()
        return fields
    if kind == TType.LIST:
        item, count = protocol.readListBegin()
        items = [read_value(protocol, item) for _ in range(count)]
        protocol.readListEnd()
        return items
    readers = {TType.STRING: protocol.readBinary, TType.BOOL: protocol.readBool, TType.BYTE: protocol.readByte}
    return readers.get(kind, protocol.readI64)()


def encoding_stats(file):
    """For each row group and column: the type, the encoding and the count of each kind of page."""
    content = Path(file).read_bytes()
    footer = content[-8 - int.from_bytes(content[-8:-4], "little") : -8]
    groups = read_value(TCompactProtocol(TMemoryBuffer(footer)), TType.STRUCT)[4]
    return [
        {b".".join(chunk[3][3]).decode(): [tuple(entry.values()) for entry in chunk[3][13]] for chunk in group[1]}
        for group in groups
    ]
