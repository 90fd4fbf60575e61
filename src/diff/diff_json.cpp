#include "diff/diff_json.h"

#include <algorithm>
#include <array>

#include "base/json.h"
#include "lake/lake.h"
#include "runs/result_json.h"

namespace mlv::diff {
namespace {

Json StateJson(const std::optional<TableState>& state) {
  return state ? Json{{"version", state->version}, {"rows", state->rows}} : Json();
}

Json ColumnChangesJson(const std::vector<ColumnChange>& changes) {
  const auto type = [](const std::optional<Field>& field) { return field ? Json(field->type.ToString()) : Json(); };
  Json list = Json::array();
  for (const ColumnChange& change : changes) {
    list.push_back(
        {{"name", change.name()}, {"change", change.kind}, {"from", type(change.before)}, {"to", type(change.after)}});
  }
  return list;
}

/// Makes an object with a key for each column, and values as `mlv sql` gives them.
Json CellsJson(const Row& row, const Schema& columns) {
  const Json values = Json::parse(runs::RowJson(row, columns, {}));
  Json cells = Json::object();
  for (size_t index = 0; index < columns.size(); ++index) cells[columns[index].name] = values[index];
  return cells;
}

Json RowListJson(const std::vector<Row>& rows, const Schema& columns) {
  Json list = Json::array();
  for (const Row& row : rows) list.push_back(CellsJson(row, columns));
  return list;
}

Json ChangedRowsJson(const RowChanges& rows) {
  const auto some = [&](const Row& row, const std::vector<size_t>& positions) {
    const Json all = CellsJson(row, rows.columns);
    Json cells = Json::object();
    for (const size_t position : positions) cells[rows.columns[position].name] = all.at(rows.columns[position].name);
    return cells;
  };
  Json list = Json::array();
  for (const ChangedRow& row : rows.changed_rows) {
    list.push_back({{"key", some(row.after, rows.key)},
                    {"from", some(row.before, row.columns)},
                    {"to", some(row.after, row.columns)}});
  }
  return list;
}

void WriteRowChanges(const RowChanges& rows, Json& json) {
  constexpr std::array<std::string_view, 4> kKeySources = {"none", "option", "rule", "query"};
  json["key"] = KeyNames(rows);
  json["key_source"] = kKeySources.at(static_cast<size_t>(rows.key_source));
  json["rows_added"] = rows.added;
  json["rows_removed"] = rows.removed;
  json["rows_changed"] = rows.changed;
  json["changed_by_column"] = Json::object();
  for (size_t index = 0; index < rows.changed_by_column.size(); ++index) {
    if (const int64_t count = rows.changed_by_column[index]; count > 0)
      json["changed_by_column"][rows.columns[index].name] = count;
  }
  json["added"] = RowListJson(rows.added_rows, rows.columns);
  json["removed"] = RowListJson(rows.removed_rows, rows.columns);
  json["changed"] = ChangedRowsJson(rows);
}

}  // namespace

std::string DiffJson(const DiffRequest& request, const std::vector<TableDiff>& diffs) {
  Json json;
  json["from"] = request.from.lake->location();
  json["to"] = request.to.lake->location();
  json["differs"] = std::ranges::any_of(diffs, &TableDiff::Differs);
  json["views"] = Json::array();
  for (const TableDiff& diff : diffs) {
    Json& view = json["views"].emplace_back();
    view["name"] = diff.name.ToString();
    view["result"] = diff.Verdict();
    view["error"] = diff.error ? runs::ErrorJson(*diff.error) : Json();
    if (diff.error) continue;
    view["from"] = StateJson(diff.before);
    view["to"] = StateJson(diff.after);
    view["columns"] = ColumnChangesJson(diff.columns);
    view["sensitive"] = diff.is_sensitive;
    WriteRowChanges(diff.rows, view);
  }
  return Dump(json);
}

std::vector<std::string> KeyNames(const RowChanges& rows) {
  std::vector<std::string> names;
  names.reserve(rows.key.size());
  for (const size_t position : rows.key) names.push_back(rows.columns[position].name);
  return names;
}

}  // namespace mlv::diff
