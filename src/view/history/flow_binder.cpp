#include "view/history/flow_binder.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/append.h"
#include "base/error_code.h"
#include "base/text.h"
#include "base/widening.h"
#include "lake/columns.h"
#include "lake/flows.h"
#include "plan/binder.h"
#include "plan/conform.h"
#include "plan/transform.h"
#include "state/kept_rows.h"
#include "view/contract.h"
#include "view/history/change_target.h"
#include "view/history/events.h"
#include "view/history/flow_catalog.h"
#include "view/history/growing_columns.h"
#include "view/history/guards.h"
#include "view/history/kept_columns.h"
#include "view/history/stream_parts.h"

namespace mlv::view {
namespace {

/// One flow while it is being bound.
struct PendingFlow {
  const lake::Flow* stored = nullptr;
  ast::Flow syntax;
  BoundFlow bound;
  /// The rows of the flow's query, or the events made from them. Null if the flow has ONCE and is done.
  plan::PlanPtr rows;
  std::set<plan::TablePtr> streams;
};

plan::TablePtr VersionStandIn(const DataType& type) {
  return std::make_shared<plan::SchemaOnlyTable>(std::vector<std::string>{"version"},
                                                 Schema{{.name = "version", .type = type}});
}

plan::PlanPtr UnionOf(std::vector<plan::PlanPtr> parts, const Schema& columns) {
  if (parts.empty()) return plan::MakeValues(columns, {});
  return plan::MakeUnionAll(std::move(parts));
}

[[noreturn]] void RefuseFlows(std::string message, std::string hint) {
  throw Error({.code = ErrorCode::kInvalidQuery, .message = std::move(message), .hint = std::move(hint)});
}

class FlowBinder {
 public:
  FlowBinder(lake::Catalog& catalog, plan::Catalog& tables, const FlowsToBind& table)
      : catalog_(catalog), tables_(tables), table_(table), stored_inputs_(table.stored_inputs) {
    if (stored_inputs_.record && stored_inputs_.record->history && !stored_inputs_.ignores_history)
      history_ = *stored_inputs_.record->history;
  }

  FlowsQuery Bind() && {
    for (const lake::Flow& stored : table_.definition.flows) {
      PendingFlow& flow = flows_.emplace_back(&stored, lake::ParseFlow(stored),
                                              BoundFlow{.name = stored.name, .is_once = stored.is_once});
      if (stored_inputs_.ignores_history || !lake::IsDone(stored, stored_inputs_.record))
        InFlow(flow, [&] { BindRows(flow); });
    }
    const plan::PlanPtr plan = BindTable();
    if (!stored_inputs_.ignores_history) RequireSameKindOfHistory();
    for (PendingFlow& flow : flows_) {
      if (flow.rows) result_.flows.push_back(std::move(flow.bound));
    }
    return {.plan = plan, .flows = std::move(result_)};
  }

 private:
  /// Calls `bind`, and locates any error that it throws in the flow's text or in the script.
  void InFlow(const PendingFlow& flow, const std::function<void()>& bind) const try { bind(); } catch (Error& error) {
    const auto offset = table_.offsets.find(flow.stored->name);
    error.PointAt(flow.syntax.query->position);
    if (offset == table_.offsets.end() || error.details().location) {
      error.Locate(flow.stored->body,
                   fmt::format("{} of {}", lake::DescribeFlow(*flow.stored), table_.name.ToString()));
      throw;
    }
    ErrorDetails details = error.details();
    details.position.value().offset += offset->second;
    throw Error(std::move(details));
  }

  plan::BindContext ContextOf(const PendingFlow& flow, plan::Catalog& catalog) const {
    const lake::Definition scope{.default_schema = flow.stored->default_schema,
                                 .lake_name = table_.definition.lake_name};
    return {.catalog = &catalog,
            .settings = flow.stored->settings,
            .default_schema = lake::ScopeOf(scope, table_.name.lake)};
  }

  int64_t batch() const { return history_.last_batch + 1; }
  bool HasStoredRows() const { return stored_inputs_.keeps_rows && !stored_inputs_.stored->snapshot->files().empty(); }

  void BindRows(PendingFlow& flow) {
    FlowCatalog catalog(catalog_, tables_, stored_inputs_, flow.bound);
    const plan::BindContext context = ContextOf(flow, catalog);
    const bool is_of_snapshots = flow.syntax.kind == ast::FlowKind::kSnapshots;
    if (is_of_snapshots) BindVersions(flow, context);
    flow.rows = plan::BindQuery(*flow.syntax.query, context);
    flow.streams = catalog.streams();
    if (!stored_inputs_.ignores_history) RequireStreams(flow);
    if (flow.syntax.kind == ast::FlowKind::kAppend) return;
    flow.rows = MakeEvents(flow.syntax, flow.rows,
                           is_of_snapshots ? plan::MakeScan(flow.bound.snapshots.value().current_version) : nullptr,
                           batch(), context);
  }

