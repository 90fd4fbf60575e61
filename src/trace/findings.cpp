#include "trace/findings.h"

#include <array>

#include "base/json.h"
#include "base/value_text.h"

namespace mlv::trace {
namespace {

Value SampleAsJson(const Finding& finding, TimeZone zone) {
  if (finding.sample.empty()) return {};
  Json json{{"columns", Json::array()}, {"rows", Json::array()}};
  const plan::Columns& columns = finding.rows->columns;
  for (const plan::Column& column : columns)
    json["columns"].push_back({{"name", column.name}, {"type", column.type.ToString()}});
  for (const Row& row : finding.sample) {
    Json& cells = json["rows"].emplace_back(Json::array());
    for (size_t index = 0; index < row.size(); ++index)
      cells.push_back(row[index].is_null() ? Json() : Json(FormatValue(row[index], columns[index].type, zone)));
  }
  return Value(Dump(json));
}

}  // namespace

std::string_view KindName(FindingKind kind) {
  constexpr std::array<std::string_view, 8> kNames{"rows",    "kept",  "origin",  "no_match",
                                                   "stopped", "added", "removed", "remark"};
  return kNames.at(static_cast<size_t>(kind));
}

Schema ColumnsOfFindings() {
  return {{"level", TypeId::kInt},    {"kind", TypeId::kString},    {"object", TypeId::kString},
          {"version", TypeId::kLong}, {"row_count", TypeId::kLong}, {"note", TypeId::kString},
          {"sample", TypeId::kString}};
}

Row RowOfFinding(const Finding& finding, TimeZone zone) {
  const auto number = [](std::optional<int64_t> value) { return value ? Value(*value) : Value(); };
  return {Value(finding.level),  Value(KindName(finding.kind)), Value(finding.object),      number(finding.version),
          number(finding.count), TextOrNull(finding.note),      SampleAsJson(finding, zone)};
}

}  // namespace mlv::trace
