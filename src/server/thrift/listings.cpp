#include "server/thrift/listings.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>

#include "base/json.h"
#include "base/text.h"
#include "lake/documents.h"
#include "server/bounded_output.h"
#include "server/thrift/types.h"
#include "sql/parser.h"

namespace mlv::server::thrift {
namespace {

/// Matches names against a LIKE pattern. As in Spark, `*` also means what `%` does, and `.` what `_` does.
class NamePattern {
 public:
  explicit NamePattern(std::string_view like) : glob_(like.empty() ? "*" : "") {
    bool is_escaped = false;
    for (const char character : ToLower(like)) {
      if (!is_escaped && (character == '%' || character == '_' || character == '.')) {
        glob_ += character == '%' ? '*' : '?';
      } else {
        if (!is_escaped && (character == '?' || character == '[')) glob_ += '\\';
        glob_ += character;
      }
      is_escaped = !is_escaped && character == '\\';
    }
  }

  bool Matches(std::string_view name) const { return ::fnmatch(glob_.c_str(), ToLower(name).c_str(), 0) == 0; }

 private:
  std::string glob_;
};

std::vector<std::string> ShownNames(statements::Session& session, std::string_view statement, std::string_view like) {
  CollectedOutput shown;
  session.Run(statement, shown);
  const NamePattern pattern(like);
  std::vector<std::string> names;
  for (const Row& row : shown.rows) {
    if (pattern.Matches(row.at(0).text())) names.push_back(row.at(0).text());
  }
  return names;
}

std::vector<statements::Relation> RelationsOf(statements::Session& session, const Listing& listing) {
  const NamePattern schema(listing.schema);
  const NamePattern table(listing.name);
  return session.ListRelations(
      [&](const lake::ObjectName& name) { return schema.Matches(name.schema) && table.Matches(name.name); },
      listing.kind == Listing::Kind::kColumns);
}

Value UnlessZero(int number) { return number == 0 ? Value() : Value(number); }
Value RadixOf(const DataType& type) { return UnlessZero(type.IsNumeric() ? 10 : 0); }

Value DigitsAfterPoint(const DataType& type) {
  if (type.Is(TypeId::kDecimal)) return Value(type.scale());
  if (type.IsIntegral() || type.Is(TypeId::kBoolean)) return Value(0);
  if (type.IsFloating()) return Value(DescriptionOf(type).precision);
  return UnlessZero(type.IsTimestamp() ? 6 : 0);
}

// The functions below may return short rows, which List pads with NULL.

std::vector<Row> ListNothing(statements::Session& /*session*/, const Listing& /*listing*/) { return {}; }

std::vector<Row> ListTableTypes(statements::Session& /*session*/, const Listing& /*listing*/) {
  return {{Value("TABLE")}, {Value("VIEW")}};
}

std::vector<Row> ListTypes(statements::Session& /*session*/, const Listing& /*listing*/) {
  std::vector<Row> rows;
  for (const TypeDescription& type : AllTypes()) {
    const bool is_nested = type.id >= TypeId::kArray;
    rows.push_back({Value(type.name),
                    Value(type.jdbc_id),
                    UnlessZero(type.precision),
                    {},
                    {},
                    {},
                    Value(1),
                    Value(type.id == TypeId::kString),
                    Value(is_nested ? 0 : 3),
                    Value(type.precision == 0),
                    Value(false),
                    Value(false),
                    {},
                    Value(0),
                    Value(0),
                    {},
                    {},
                    UnlessZero(type.precision > 0 ? 10 : 0)});
  }
  return rows;
}

std::vector<Row> ListSchemas(statements::Session& session, const Listing& listing) {
  std::vector<Row> rows;
  for (const std::string& name : ShownNames(session, "SHOW SCHEMAS", listing.schema))
    rows.push_back({Value(name), Value("")});
  return rows;
}

std::vector<Row> ListTables(statements::Session& session, const Listing& listing) {
  std::vector<Row> rows;
  for (const statements::Relation& relation : RelationsOf(session, listing)) {
    const std::string type = relation.is_plain_view ? "VIEW" : "TABLE";
    if (!listing.table_types.empty() && std::ranges::count(listing.table_types, type) == 0) continue;
    rows.push_back(
        {Value(""), Value(relation.name.schema), Value(relation.name.name), Value(type), Value(relation.comment)});
  }
  return rows;
}

std::vector<Row> ListColumns(statements::Session& session, const Listing& listing) {
  const NamePattern pattern(listing.column);
  std::vector<Row> rows;
  for (const auto& [name, is_plain_view, comment, columns] : RelationsOf(session, listing)) {
    for (size_t index = 0; index < columns.size(); ++index) {
      const Field& column = columns[index];
      if (!pattern.Matches(column.name)) continue;
      const DataType& type = column.type;
      const int size = type.Is(TypeId::kDecimal) ? type.precision() : std::max(DescriptionOf(type).size, type.length());
      rows.push_back({{},
                      Value(name.schema),
                      Value(name.name),
                      Value(column.name),
                      Value(DescriptionOf(type).jdbc_id),
                      Value(type.ToSql()),
                      UnlessZero(size),
                      {},
                      DigitsAfterPoint(type),
                      RadixOf(type),
                      Value(column.nullable ? 1 : 0),
                      Value(lake::DecodeColumnComment(column.metadata).value_or("")),
                      {},
                      {},
                      {},
                      {},
                      Value(static_cast<int>(index) + 1),
                      Value(column.nullable ? "YES" : "NO"),
                      {},
                      {},
                      {},
                      {},
                      Value("NO")});
    }
  }
  return rows;
}

std::vector<Row> ListFunctions(statements::Session& session, const Listing& listing) {
  std::vector<Row> rows;
  for (const std::string& name : ShownNames(session, "SHOW FUNCTIONS", listing.name))
    rows.push_back({Value(""), {}, Value(name), Value(""), Value(0), Value(name)});
  return rows;
}

struct Lister {
  std::vector<Row> (*list)(statements::Session&, const Listing&);
  std::string_view columns;
};

/// One entry for each Listing::Kind, in its order.
constexpr auto kListers = std::to_array<Lister>({
    {ListTypes,
     "TYPE_NAME STRING, DATA_TYPE INT, PRECISION INT, LITERAL_PREFIX STRING, LITERAL_SUFFIX STRING, "
     "CREATE_PARAMS STRING, NULLABLE SMALLINT, CASE_SENSITIVE BOOLEAN, SEARCHABLE SMALLINT, "
     "UNSIGNED_ATTRIBUTE BOOLEAN, FIXED_PREC_SCALE BOOLEAN, AUTO_INCREMENT BOOLEAN, LOCAL_TYPE_NAME STRING, "
     "MINIMUM_SCALE SMALLINT, MAXIMUM_SCALE SMALLINT, SQL_DATA_TYPE INT, SQL_DATETIME_SUB INT, NUM_PREC_RADIX INT"},
    {ListNothing, "TABLE_CAT STRING"},
    {ListSchemas, "TABLE_SCHEM STRING, TABLE_CATALOG STRING"},
    {ListTables,
     "TABLE_CAT STRING, TABLE_SCHEM STRING, TABLE_NAME STRING, TABLE_TYPE STRING, REMARKS STRING, TYPE_CAT STRING, "
     "TYPE_SCHEM STRING, TYPE_NAME STRING, SELF_REFERENCING_COL_NAME STRING, REF_GENERATION STRING"},
    {ListTableTypes, "TABLE_TYPE STRING"},
    {ListColumns,
     "TABLE_CAT STRING, TABLE_SCHEM STRING, TABLE_NAME STRING, COLUMN_NAME STRING, DATA_TYPE INT, TYPE_NAME STRING, "
     "COLUMN_SIZE INT, BUFFER_LENGTH TINYINT, DECIMAL_DIGITS INT, NUM_PREC_RADIX INT, NULLABLE INT, REMARKS STRING, "
     "COLUMN_DEF STRING, SQL_DATA_TYPE INT, SQL_DATETIME_SUB INT, CHAR_OCTET_LENGTH INT, ORDINAL_POSITION INT, "
     "IS_NULLABLE STRING, SCOPE_CATALOG STRING, SCOPE_SCHEMA STRING, SCOPE_TABLE STRING, SOURCE_DATA_TYPE SMALLINT, "
     "IS_AUTO_INCREMENT STRING"},
    {ListFunctions,
     "FUNCTION_CAT STRING, FUNCTION_SCHEM STRING, FUNCTION_NAME STRING, REMARKS STRING, FUNCTION_TYPE INT, "
     "SPECIFIC_NAME STRING"},
    {ListNothing,
     "TABLE_CAT STRING, TABLE_SCHEM STRING, TABLE_NAME STRING, COLUMN_NAME STRING, KEY_SEQ INT, PK_NAME STRING"},
});

}  // namespace

std::string EncodeListing(const Listing& listing) {
  return Dump({{"kind", static_cast<int>(listing.kind)},
               {"schema", listing.schema},
               {"name", listing.name},
               {"column", listing.column},
               {"types", listing.table_types}});
}

void List(statements::Session& session, std::string_view encoded, statements::Output& output) {
  const Json json = Json::parse(encoded);
  const Listing listing{.kind = static_cast<Listing::Kind>(NumberAt(json, "kind")),
                        .schema = TextAt(json, "schema"),
                        .name = TextAt(json, "name"),
                        .column = TextAt(json, "column"),
                        .table_types = StringsAt(json, {"types"})};
  const Lister& lister = kListers.at(static_cast<size_t>(listing.kind) - 1);
  const Schema columns = sql::ParseSchema(lister.columns);
  output.BeginResult(columns, {});
  for (Row& row : lister.list(session, listing)) {
    row.resize(columns.size());
    output.AddRow(row);
  }
  output.EndResult();
}

}  // namespace mlv::server::thrift