  static void RequireStreams(const PendingFlow& flow) {
    if (flow.syntax.kind == ast::FlowKind::kSnapshots) {
      if (!flow.streams.empty()) RefuseFlows("a snapshot cannot be a stream", "Leave out STREAM.");
    } else if (flow.streams.empty() && !flow.stored->is_once) {
      RefuseFlows("a streaming table takes its rows from a stream, and this query reads none",
                  "Write FROM STREAM(table), or ONCE for rows that are to be added once. To follow the source as it "
                  "is, make a materialized view.");
    } else if (flow.syntax.kind != ast::FlowKind::kAppend && !flow.stored->is_once &&
               !RunsByBatch(flow.rows, flow.streams)) {
      RefuseFlows("the source of these events aggregates, numbers or joins the rows of streams",
                  "Make that a streaming table of its own, and read that table here.");
    }
  }

  /// Binds the versions of a snapshot flow. The query of the next version may read the last one, so its type is known
  /// only after a trial binding.
  static void BindVersions(PendingFlow& flow, const plan::BindContext& context) {
    BoundSnapshots& snapshots = flow.bound.snapshots.emplace();
    DataType type = TypeId::kTimestamp;
    if (const ast::QueryPtr& query = flow.syntax.next_version) {
      snapshots.last_version = VersionStandIn(DataType());
      const plan::PlanPtr trial = plan::BindQuery(*query, context);
      type = trial->columns[0].type;
      if (trial->columns.size() != 1 || type.IsNested() || type.Is(TypeId::kNull))
        throw Error({.code = ErrorCode::kTypeMismatch,
                     .message = "the query of WITH VERSION must give one column, such as a number or a time",
                     .position = query->position});
      snapshots.last_version = VersionStandIn(type);
      snapshots.next_version = plan::BindQueryInto(*query, snapshots.last_version->schema(), context);
    }
    snapshots.current_version = VersionStandIn(type);
  }

  plan::PlanPtr BindTable() {
    const auto appends = [](const PendingFlow& flow) { return flow.syntax.kind == ast::FlowKind::kAppend; };
    const auto is_stateful = [](const PendingFlow& flow) {
      return !flow.stored->is_once && !flow.streams.empty() && !RunsByBatch(flow.rows, flow.streams);
    };
    if (!flows_.empty() && std::ranges::none_of(flows_, appends)) return WithDeclaredColumns(flows_[0], BindChanges());
    if (!std::ranges::all_of(flows_, appends))
      RefuseFlows("a table cannot have both flows that append and flows that apply changes",
                  "For rows from before the stream, write AUTO CDC ONCE.");
    if (std::ranges::none_of(flows_, is_stateful)) return BindAppends();
    if (flows_.size() > 1)
      RefuseFlows("a flow that aggregates, numbers or joins the rows of streams must be its table's only flow",
                  "Append the streams to one streaming table, and aggregate that.");
    PendingFlow& flow = flows_[0];
    const auto keep = [&](const std::string& name, const plan::PlanPtr& part) {
      const plan::PlanPtr rows = plan::MakeExtension(part, {plan::MakeLiteral(Value(batch()), TypeId::kLong)},
                                                     {plan::NewColumn(kBatchColumn, TypeId::kLong)});
      const Schema columns = FollowKeptColumns(table_.name, KeptBefore(name).schema, rows, flow.streams);
      const plan::PlanPtr kept = Keep(name, GrowColumns(columns, plan::SchemaOf(*rows)));
      flow.bound.captures.push_back({.kept = result_.kept.size() - 1,
                                     .rows = plan::ConformRows(rows, plan::SchemaOf(*kept), flow.stored->settings)});
      return kept;
    };
    plan::PlanPtr plan;
    InFlow(flow, [&] { plan = SplitAtStreams(flow.rows, flow.streams, keep); });
    return WithDeclaredColumns(flow, plan);
  }

  plan::PlanPtr WithDeclaredColumns(const PendingFlow& flow, plan::PlanPtr rows) const {
    InFlow(flow, [&] { rows = EnforceContract(rows, table_.definition, ContextOf(flow, tables_)); });
    return rows;
  }

