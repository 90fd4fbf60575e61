// As much of Parquet's metadata as a file of flat columns without dictionaries needs. Only the numbers of fields and of
// constants are stored, so these are the format's, and the names are ours.

namespace cpp mlv.engine.parquet

enum Physical { kBoolean = 0, kInt32 = 1, kInt64 = 2, kFloat = 4, kDouble = 5, kBytes = 6, kFixedBytes = 7 }
enum Converted { kUtf8 = 0, kDecimal = 5, kDate = 6, kTimestampMicros = 10, kInt8 = 15, kInt16 = 16 }
enum Repetition { kRequired = 0, kOptional = 1 }
enum Encoding { kPlain = 0, kRunLength = 3 }
enum Codec { kSnappy = 1 }
enum PageKind { kData = 0 }

struct Nothing {}

struct TimeUnit {
  2: optional Nothing micros
}

struct TimestampType {
  1: required bool is_utc
  2: required TimeUnit unit
}

struct LogicalType {
  8: optional TimestampType timestamp
}

struct SchemaElement {
  1: optional Physical physical
  2: optional i32 fixed_length
  3: optional Repetition repetition
  4: required string name
  5: optional i32 child_count
  6: optional Converted converted
  7: optional i32 scale
  8: optional i32 precision
  9: optional i32 field_id
  10: optional LogicalType logical
}

struct DataPage {
  1: required i32 value_count
  2: required Encoding encoding = Encoding.kPlain
  3: required Encoding definition_encoding = Encoding.kRunLength
  4: required Encoding repetition_encoding = Encoding.kRunLength
}

struct PageHeader {
  1: required PageKind kind = PageKind.kData
  2: required i32 plain_size
  3: required i32 compressed_size
  5: required DataPage data
}

struct PageCount {
  1: required PageKind kind = PageKind.kData
  2: required Encoding encoding = Encoding.kPlain
  3: required i32 count = 1
}

struct ChunkMetadata {
  1: required Physical physical
  2: required list<Encoding> encodings = [Encoding.kPlain, Encoding.kRunLength]
  3: required list<string> path
  4: required Codec codec = Codec.kSnappy
  5: required i64 value_count
  6: required i64 plain_size
  7: required i64 compressed_size
  9: required i64 offset
  13: required list<PageCount> page_counts
}

struct ColumnChunk {
  2: required i64 unused_offset = 0
  3: required ChunkMetadata metadata
}

struct RowGroup {
  1: required list<ColumnChunk> chunks
  2: required i64 plain_size
  3: required i64 row_count
}

struct Footer {
  1: required i32 version = 1
  2: required list<SchemaElement> schema
  3: required i64 row_count
  4: required list<RowGroup> row_groups
  6: required string created_by
}
