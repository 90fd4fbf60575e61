#include "cli/json.h"

#include "base/value_text.h"
#include "runs/result_json.h"

namespace mlv::cli {
namespace {

/// Returns the example rows as objects, in which each cell is a string or null.
Json ExamplesJson(const refresh::UnmatchedRows& rows, const Schema& columns) {
  Json examples = Json::array();
  for (const Row& row : rows.examples) {
    Json& cells = examples.emplace_back();
    for (size_t index = 0; index < row.size(); ++index) {
      cells[columns[index].name] = row[index].is_null() ? Json() : Json(FormatValue(row[index], columns[index].type));
    }
  }
  return examples;
}

}  // namespace

std::string RunJson(const lake::RunResult& run) {
  Json json;
  json["run_id"] = run.run_id;
  json["status"] = lake::StatusName(run.status);
  json["duration_ms"] = run.duration_ms;
  json["views"] = Json::array();
  for (const lake::ViewResult& view : run.views) json["views"].push_back(runs::RefreshJson(view));
  json["warnings"] = run.warnings;
  return Dump(json);
}

std::string VerificationJson(const std::vector<refresh::Verification>& views) {
  Json json;
  json["views"] = Json::array();
  for (const refresh::Verification& view : views) {
    Json& item = json["views"].emplace_back();
    item["name"] = view.view.ToString();
    item["result"] = refresh::VerdictName(view.verdict);
    item["rows_missing"] = view.missing.count;
    item["rows_extra"] = view.extra.count;
    item["missing"] = ExamplesJson(view.missing, view.columns);
    item["extra"] = ExamplesJson(view.extra, view.columns);
    item["error"] = view.error ? runs::ErrorJson(*view.error) : Json();
  }
  return Dump(json);
}

}  // namespace mlv::cli
