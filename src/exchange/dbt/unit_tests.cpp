#include "exchange/dbt/unit_tests.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/datetime_text.h"
#include "base/error_code.h"
#include "base/text.h"
#include "base/value_text.h"
#include "exchange/sql_text.h"

namespace mlv::exchange {
namespace {

/// Finds the node that an input names, such as "ref('orders')" or "source('shop', 'orders')".
const SortedJson& NodeOfInput(const Manifest& manifest, const SortedJson& given) {
  const std::string call = StringAt(given, {"input"});
  std::vector<std::string> names;
  for (const sql::Token& token : TokensOf(call)) {
    if (token.kind == sql::TokenKind::kString) names.push_back(sql::Unquote(token));
  }
  const bool is_source = Trim(call).starts_with("source");
  for (const auto& [id, node] : manifest.nodes()) {
    if (names.empty() || StringAt(*node, {"name"}) != names.back() || id.starts_with("source.") != is_source) continue;
    if (is_source && !id.ends_with(fmt::format(".{}.{}", names.front(), names.back()))) continue;
    if (IsRelation(*node)) return *node;
  }
  throw Error(ErrorCode::kUnsupported, fmt::format("its input {} is no table or view here", call));
}

std::string TextOfCell(const SortedJson& cell) { return cell.is_string() ? cell.get<std::string>() : cell.dump(); }

/// Infers a column's type from its cells. Every cell of a CSV fixture is text, and so is a date in YAML.
DataType GuessType(const std::vector<SortedJson>& cells, bool is_of_csv) {
  const auto all_are = [&](const auto& test) {
    return std::ranges::all_of(cells, [&](const SortedJson& cell) { return cell.is_null() || test(TextOfCell(cell)); });
  };
  constexpr size_t kLengthOfDate = 10;
  if (std::ranges::all_of(cells, &SortedJson::is_null)) return {};
  if (is_of_csv || std::ranges::none_of(cells, &SortedJson::is_string)) {
    if (all_are([](const std::string& text) { return ParseInteger(text).has_value(); })) return TypeId::kLong;
    if (all_are([](const std::string& text) { return ParseDouble(text).has_value(); })) return TypeId::kDouble;
    if (all_are([](const std::string& text) { return ToLower(text) == "true" || ToLower(text) == "false"; }))
      return TypeId::kBoolean;
  }
  if (all_are(
          [](const std::string& text) { return text.size() == kLengthOfDate && text[4] == '-' && ParseDate(text); }))
    return TypeId::kDate;
  if (all_are([](const std::string& text) {
        return text.size() >= kLengthOfDate && text[4] == '-' && ParseTimestamp(text);
      }))
    return TypeId::kTimestamp;
  return TypeId::kString;
}

/// Writes a cell as SQL of its column's type, since dbt casts each value to that type.
std::string CellSql(const SortedJson& cell, const DataType& type, bool is_type_known) {
  if (cell.is_null()) return "NULL";
  if (cell.is_structured()) throw Error(ErrorCode::kUnsupported, "its rows have a list or a mapping as a value");
  std::string text = TextOfCell(cell);
  if (type.IsNested()) return text;
  const bool is_plain_number =
      type.IsNumeric() && ParseDouble(text) && text.find_first_not_of("0123456789-.") == std::string::npos;
  if (is_plain_number && !(is_type_known && type.IsFloating())) return text;
  // Leave a guessed date as text: a test accepts text for a date, and the view's column may be text after all.
  if (type.Is(TypeId::kString) || (type.IsDatetime() && !is_type_known)) return QuoteString(text);
  return fmt::format("CAST({} AS {})", QuoteString(text), type.ToSql());
}

std::vector<std::string> NamesIn(const SortedJson& rows, const Schema& more) {
  std::vector<std::string> names;
  const auto add = [&](const std::string& name) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  };
  for (const SortedJson& row : rows) {
    for (const auto& [name, cell] : row.items()) add(ToLower(name));
  }
  for (const Field& column : more) add(column.name);
  return names;
}

std::vector<SortedJson> CellsOf(const SortedJson& rows, const std::string& name) {
  std::vector<SortedJson> cells;
  for (const SortedJson& row : rows) {
    cells.emplace_back();
    for (const auto& [key, cell] : row.items()) {
      if (ToLower(key) == name) cells.back() = cell;
    }
  }
  return cells;
}

enum class Role : uint8_t { kInput, kExpected };

/// Writes the rows of a fixture. As in dbt, an input also gets its known types, and NULL for its other known columns.
std::string RowsSql(const Manifest& manifest, const SortedJson& fixture, const SortedJson& node, Role role) {
  const SortedJson& rows = JsonAt(fixture, {"rows"});
  if (rows.is_string()) return manifest.Translate(Trim(rows.get<std::string>())) + "\n";
  const Schema known = manifest.KnownColumns(node);
  std::vector<std::string> heads;
  std::vector<std::vector<std::string>> values(rows.size());
  for (const std::string& name : NamesIn(rows, role == Role::kInput ? known : Schema())) {
    const std::vector<SortedJson> cells = CellsOf(rows, name);
    const std::optional<size_t> place = FindField(known, name);
    const bool is_known = place && !known[*place].type.Is(TypeId::kNull);
    const DataType type = is_known ? known[*place].type : GuessType(cells, StringAt(fixture, {"format"}) == "csv");
    // A guessed type is left for the test to infer, except a date or time, whose values would otherwise stay text.
    const bool has_type = role == Role::kInput && (is_known || type.IsDatetime());
    heads.push_back(QuoteIfNeeded(name) + (has_type ? " " + type.ToSql() : ""));
    for (size_t row = 0; row < cells.size(); ++row) values[row].push_back(CellSql(cells[row], type, is_known));
  }
  const std::string list = heads.empty() ? "" : fmt::format("({}) ", fmt::join(heads, ", "));
  if (values.empty()) return list + "NO ROWS";
  std::vector<std::string> tuples;
  tuples.reserve(values.size());
  for (const std::vector<std::string>& row : values) tuples.push_back(fmt::format("({})", fmt::join(row, ", ")));
  return fmt::format("{}VALUES\n  {}", list, fmt::join(tuples, ",\n  "));
}

void RefuseOverrides(const SortedJson& test) {
  for (const auto& [kind, overrides] : JsonAt(test, {"overrides"}).items()) {
    for (const auto& [name, value] : overrides.items()) {
      if (name != "is_incremental" || value != SortedJson(false))
        throw Error(ErrorCode::kUnsupported, fmt::format("it overrides {}, which the view's SQL no longer has", name));
    }
  }
}

}  // namespace

std::string UnitTestSql(const Manifest& manifest, const SortedJson& test) {
  RefuseOverrides(test);
  const SortedJson& model = manifest.Node(ParentsOf(test).at(0));
  // dbt does not run data tests during unit tests, and those data tests have become the view's rules.
  std::string sql = fmt::format("TEST {} OF {} WITHOUT RULES\n", QuoteString(StringAt(test, {"name"})),
                                NameOfRelation(model).ToSql());
  for (const SortedJson& given : JsonAt(test, {"given"})) {
    const SortedJson& input = NodeOfInput(manifest, given);
    sql += fmt::format("GIVEN {} {}\n", NameOfRelation(input).ToSql(), RowsSql(manifest, given, input, Role::kInput));
  }
  const std::string expected = RowsSql(manifest, JsonAt(test, {"expect"}), model, Role::kExpected);
  return sql + (expected == "NO ROWS" ? "EXPECT NO ROWS" : "EXPECT ROWS " + expected);
}

}  // namespace mlv::exchange
