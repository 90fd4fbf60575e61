#include "lake/flows.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error_code.h"
#include "base/text.h"
#include "lake/hashes.h"
#include "sql/parser.h"

namespace mlv::lake {
namespace {

std::string TextInBody(const Flow& flow, Position position) {
  return flow.body.substr(position.offset, position.length);
}

std::string HashOfQuery(const Flow& flow) {
  return HashText(sql::CanonicalSql(TextInBody(flow, ParseFlow(flow).query->position)));
}

bool HasFlow(const Definition& table, const std::string& name) {
  return std::ranges::count(table.flows, name, &Flow::name) > 0;
}

}  // namespace

ast::Flow ParseFlow(const Flow& flow) { return sql::ParseFlow(flow.body, flow.is_auto_cdc); }

std::string DescribeFlow(const Flow& flow) { return flow.name.empty() ? "the query" : "the flow " + Quote(flow.name); }

void AddFlow(Definition& table, Flow flow) {
  RemoveFlow(table, flow.name);
  const ast::Flow syntax = ParseFlow(flow);
  const bool replaces = syntax.kind == ast::FlowKind::kReplaceWhere;
  if (table.freeze || (replaces && (!table.flows.empty() || flow.is_once)))
    throw Error(ErrorCode::kInvalidQuery,
                "a flow with REPLACE WHERE must be its table's only flow, and cannot have ONCE");
  if (!replaces) {
    table.flows.push_back(std::move(flow));
    std::ranges::sort(table.flows, {}, &Flow::name);
    return;
  }
  table.query = TextInBody(flow, syntax.query->position);
  table.freeze = {.condition = TextInBody(flow, syntax.replaced->position), .flow = flow.name};
  table.default_schema = flow.default_schema;
  table.settings = flow.settings;
}

bool RemoveFlow(Definition& table, const std::string& name) {
  if (!table.freeze || table.freeze->flow != name)
    return std::erase_if(table.flows, [&](const Flow& flow) { return flow.name == name; }) > 0;
  table.freeze.reset();
  table.query.clear();
  return true;
}

std::vector<Flow> FlowsOf(const Definition& table) {
  if (!table.freeze || !table.freeze->flow) return table.flows;
  return {{.name = *table.freeze->flow,
           .body = fmt::format("REPLACE WHERE {} BY NAME\n{}", table.freeze->condition, table.query),
           .default_schema = table.default_schema,
           .settings = table.settings}};
}

void RegisterFlows(const Definition& table, Record& record) {
  std::map<std::string, FlowProgress>& flows = (record.history ? *record.history : record.history.emplace()).flows;
  for (const Flow& flow : table.flows) {
    const std::string hash = HashOfQuery(flow);
    const auto former = std::ranges::find_if(
        flows, [&](const auto& entry) { return entry.second.query_hash == hash && !HasFlow(table, entry.first); });
    if (!flows.contains(flow.name) && former != flows.end()) {
      for (auto& [slot, ingested] : record.ingested) {
        if (ingested.flow == former->first) ingested.flow = flow.name;
      }
      flows[flow.name] = flows.extract(former).mapped();
    }
    flows[flow.name].query_hash = hash;
  }
}

bool IsDone(const Flow& flow, const std::optional<Record>& record) {
  if (!flow.is_once || !record || !record->history) return false;
  const auto progress = record->history->flows.find(flow.name);
  return progress != record->history->flows.end() && progress->second.is_done;
}

}  // namespace mlv::lake
