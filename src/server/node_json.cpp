#include "server/node_json.h"

#include <algorithm>

#include "base/value_text.h"
#include "lake/catalog.h"
#include "lake/documents.h"
#include "lake/task.h"
#include "lineage/stored_query.h"
#include "runs/result_json.h"
#include "server/rule_queries.h"
#include "statements/details.h"

namespace mlv::server {
namespace {

// Returns "" for an object that is broken.
std::string CreateStatementOf(const lake::Object& object) {
  try {
    return statements::CreateSql(object);
  } catch (const Error&) {
    return {};
  }
}

Json RulesJson(const lake::Definition& definition, const report::NodeState& state) {
  Json rules = Json::array();
  for (const lake::Constraint& constraint : definition.constraints) {
    Json& rule = rules.emplace_back();
    rule["name"] = constraint.name;
    rule["rule"] = constraint.rule;
    rule["action"] = ActionName(constraint.action);
    rule["violations"] = nullptr;
    if (!state.last || !state.last->standing) continue;
    const std::vector<lake::Violations>& violations = state.last->standing->violations;
    const auto found = std::ranges::find(violations, constraint.name, &lake::Violations::constraint);
    rule["violations"] = found == violations.end() ? 0 : found->count;
  }
  return rules;
}

// Returns an empty list for an object that is broken.
Json DescribedColumnsJson(lake::Lake& lake, const lake::Object& object) {
  Schema schema;
  try {
    lake::Catalog catalog(lake);
    schema = lineage::ColumnsOfObject(catalog, object);
  } catch (const Error&) {
    return Json::array();
  }
  Json columns = runs::ColumnsJson(schema);
  for (size_t index = 0; index < schema.size(); ++index) {
    if (const auto comment = lake::DecodeColumnComment(schema[index].metadata))
      columns[index]["description"] = *comment;
  }
  return columns;
}

void WriteHowToEdit(const lake::Object& object, const lake::Definition& view, Json& json) {
  json["settings"] = {
      {"default_schema", view.default_schema}, {"time_zone", view.settings.time_zone}, {"ansi", view.settings.ansi}};
  json["cluster_by"] = view.cluster_by;
  json["has_only_common_clauses"] = object.kind == lake::ObjectKind::kMaterializedView && !view.files &&
                                    !view.keeps_history() && view.hints.empty() && view.declared_columns.empty() &&
                                    view.python_functions.empty();
  constexpr std::string_view kCreate = "CREATE ";
  const std::string statement = CreateStatementOf(object);
  if (!statement.starts_with(kCreate)) return;
  json["replacement_sql"] = SettingsSql(view) + "CREATE OR REPLACE " + statement.substr(kCreate.size());
}

void WriteObject(lake::Lake& lake, const lake::Object& object, const report::NodeState& state, Json& json) {
  json["sql"] = JsonOrNull(CreateStatementOf(object));
  json["properties"] = statements::UserProperties(object);
  if (object.definition) {
    json["query"] = JsonOrNull(object.definition->query);
    json["rules"] = RulesJson(*object.definition, state);
    WriteHowToEdit(object, *object.definition, json);
  }
  json["columns"] = DescribedColumnsJson(lake, object);
  if (object.snapshot) json["partition_columns"] = object.snapshot->metadata().partition_columns;
}

void WriteTask(const lake::Task& task, Json& json) {
  json["sql"] = JsonOrNull(task.sql);
  json["command"] = JsonOrNull(task.command);
  json["properties"] = task.properties;
}

void WriteSummary(const std::optional<refresh::ObjectSummary>& object, Json& json) {
  const bool has_files = object && object->kind != lake::ObjectKind::kPlainView;
  json["freshness"] = object && object->freshness ? Json(refresh::FreshnessName(*object->freshness)) : Json();
  json["reason"] = object ? object->reason : "";
  json["modified"] = object && object->modified_micros != 0 ? Json(FormatInstant(object->modified_micros)) : Json();
  json["rows"] = object ? JsonOrNull(object->rows) : Json();
  json["bytes"] = has_files ? Json(object->bytes) : Json();
}

void WriteLastRefresh(const std::optional<report::LastRefresh>& last, Json& json) {
  json["last_status"] = last ? Json(lake::StatusName(last->status)) : Json();
  json["last_time"] = last ? Json(FormatInstant(last->started_micros)) : Json();
  json["last_run_id"] = last ? Json(last->run_id) : Json();
  json["rows_dropped"] = last && last->standing ? Json(last->standing->rows_dropped) : Json();
}

}  // namespace

Json NodeJson(const report::Overview& overview, const lake::GraphNode& node) {
  const report::NodeState& state = overview.states.at(node.name);
  Json json;
  json["name"] = node.name.ToString();
  json["kind"] = lake::KindName(node.kind);
  json["lake"] = JsonOrNull(node.name.lake);
  json["shortcut"] = JsonOrNull(state.shortcut);
  json["sources"] = runs::NamesJson(node.sources);
  json["area"] = JsonOrNull(node.area);
  json["tags"] = node.tags;
  json["comment"] = state.comment;
  json["owner"] = JsonOrNull(state.owner);
  json["commit"] = JsonOrNull(state.commit);
  WriteSummary(state.object, json);
  WriteLastRefresh(state.last, json);
  json["overdue"] = state.age && state.age->is_overdue;
  json["overdue_sources"] = runs::NamesJson(state.overdue_sources);
  json["max_age_seconds"] = state.age ? Json(state.age->max_age) : Json();
  json["target_lag_seconds"] = JsonOrNull(state.target_lag);
  return json;
}

std::string LineageJson(const report::Overview& overview) {
  Json json;
  json["time"] = FormatInstant(overview.micros);
  Json& nodes = json["nodes"] = Json::array();
  for (const auto& [name, node] : overview.graph.nodes()) nodes.push_back(NodeJson(overview, node));
  return Dump(json);
}

Json DetailedNodeJson(lake::Lake& lake, const report::Overview& overview, const lake::ObjectName& name) {
  const lake::GraphNode& node = overview.graph.Get(name);
  Json json = NodeJson(overview, node);
  json["dependants"] = runs::NamesJson(node.dependants);
  for (const char* key : {"sql", "query", "command"}) json[key] = nullptr;
  for (const char* key : {"columns", "rules", "partition_columns"}) json[key] = Json::array();
  json["properties"] = Json::object();
  if (node.kind == lake::ObjectKind::kFolder) return json;
  if (const lake::ObjectPtr object = lake::Catalog(lake).FindReadable(name)) {
    WriteObject(lake, *object, overview.states.at(name), json);
  } else if (const std::optional<lake::Task> task = lake::ReadTask(lake, name); task && !name.is_attached()) {
    WriteTask(*task, json);
  }
  return json;
}

Json CalloutsJson(const std::vector<report::Callout>& callouts) {
  Json list = Json::array();
  for (const report::Callout& callout : callouts) {
    list.push_back({{"kind", report::CalloutName(callout.kind)},
                    {"view", callout.view.ToString()},
                    {"message", callout.message},
                    {"run_id", callout.run_id}});
  }
  return list;
}

}  // namespace mlv::server
