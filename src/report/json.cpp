#include "report/json.h"

#include "base/datetime_text.h"
#include "lake/record_json.h"
#include "report/ranking.h"
#include "report/series.h"
#include "report/wording.h"

namespace mlv::report {
namespace {

template <typename Item, typename Write>
Json ArrayJson(const std::vector<Item>& items, Write write) {
  Json array = Json::array();
  for (const Item& item : items) array.push_back(write(item));
  return array;
}

void WriteTotals(const std::optional<Totals>& totals, Json& json) {
  json["rows"] = totals ? Json(totals->rows) : Json();
  json["rows_dropped"] = totals ? Json(totals->rows_dropped) : Json();
  json["drop_violations"] = totals ? Json(totals->drop_violations) : Json();
  json["warn_violations"] = totals ? Json(totals->warn_violations) : Json();
}

void WriteQuality(const Quality& quality, Json& json) {
  json["failures"] = quality.failures;
  WriteTotals(quality.totals, json);
  json["fail_violations"] = quality.fail_violations;
}

Json HeadlineJson(const Headline& headline) {
  Json json;
  json["runs"] = headline.runs;
  json["successful_runs"] = headline.successful_runs;
  json["success_rate"] = headline.runs == 0
                             ? Json()
                             : Json(static_cast<double>(headline.successful_runs) / static_cast<double>(headline.runs));
  json["views"] = headline.views;
  json["views_failing"] = headline.views_failing;
  json["views_skipped"] = headline.views_skipped;
  WriteQuality({.totals = headline.totals, .failures = headline.failures, .fail_violations = headline.fail_violations},
               json);
  return json;
}

Json StepJson(const Step& step) {
  Json json;
  json["time"] = FormatTimestamp(step.micros);
  json["runs"] = step.runs;
  json["successful_runs"] = step.successful_runs;
  WriteQuality(step.quality, json);
  return json;
}

Json ViewPointJson(const ViewPoint& point) {
  Json json{{"step", point.step}};
  WriteQuality(point.quality, json);
  return json;
}

Json RulePointJson(const RulePoint& point) {
  return {{"step", point.step}, {"violations", JsonOrNull(point.violations)}};
}

Json RuleJson(const RuleReport& rule) {
  Json json;
  json["name"] = rule.name;
  json["action"] = rule.action ? Json(ActionName(*rule.action)) : Json();
  json["removed"] = rule.removed;
  json["violations"] = JsonOrNull(rule.violations);
  json["failures"] = rule.failures;
  json["trend"] = ArrayJson(rule.trend, RulePointJson);
  return json;
}

Json ViewJson(const ViewReport& view) {
  Json json;
  json["name"] = view.name.ToString();
  json["exists"] = view.exists;
  json["status"] = lake::StatusName(view.status);
  json["last_refresh"] = FormatTimestamp(view.last_refresh_micros);
  json["refreshes"] = view.refreshes;
  json["failures"] = view.failures;
  WriteTotals(view.totals, json);
  json["rules"] = ArrayJson(view.rules, RuleJson);
  json["trend"] = ArrayJson(view.trend, ViewPointJson);
  return json;
}

Json FailureJson(const Failure& failure) {
  Json json;
  json["view"] = failure.view.ToString();
  json["run_id"] = failure.run_id;
  json["time"] = FormatTimestamp(failure.last_micros);
  json["first_time"] = FormatTimestamp(failure.first_micros);
  json["count"] = failure.count;
  json["resolved"] = failure.resolved;
  json["code"] = failure.code;
  json["message"] = failure.message;
  json["violations"] = lake::ViolationsToJson(failure.rules);
  return json;
}

}  // namespace

Json ReportJson(const Report& report) {
  Json json;
  json["lake"] = report.lake;
  json["since"] = FormatTimestamp(report.period.from_micros);
  json["until"] = FormatTimestamp(report.period.until_micros);
  json["selectors"] = report.selectors;
  json["summary"] = HeadlineJson(report.headline);
  json["grain"] = GrainName(report.grain);
  json["trend"] = ArrayJson(report.trend, StepJson);
  json["views"] = ArrayJson(report.views, ViewJson);
  json["failures"] = ArrayJson(report.failures, FailureJson);
  return json;
}

Json WorstRulesJson(const Report& report) {
  constexpr size_t kMostRules = 100;
  Json rules = Json::array();
  for (const auto& [view, rule] : WorstRules(report)) {
    if (rules.size() == kMostRules) break;
    rules.push_back({{"view", view->name.ToString()},
                     {"name", rule->name},
                     {"exists", view->exists && !rule->removed},
                     {"action", rule->action ? Json(ActionName(*rule->action)) : Json()},
                     {"violations", JsonOrNull(rule->violations)},
                     {"change", FormatChange(RuleChange(RuleSeries(report, *view, *rule), *rule))},
                     {"failures", rule->failures}});
  }
  return rules;
}

}  // namespace mlv::report
