#include "runs/result_json.h"

#include <cmath>

#include "base/error_code.h"
#include "base/value_text.h"
#include "lake/record_json.h"

namespace mlv::runs {
namespace {

Json StandingJson(const lake::StandingTotals& standing) {
  return {{"rows", standing.rows},
          {"rows_dropped", standing.rows_dropped},
          {"violations", lake::ViolationsToJson(standing.violations)}};
}

bool IsJsonValue(const Value& value, const DataType& type) {
  if (value.is_null() || type.Is(TypeId::kBoolean) || type.IsIntegral()) return true;
  return type.IsFloating() && std::isfinite(value.floating());
}

}  // namespace

Json ErrorJson(const Error& error) { return {{"code", ErrorCodeName(error.code())}, {"message", error.message()}}; }

Json RefreshJson(const lake::ViewResult& view) {
  return {{"name", view.name.ToString()},
          {"status", lake::StatusName(view.status)},
          {"policy", view.policy ? Json(lake::PolicyName(*view.policy)) : Json()},
          {"reason", view.reason},
          {"duration_ms", view.duration_ms},
          {"rows_processed", view.rows_processed},
          {"rows_dropped", view.rows_dropped},
          {"rows_inserted", view.rows_inserted},
          {"rows_deleted", view.rows_deleted},
          {"violations", lake::ViolationsToJson(view.violations)},
          {"files_processed", view.files_processed},
          {"standing", view.standing ? StandingJson(*view.standing) : Json()},
          {"error", view.error ? ErrorJson(*view.error) : Json()},
          {"warnings", view.warnings}};
}

Json NamesJson(const std::vector<lake::ObjectName>& names) {
  Json json = Json::array();
  for (const lake::ObjectName& name : names) json.push_back(name.ToString());
  return json;
}

Json ColumnsJson(const Schema& schema) {
  Json columns = Json::array();
  for (const Field& field : schema) columns.push_back({{"name", field.name}, {"type", field.type.ToString()}});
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
