#include "runs/result_json.h"

#include <cmath>

#include "base/value_text.h"

namespace mlv::runs {
namespace {

Json ViolationsJson(const std::vector<lake::Violations>& violations) {
  Json json = Json::object();
  for (const lake::Violations& entry : violations) json[entry.constraint] = entry.count;
  return json;
}

Json StandingJson(const lake::StandingTotals& standing) {
  Json json;
  json["rows"] = standing.rows;
  json["rows_dropped"] = standing.rows_dropped;
  json["violations"] = ViolationsJson(standing.violations);
  return json;
}

bool IsJsonValue(const Value& value, const DataType& type) {
  if (value.is_null() || type.Is(TypeId::kBoolean) || type.IsIntegral()) return true;
  return type.IsFloating() && std::isfinite(value.floating());
}

}  // namespace

Json ErrorJson(const Error& error) {
  Json json;
  json["code"] = ErrorCodeName(error.code());
  json["message"] = error.message();
  return json;
}

Json RefreshJson(const lake::ViewResult& view) {
  Json json;
  json["name"] = view.name.ToString();
  json["status"] = lake::StatusName(view.status);
  json["policy"] = view.policy ? Json(lake::PolicyName(*view.policy)) : Json();
  json["reason"] = view.reason;
  json["duration_ms"] = view.duration_ms;
  json["rows_processed"] = view.rows_processed;
  json["rows_dropped"] = view.rows_dropped;
  json["rows_inserted"] = view.rows_inserted;
  json["rows_deleted"] = view.rows_deleted;
  json["violations"] = ViolationsJson(view.violations);
  json["files_processed"] = view.files_processed;
  json["standing"] = view.standing ? StandingJson(*view.standing) : Json();
  json["error"] = view.error ? ErrorJson(*view.error) : Json();
  json["warnings"] = view.warnings;
  return json;
}

Json NamesJson(const std::vector<lake::ObjectName>& names) {
  Json json = Json::array();
  for (const lake::ObjectName& name : names) json.push_back(name.ToString());
  return json;
}

Json ColumnsJson(const Schema& schema) {
  Json columns = Json::array();
  for (const Field& field : schema) {
    Json& column = columns.emplace_back();
    column["name"] = field.name;
    column["type"] = field.type.ToString();
  }
  return columns;
}

std::string RowJson(const Row& row, const Schema& schema, TimeZone zone) {
  std::string json = "[";
  for (size_t column = 0; column < row.size(); ++column) {
    if (column > 0) json += ',';
    const std::string text = FormatValue(row[column], schema[column].type, zone);
    json += IsJsonValue(row[column], schema[column].type) ? text : Dump(text);
  }
  return json += ']';
}

}  // namespace mlv::runs