  /// Returns the stored columns. One that no flow gives any more stays, since the stored rows have values in it.
  Schema ColumnsOfStoredRows() {
    result_.appends_to_stored =
        stored_inputs_.keeps_rows && stored_inputs_.stored->RequireDefinition().takes_flows() && history_.kept.empty();
    if (!result_.appends_to_stored || (stored_inputs_.is_for_new_definition && !HasStoredRows())) return {};
    Schema columns = stored_inputs_.stored->snapshot->schema();
    std::erase_if(columns, [](const Field& column) { return column.name == kNoFlowColumn; });
    return columns;
  }

  plan::PlanPtr BindAppends() {
    const Schema declared = DeclaredColumnsOf(table_.definition);
    Schema columns = GrowColumns(ColumnsOfStoredRows(), declared);
    for (const Field& column : declared) {
      const DataType& type = columns[FindField(columns, column.name).value()].type;
      if (!column.type.Is(TypeId::kNull) && WiderType(column.type, type) != column.type)
        RefuseOtherHistory(table_.name, fmt::format("change the column {} from {} to {}", Quote(column.name),
                                                    type.ToSql(), column.type.ToSql()));
    }
    for (PendingFlow& flow : flows_) {
      if (!flow.rows) continue;
      flow.rows = WithDeclaredColumns(flow, flow.rows);
      InFlow(flow, [&] {
        lake::RefuseDuplicateColumns(plan::SchemaOf(*flow.rows));
        columns = GrowColumns(columns, plan::SchemaOf(*flow.rows));
      });
    }
    if (columns.empty()) columns = {{.name = kNoFlowColumn, .type = TypeId::kString}};
    std::vector<plan::PlanPtr> parts;
    for (const PendingFlow& flow : flows_) {
      if (flow.rows) parts.push_back(plan::ConformRows(flow.rows, columns, flow.stored->settings));
    }
    return UnionOf(std::move(parts), columns);
  }

  /// The events of all flows are kept together, so those of a flow that is dropped stay.
  plan::PlanPtr BindChanges() {
    const ast::Flow& target = flows_[0].syntax;
    const std::string name = fmt::format(
        "{} by ({})", target.kind == ast::FlowKind::kReplaceUsing ? "groups" : "events", QuoteAll(KeysOf(target)));
    Schema columns = KeptBefore(name).schema;
    bool has_truncates = KeptBefore(name).has_truncates;
    for (const PendingFlow& flow : flows_) {
      has_truncates = has_truncates || flow.syntax.is_truncate;
      InFlow(flow, [&] { columns = WithEventsOf(flow, columns); });
    }
    if (columns.empty()) RefuseOtherHistory(table_.name, "have other keys, and no flow that still runs");
    plan::PlanPtr events = stored_inputs_.ignores_history ? AllEvents(columns) : Keep(name, columns, KeysOf(target));
    if (!stored_inputs_.ignores_history) result_.kept.back().stored.has_truncates = has_truncates;
    for (PendingFlow& flow : flows_) {
      if (flow.rows && !stored_inputs_.ignores_history) InFlow(flow, [&] { AddCaptureOfEvents(flow, events); });
    }
    InFlow(flows_[0], [&] { events = PlanChangeTarget(target, events, has_truncates, flows_[0].stored->settings); });
    result_.key = KeysOf(target);
    if (target.is_type_2) result_.key.emplace_back("__START_AT");
    return events;
  }

  Schema WithEventsOf(const PendingFlow& flow, const Schema& columns) const {
    if (DescribeChangeTarget(flow.syntax) != DescribeChangeTarget(flows_[0].syntax))
      RefuseFlows("the flows of one table must agree in KEYS, SCD TYPE, TRACK HISTORY and IGNORE NULL UPDATES",
                  fmt::format("This one differs from {}.", lake::DescribeFlow(*flows_[0].stored)));
    if (flow.bound.snapshots && flows_.size() > 1 && !flow.stored->is_once && !flow.syntax.ignores_missing_keys)
      RefuseFlows("a flow of snapshots would delete the keys of the table's other flows",
                  "Give it ONCE, or IGNORE MISSING KEYS.");
    if (!flow.rows) return columns;
    const DataType& sequence = flow.rows->columns[0].type;
    if (!columns.empty() && !WiderType(columns[0].type, sequence)) {
      throw Error({.code = ErrorCode::kSchemaMismatch,
                   .message = fmt::format(
                       "the table's other events are in the order of a {}, and these would be in that of a {}",
                       columns[0].type.ToSql(), sequence.ToSql()),
                   .hint = "Convert the expression after SEQUENCE BY with CAST."});
    }
    return GrowColumns(columns, plan::SchemaOf(*flow.rows));
  }

