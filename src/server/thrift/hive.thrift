// As much of HiveServer2's protocol, TCLIService, as Spark's clients use. Only the numbers and types of fields travel,
// so calls of one shape share a struct here, and fields that we neither read nor write are left out.

namespace cpp mlv.server.thrift.wire

struct Status {
  1: i32 code
  3: optional string sql_state
  4: optional i32 error_code
  5: optional string error_message
}

struct Identifier {
  1: binary guid
  2: binary secret
}

struct SessionHandle {
  1: Identifier id
}

struct OperationHandle {
  1: Identifier id
  2: i32 kind
  3: bool has_result
}

// Requests

struct OpenRequest {
  1: i32 version
  4: map<string, string> configuration
}

struct SessionRequest {
  1: required SessionHandle session
}

struct InfoRequest {
  1: required SessionHandle session
  2: required i32 kind
}

struct ExecuteRequest {
  1: required SessionHandle session
  2: required string statement
  3: map<string, string> settings
  4: bool is_asynchronous = false
  5: i64 timeout_seconds = 0
}

// For schemas, tables, functions and keys.
struct ListRequest {
  1: required SessionHandle session
  3: optional string schema_pattern
  4: optional string name_pattern
  5: list<string> table_types
}

struct ColumnsRequest {
  1: required SessionHandle session
  3: optional string schema_pattern
  4: optional string name_pattern
  5: optional string column_pattern
}

struct OperationRequest {
  1: required OperationHandle operation
}

struct FetchRequest {
  1: required OperationHandle operation
  2: i32 orientation = 0
  3: i64 most_rows = 0
  4: i16 source = 0
}

// Types and rows

union Qualifier {
  1: i32 number
}

struct Qualifiers {
  1: map<string, Qualifier> by_name
}

struct PlainType {
  1: i32 id
  2: optional Qualifiers qualifiers
}

struct TypeEntry {
  1: PlainType plain
}

struct Type {
  1: list<TypeEntry> entries
}

struct ColumnDescription {
  1: string name
  2: Type type
  3: i32 position
}

struct ResultSchema {
  1: list<ColumnDescription> columns
}

// Each has a value for every row, and a bit that says whether it stands for NULL.
struct Booleans { 1: list<bool> values, 2: binary nulls }
struct Bytes { 1: list<i8> values, 2: binary nulls }
struct Shorts { 1: list<i16> values, 2: binary nulls }
struct Integers { 1: list<i32> values, 2: binary nulls }
struct Longs { 1: list<i64> values, 2: binary nulls }
struct Doubles { 1: list<double> values, 2: binary nulls }
struct Texts { 1: list<binary> values, 2: binary nulls }

union Column {
  1: Booleans booleans
  2: Bytes bytes
  3: Shorts shorts
  4: Integers integers
  5: Longs longs
  6: Doubles doubles
  7: Texts texts
  8: Texts binaries
}

// Versions before the sixth sent rows in place of columns. The list of them must still be there.
struct OldRow {}

struct RowSet {
  1: i64 first_row
  2: list<OldRow> rows
  3: list<Column> columns
}

// Replies

struct StatusReply {
  1: Status status
}

struct OpenReply {
  1: Status status
  2: i32 version
  3: optional SessionHandle session
  4: map<string, string> configuration
}

union Info {
  1: string text
  6: i64 length
}

struct InfoReply {
  1: Status status
  2: Info info
}

struct StartReply {
  1: Status status
  2: optional OperationHandle operation
}

struct StateReply {
  1: Status status
  2: optional i32 state
  3: optional string sql_state
  4: optional i32 error_code
  5: optional string error_message
  7: optional i64 started_millis
  8: optional i64 ended_millis
  9: optional bool has_result
}

struct SchemaReply {
  1: Status status
  2: optional ResultSchema schema
}

struct FetchReply {
  1: Status status
  2: optional bool has_more
  3: optional RowSet rows
}

struct QueryIdReply {
  1: string id
}
