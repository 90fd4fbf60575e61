// The routes about views.

#include <fmt/ranges.h>

#include "base/text.h"
#include "lake/attached_lakes.h"
#include "lake/catalog.h"
#include "lineage/column_graph.h"
#include "refresh/explain.h"
#include "report/breaks.h"
#include "server/api.h"
#include "server/fields.h"
#include "server/node_json.h"
#include "server/rule_queries.h"
#include "server/run_json.h"

namespace mlv::server {
namespace {

lake::ObjectName NameInPath(const Call& call) { return call.api.lake().ParseName(call.parts.at("name")); }

Response ListViews(const Call& call) {
  const auto lineage = call.api.GetLineage();
  const report::Overview& overview = lineage->overview;
  Json json;
  Json& views = json["views"] = Json::array();
  for (const auto& name : lake::SelectViews(call.api.lake(), overview.graph, call.request.Parameters("selector"))) {
    const lake::GraphNode& node = overview.graph.Get(name);
    if (node.kind == lake::ObjectKind::kMaterializedView) views.push_back(NodeJson(overview, node));
  }
  return Reply(json);
}

Response ViewReply(const Call& call, const lake::ObjectName& name, int status) {
  return Reply(DetailedNodeJson(call.api.lake(), call.api.GetLineageWith(name)->overview, name), status);
}

Response GetView(const Call& call) {
  return ViewReply(call, call.api.GetGraph()->ParseName(call.api.lake(), call.parts.at("name")), 200);
}

std::string ConstraintSql(const Fields& rule) {
  rule.RefuseOthers({"name", "rule", "action"});
  const std::vector<std::string> actions{"FAIL", "DROP", "WARN"};
  // The line break ends a comment at the end of the rule.
  return fmt::format("CONSTRAINT {} {}\nON MISMATCH {}", Quote(rule.Text("name")), rule.Text("rule"),
                     actions[rule.Has("action") ? rule.Choice("action", actions) : 0]);
}

std::string ListClause(std::string_view keywords, const std::vector<std::string>& items) {
  return items.empty() ? "" : fmt::format("{} ({})\n", keywords, fmt::join(items, ", "));
}

std::vector<std::string> PropertiesSql(const Fields& view) {
  std::vector<std::string> pairs;
  if (!view.Has("properties")) return pairs;
  const Fields properties = view.Object("properties");
  for (const auto& [key, value] : properties.json().items())
    pairs.push_back(QuoteString(key) + " = " + QuoteString(properties.Text(key.c_str())));
  return pairs;
}

/// Settings that the request omits are taken from the view that it replaces, so that the same query gives the same
/// rows.
std::string SettingsOfDefinition(const Fields& view, const lake::ObjectPtr& old) {
  lake::Definition definition =
      old && old->definition ? *old->definition : lake::Definition{.default_schema = std::string(lake::kDefaultSchema)};
  if (!view.Has("settings")) return SettingsSql(definition);
  const Fields settings = view.Object("settings");
  settings.RefuseOthers({"default_schema", "time_zone", "ansi"});
  definition.default_schema = settings.Text("default_schema", definition.default_schema.c_str());
  definition.settings.time_zone = settings.Text("time_zone", definition.settings.time_zone.c_str());
  definition.settings.ansi = settings.Flag("ansi", definition.settings.ansi);
  return SettingsSql(definition);
}

std::string ClauseOfColumns(std::string_view keywords, std::vector<std::string> columns) {
  for (std::string& column : columns) column = Quote(column);
  return ListClause(keywords, columns);
}

/// Makes the job that creates a view. Its prefix is the CREATE statement up to the query.
QueryJob JobOfDefinition(std::string_view verb, const lake::ObjectName& name, const Fields& view) {
  QueryJob job{.kind = QueryJob::Kind::kCreate, .text = view.Text("query")};
  std::vector<std::string> constraints;
  for (const Fields& column : view.Objects("descriptions"))
    constraints.push_back(Quote(column.Text("column")) + " COMMENT " + QuoteString(column.Text("text")));
  for (const Fields& rule : view.Objects("rules")) {
    constraints.push_back(ConstraintSql(rule));
    job.rules.push_back(rule.Text("rule"));
  }
  const std::string comment = view.Text("comment", "");
  job.prefix =
      fmt::format("{} MATERIALIZED LAKE VIEW {}\n{}{}{}{}{}AS\n", verb, name.ToSql(), ListClause("", constraints),
                  ClauseOfColumns("PARTITIONED BY", view.Texts("partition_columns")),
                  ClauseOfColumns("CLUSTER BY", view.Texts("cluster_by")),
                  comment.empty() ? "" : "COMMENT " + QuoteString(comment) + '\n',
                  ListClause("TBLPROPERTIES", PropertiesSql(view)));
  return job;
}

Response StoreView(const Call& call, const Fields& view, const lake::ObjectName& name, bool replaces) {
  view.RefuseOthers({"name", "query", "rules", "comment", "properties", "partition_columns", "cluster_by",
                     "descriptions", "settings", "creates_schema"});
  QueryJob job = JobOfDefinition(replaces ? "CREATE OR REPLACE" : "CREATE", name, view);
  job.prefix.insert(0, SettingsOfDefinition(view, replaces ? lake::Catalog(call.api.lake()).Find(name) : nullptr));
  if (view.Flag("creates_schema", false))
    job.prefix.insert(0, fmt::format("CREATE SCHEMA IF NOT EXISTS {};\n", Quote(name.schema)));
  const Response response = call.Run(std::move(job));
  return response.status >= 400 ? response : ViewReply(call, name, replaces ? 200 : 201);
}

Response CreateView(const Call& call) {
  const Fields view = ParseBody(call.request);
  return StoreView(call, view, call.api.lake().ParseName(view.Text("name")), /*replaces=*/false);
}

Response ReplaceView(const Call& call) {
  const Fields view = ParseBody(call.request);
  const lake::ObjectName name = NameInPath(call);
  if (view.Has("name") && call.api.lake().ParseName(view.Text("name")) != name) {
    ThrowInvalid("the body names another view than the path");
  }
  return StoreView(call, view, name, /*replaces=*/true);
}

Response TryDraft(const Call& call) {
  constexpr int64_t kShownRows = 100;
  const Fields draft = ParseBody(call.request);
  draft.RefuseOthers({"part", "name", "query", "rules", "settings"});
  const std::vector<std::string> parts{"rows", "counts", "changes"};
  const std::string& part = parts[draft.Choice("part", parts)];
  if (part == "changes") draft.Text("name");
  for (const Fields& rule : draft.Objects("rules")) rule.Text("rule");
  Json request = draft.json();
  request["part"] = part;
  return call.Run({.kind = QueryJob::Kind::kDraft,
                   .text = draft.Text("query"),
                   .prefix = SettingsOfDefinition(draft, nullptr),
                   .most_rows = kShownRows,
                   .as_text = true,
                   .request = request});
}

Response GetBreaks(const Call& call) {
  const Permit permit(call.api.readers());
  return Reply({{"callouts", CalloutsJson(report::FindBreaks(call.api.lake(), NameInPath(call)))}});
}

Response DropView(const Call& call) {
  return call.Run({.kind = QueryJob::Kind::kDrop, .text = NameInPath(call).ToSql()});
}

Response ExplainView(const Call& call) {
  const Permit permit(call.api.readers());
  return Reply(refresh::ExplanationJson(refresh::Explain(call.api.lake(), NameInPath(call))));
}

Response GetColumnLineage(const Call& call) {
  const std::optional<std::string> column = call.request.Parameter("column");
  if (!column) ThrowInvalid("the parameter `column` is missing");
  const Permit permit(call.api.readers());
  lake::Catalog catalog(call.api.lake());
  const lake::Graph graph(catalog);
  const lake::ObjectName name = graph.ParseName(call.api.lake(), call.parts.at("name"));
  return Reply(lineage::ColumnGraphJson(lineage::TraceColumn(catalog, graph, name, *column, {})));
}

Response GetViewHistory(const Call& call) {
  const lake::ObjectName name = NameInPath(call);
  const int64_t limit = LimitOf(call.request, 50, 1000);
  std::vector<runs::ViewEntry> entries;
  {
    const Permit permit(call.api.readers());
    lake::Lake& owner = lake::AttachedLakes(call.api.lake()).Open(name.lake);
    entries = runs::ReadRefreshesOf(owner, name.WithoutLake(), limit);
  }
  // A misspelt name must not look like a view that was never refreshed.
  if (entries.empty()) lake::Graph::Load(call.api.lake()).Get(name);
  Json json;
  Json& refreshes = json["refreshes"] = Json::array();
  for (const runs::ViewEntry& entry : entries) refreshes.emplace_back(StepJson(entry.view))["run_id"] = entry.run_id;
  return Reply(json);
}

Response GetRowsOf(const Call& call, QueryJob::Kind kind) {
  return call.Run({.kind = kind,
                   .text = NameInPath(call).ToSql(),
                   .rule = call.request.Parameter("rule"),
                   .most_rows = LimitOf(call.request, 100, INT32_MAX)});
}

Response PreviewView(const Call& call) { return GetRowsOf(call, QueryJob::Kind::kRows); }

Response GetRejects(const Call& call) { return GetRowsOf(call, QueryJob::Kind::kRejects); }

}  // namespace

std::vector<Route> ViewRoutes() {
  const std::string views = "/api/v1/views";
  const std::string view = views + "/{name}";
  return {{"GET", views, Right::kRead, ListViews},
          {"POST", views, Right::kWrite, CreateView},
          {"GET", view, Right::kRead, GetView},
          {"PUT", view, Right::kWrite, ReplaceView},
          {"DELETE", view, Right::kWrite, DropView},
          {"GET", view + "/explain", Right::kRead, ExplainView},
          {"GET", view + "/lineage", Right::kRead, GetColumnLineage},
          {"POST", "/api/v1/drafts", Right::kRead, TryDraft},
          {"GET", view + "/breaks", Right::kRead, GetBreaks},
          {"GET", view + "/history", Right::kRead, GetViewHistory},
          {"GET", view + "/rows", Right::kRead, PreviewView},
          {"GET", view + "/rejects", Right::kRead, GetRejects}};
}

}  // namespace mlv::server