  void AddCaptureOfEvents(PendingFlow& flow, const plan::PlanPtr& events) const {
    const Schema columns = plan::SchemaOf(*events);
    plan::PlanPtr rows = plan::ConformRows(flow.rows, columns, flow.stored->settings);
    if (auto& snapshots = flow.bound.snapshots) {
      snapshots->rows = rows;
      snapshots->snapshot = std::make_shared<plan::SchemaOnlyTable>(std::vector<std::string>{"snapshot"}, columns);
      rows = EventsOfSnapshot(flow.syntax, plan::MakeScan(snapshots->snapshot), events,
                              plan::MakeScan(snapshots->current_version), DataColumnsOf(plan::SchemaOf(*flow.rows)),
                              batch(), flow.stored->settings);
    }
    flow.bound.captures.push_back({.kept = 0, .rows = std::move(rows)});
  }

  /// Returns the events of all flows, for a binding that ignores history. A snapshot flow takes just its first
  /// snapshot.
  plan::PlanPtr AllEvents(const Schema& columns) const {
    std::vector<plan::PlanPtr> parts;
    for (const PendingFlow& flow : flows_) {
      plan::PlanPtr rows = plan::ConformRows(flow.rows, columns, flow.stored->settings);
      if (const auto& snapshots = flow.bound.snapshots) {
        const plan::PlanPtr version =
            snapshots->next_version
                ? plan::ReplaceTables(
                      snapshots->next_version,
                      {{snapshots->last_version, plan::MakeValues(snapshots->last_version->schema(), {})}})
                : plan::BindInternalQuery("SELECT current_timestamp()", {}, {});
        rows = plan::ReplaceTables(rows, {{snapshots->current_version, version}});
      }
      parts.push_back(std::move(rows));
    }
    return UnionOf(std::move(parts), columns);
  }

  lake::KeptRows KeptBefore(const std::string& name) const {
    const auto found = std::ranges::find(history_.kept, name, &lake::KeptRows::name);
    const bool all_are_done =
        std::ranges::none_of(flows_, [](const PendingFlow& flow) { return flow.rows != nullptr; });
    return found != history_.kept.end() && (!found->files.empty() || all_are_done) ? *found
                                                                                   : lake::KeptRows{.name = name};
  }

  /// Adds a set of kept rows with these columns to the result, and returns a scan of the rows that it has so far.
  plan::PlanPtr Keep(const std::string& name, const Schema& columns, std::vector<std::string> keys = {}) {
    lake::KeptRows stored = KeptBefore(name);
    stored.schema = lake::StorableColumns(columns);
    for (size_t index = 0; index < columns.size(); ++index) {
      Field& column = stored.schema[index];
      column.type = column.type.WithPlainText();
      column.metadata = columns[index].metadata;
    }
    const plan::TablePtr table = state::StoreOfKept(catalog_.lake(), stored_inputs_.folder, stored).Read(stored.files);
    const plan::PlanPtr scan = plan::MakeScan(table);
    result_.kept.push_back({.stored = std::move(stored), .table = table, .keys = std::move(keys)});
    return plan::MakeProject(scan, plan::MakeReferences(scan->columns), FieldNames(columns));
  }

  void RequireSameKindOfHistory() const {
    std::set<std::string> before;
    std::set<std::string> after;
    for (const lake::KeptRows& kept : history_.kept) before.insert(kept.name);
    for (const BoundKept& kept : result_.kept) after.insert(kept.stored.name);
    const bool appended = before.empty() && HasStoredRows() && stored_inputs_.stored->RequireDefinition().takes_flows();
    const bool has_history =
        appended || std::ranges::any_of(history_.kept, [](const lake::KeptRows& kept) { return !kept.files.empty(); });
    const auto describe = [](const std::set<std::string>& names) {
      return names.empty() ? "appended rows" : fmt::format("the {} that a query reads", fmt::join(names, " and the "));
    };
    if (has_history && before != after)
      RefuseOtherHistory(table_.name, fmt::format("keep {} in place of {}", describe(after), describe(before)));
  }

  lake::Catalog& catalog_;
  plan::Catalog& tables_;
  const FlowsToBind& table_;
  const StoredInputs& stored_inputs_;
  lake::History history_;
  std::vector<PendingFlow> flows_;
  BoundFlows result_;
};

}  // namespace

FlowsQuery BindFlows(lake::Catalog& catalog, plan::Catalog& tables, const FlowsToBind& table) {
  return FlowBinder(catalog, tables, table).Bind();
}

}  // namespace mlv::view
