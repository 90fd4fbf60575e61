#include "state/erased_rows.h"

#include <fmt/format.h>

#include "base/json.h"
#include "base/text.h"
#include "base/uuid.h"
#include "plan/binder.h"

namespace mlv::state {
namespace {

/// Returns SQL for a column's value as text that stays the same when the column's type widens.
std::string ValueSql(const Schema& columns, const std::string& name) {
  const std::optional<size_t> index = FindField(columns, name);
  if (!index) return "NULL";
  const DataType& type = columns[*index].type;
  if (type.IsNested()) return fmt::format("to_json({})", Quote(name));
  if (type.Is(TypeId::kBinary)) return fmt::format("hex({})", Quote(name));
  return fmt::format(R"(regexp_replace(string({}), '(\\.[0-9]*[1-9])0+$|\\.0+$| 00:00:00$', '$1'))", Quote(name));
}

std::string HashSql(const Schema& columns, const std::vector<std::string>& names, const std::string& salt) {
  std::string values = QuoteString(salt);
  for (const std::string& name : names) values += ", " + ValueSql(columns, name);
  return fmt::format("sha2(to_json(array({})), 256)", values);
}

}  // namespace

void RememberErased(const storage::Place& view, const plan::PlanPtr& rows, engine::Engine& engine) {
  const Schema columns = plan::SchemaOf(*rows);
  const std::string salt = NewUuid();
  Json json{{"format", 1}, {"salt", salt}, {"columns", FieldNames(columns)}, {"hashes", Json::array()}};
  const std::string sql = fmt::format("SELECT DISTINCT {} FROM erased", HashSql(columns, FieldNames(columns), salt));
  engine.Stream({.plan = plan::BindInternalQuery(sql, {{"erased", rows}}, {})},
                [&](const Row& row) { json["hashes"].push_back(row[0].text()); });
  FolderOfErased(view).Child(NewUuid() + ".json").Replace(Dump(json));
}

plan::PlanPtr WithoutErased(const storage::Place& view, plan::PlanPtr rows) {
  for (const storage::Entry& entry : FolderOfErased(view).List()) {
    if (!entry.name.ends_with(".json")) continue;
    const storage::Place file = FolderOfErased(view).Child(entry.name);
    rows = Decode(file.Read().value_or(""), file.path(), [&](const Json& json) {
      std::vector<Row> hashes;
      for (const Json& hash : json.at("hashes")) hashes.push_back({Value(hash.get<std::string>())});
      const std::string hash =
          HashSql(plan::SchemaOf(*rows), json.at("columns").get<std::vector<std::string>>(), TextAt(json, "salt"));
      return plan::BindInternalQuery(
          fmt::format("SELECT * FROM taken ANTI JOIN erased ON {} = __mlv_hash", hash),
          {{"taken", rows}, {"erased", plan::MakeValues({{"__mlv_hash", TypeId::kString}}, hashes)}}, {});
    });
  }
  return rows;
}

}  // namespace mlv::state
