#include "state/erased_rows.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "base/uuid.h"
#include "engine/engine.h"
#include "plan/binder.h"

namespace mlv::state {
namespace {

using Names = std::vector<std::string>;

std::string NestedSql(const DataType& type, const std::string& value);

/// Returns SQL for a value as text that stays the same when its type widens.
std::string TextSql(const DataType& type, const std::string& value) {
  if (type.IsNested()) return NestedSql(type, value);
  if (type.Is(TypeId::kBinary)) return fmt::format("hex({})", value);
  // A large or small DOUBLE is written with an exponent, and the numbers that widen to it are not.
  const std::string text = type.Is(TypeId::kDouble)
                               ? fmt::format(
                                     "if(contains(string({0}), 'E') AND double(try_cast({0} AS DECIMAL(38,18))) = {0}, "
                                     "string(try_cast({0} AS DECIMAL(38,18))), string({0}))",
                                     value)
                               : fmt::format("string({})", value);
  return fmt::format(R"(regexp_replace({}, '(\\.[0-9]*[1-9])0+$|\\.0+$| 00:00:00$', '$1'))", text);
}

/// JSON leaves out the fields that are NULL, so a struct may gain some. The text within a value is taken as it is.
std::string NestedSql(const DataType& type, const std::string& value) {
  const auto part = [](const DataType& own, const std::string& sql) {
    return own.Is(TypeId::kString) ? sql : TextSql(own, sql);
  };
  if (type.Is(TypeId::kArray))
    return fmt::format("to_json(transform({}, item -> {}))", value, part(type.element(), "item"));
  if (!type.Is(TypeId::kStruct)) return fmt::format("to_json({})", value);
  Names fields;
  for (const Field& field : type.fields())
    fields.push_back(QuoteString(field.name) + ", " + part(field.type, value + "." + Quote(field.name)));
  return fmt::format("if({} IS NULL, NULL, to_json(named_struct({})))", value, fmt::join(fields, ", "));
}

std::string ValueSql(const Schema& columns, const std::string& name) {
  const std::optional<size_t> index = FindField(columns, name);
  return index ? TextSql(columns[*index].type, Quote(name)) : "NULL";
}

/// The columns in `verbatim` are hashed as they are, since as text '1.10' and '1.1' are different values.
std::string HashSql(const Schema& columns, const Names& names, const std::string& salt, const Names& verbatim) {
  std::string values = QuoteString(salt);
  for (const std::string& name : names)
    values += ", " + (std::ranges::count(verbatim, name) > 0 ? Quote(name) : ValueSql(columns, name));
  return fmt::format("sha2(to_json(array({})), 256)", values);
}

bool IsText(const Schema& columns, const std::string& name) {
  const std::optional<size_t> index = FindField(columns, name);
  return index && columns[*index].type.Is(TypeId::kString);
}

/// Filters out the rows of one erasure. Its exact hashes serve while every column that was text still is.
plan::PlanPtr WithoutErasure(const plan::PlanPtr& rows, const Json& erasure) {
  const Schema columns = plan::SchemaOf(*rows);
  Names texts = StringsAt(erasure, {"text_columns"});
  if (!std::ranges::all_of(texts, [&](const std::string& name) { return IsText(columns, name); })) texts.clear();
  std::vector<Row> hashes;
  for (const Json& hash : erasure.at(texts.empty() ? "hashes" : "exact_hashes"))
    hashes.push_back({Value(hash.get<std::string>())});
  const std::string hash = HashSql(columns, erasure.at("columns").get<Names>(), TextAt(erasure, "salt"), texts);
  return plan::BindInternalQuery(
      fmt::format("SELECT * FROM taken ANTI JOIN erased ON {} = __mlv_hash", hash),
      {{"taken", rows}, {"erased", plan::MakeValues({{"__mlv_hash", TypeId::kString}}, hashes)}}, {});
}

}  // namespace

void RememberErased(const storage::Place& view, const plan::PlanPtr& rows, engine::Engine& engine) {
  const Schema columns = plan::SchemaOf(*rows);
  const Names names = FieldNames(columns);
  Names texts = names;
  std::erase_if(texts, [&](const std::string& name) { return !IsText(columns, name); });
  const std::string salt = NewUuid();
  Json json{{"format", 1}, {"salt", salt}, {"columns", names}, {"text_columns", texts}};
  json["hashes"] = Json::array();
  json["exact_hashes"] = Json::array();
  const std::string sql = fmt::format("SELECT DISTINCT {} AS loose, {} AS exact FROM erased",
                                      HashSql(columns, names, salt, {}), HashSql(columns, names, salt, texts));
  engine.Stream({.plan = plan::BindInternalQuery(sql, {{"erased", rows}}, {})}, [&](const Row& row) {
    json["hashes"].push_back(row[0].text());
    json["exact_hashes"].push_back(row[1].text());
  });
  FolderOfErased(view).Child(NewUuid() + ".json").Replace(Dump(json));
}

plan::PlanPtr WithoutErased(const storage::Place& view, plan::PlanPtr rows) {
  for (const storage::Entry& entry : FolderOfErased(view).List()) {
    if (!entry.name.ends_with(".json")) continue;
    const storage::Place file = FolderOfErased(view).Child(entry.name);
    rows = Decode(file.Read().value_or(""), file.path(), [&](const Json& json) { return WithoutErasure(rows, json); });
  }
  return rows;
}

}  // namespace mlv::state
