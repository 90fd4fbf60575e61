// The statements about flows, and about the history that a view keeps.

#include <fmt/format.h>

#include <algorithm>

#include "base/append.h"
#include "base/error_code.h"
#include "base/text.h"
#include "base/uuid.h"
#include "lake/columns.h"
#include "lake/flows.h"
#include "lake/lake.h"
#include "source/table_stream.h"
#include "state/ingested_files.h"
#include "state/ingested_rows.h"
#include "statements/declarations.h"
#include "statements/execute.h"
#include "statements/new_views.h"
#include "view/history/flow_binder.h"
#include "view/history/guards.h"
#include "write/record_commit.h"

namespace mlv::statements {
namespace {

lake::ObjectPtr GetOwnView(Context& context, const ast::QualifiedName& name) {
  return At(name.position, [&] {
    lake::ObjectPtr view = context.catalog().GetView(TargetOf(context, name));
    view->RequireDefinition();
    return view;
  });
}

void RequireStreamingTable(const lake::Object& view, Position position) {
  if (view.RequireDefinition().is_streaming) return;
  throw Error({.code = ErrorCode::kWrongObjectType,
               .message = view.name.Quoted() + " is a materialized view, not a streaming table",
               .position = position});
}

void RequireHistory(const lake::Object& view, Position position) {
  if (view.RequireDefinition().keeps_history()) return;
  throw Error({.code = ErrorCode::kWrongObjectType,
               .message = view.name.Quoted() + " is no streaming table and has no frozen rows, so it keeps no history",
               .position = position});
}

/// A change to a stored view's definition. Its name, comment, properties and partitioning stay as they are.
struct Amendment {
  lake::Definition definition;
  std::string reason;
  view::Inheritance inheritance = view::Inheritance::kHistory;
  std::string reopened;
  std::map<std::string, size_t> flow_offsets;
};

void Redefine(Context& context, const lake::ObjectPtr& old, Amendment amendment) {
  refresh::NewView view{
      .name = old->name, .comment = old->comment, .properties = old->properties, .reason = std::move(amendment.reason)};
  lake::Definition& definition = view.bound.definition = std::move(amendment.definition);
  view::ViewSyntax syntax{.partition_columns = Concatenate(std::exchange(definition.partition_columns, {}),
                                                           old->snapshot->metadata().partition_columns),
                          .engine = lake::EngineOf(view.properties),
                          .flow_offsets = std::move(amendment.flow_offsets)};
  refresh::OpenStoredInputs(context.catalog(), view, old, amendment.inheritance);
  view.fetched.stored_inputs.reopened = std::move(amendment.reopened);
  refresh::IngestFirstFiles(context.lake(), view);
  view.bound = view::BindNewView(context.catalog(), view.name, definition, syntax, view.fetched.stored_inputs);
  if (view.bound.awaits_flow()) {
    view.bound.definition.partition_columns = syntax.partition_columns;
  } else {
    view.partition_columns = lake::RequireColumns(view.bound.schema, syntax.partition_columns, "the partitioned table");
    lake::RequireColumns(view.bound.schema, view.bound.definition.cluster_by, "the clustered table");
  }
  CreateAndReport(context, view);
}

/// Commits a record that vouches for the rows which the view has now.
void CommitRecord(Context& context, const lake::Object& view, lake::Record record, const std::string& operation) {
  write::StagedCommit commit(context.lake(), view.place, view.snapshot);
  lake::StandingTotals& totals = record.result.standing ? *record.result.standing : record.result.standing.emplace();
  totals.rows = view.snapshot->CountRows().value_or(totals.rows);
  commit.transaction().MarkTableRead();
  commit.transaction().SetOperation(operation, {});
  write::AttachRecord(std::move(record), commit);
  commit.Commit();
}

/// Makes a new record for a streaming table whose record is lost. Ingested rows can be recovered from their manifests.
/// Kept rows have no manifest, so for them it throws kDataAtRisk.
lake::Record RecoverRecord(Context& context, const lake::Object& table) {
  if (state::FolderOf(table.place, state::kKeptRows).Exists()) {
    throw Error({.code = ErrorCode::kDataAtRisk,
                 .message = fmt::format("without its record, it is not known which files have the history of {}",
                                        table.name.Quoted()),
                 .hint = "Bring back _mlv in the table's folder from a backup. Or copy the rows that you need, and "
                         "start again with: " +
                         view::AlterStatement(table, "FORGET HISTORY")});
  }
  const view::StoredInputs stored_inputs = view::StoredInputsOf(context.catalog(), table, std::nullopt);
  lake::Record record = stored_inputs.record.value();
  record.run_id = NewUuid();
  record.engine = context.lake().engine().Name();
  for (const lake::FolderRead& read : stored_inputs.folders) {
    if (const auto manifest = state::RecoverManifest(state::FolderOfIngested(table.place, read.slot)))
      record.ingested[read.slot] = manifest->ingested;
  }
  // Nothing records whether a ONCE flow has run, but each runs when it is created, so it counts as done.
  for (const lake::Flow& flow : table.RequireDefinition().flows)
    record.history.value().flows[flow.name].is_done = flow.is_once;
  return record;
}

}  // namespace

void Execute(Context& context, const ast::CreateFlow& statement) {
  const lake::ObjectPtr table = GetOwnView(context, statement.target);
  RequireStreamingTable(*table, statement.target.position);
  const lake::Flow flow = FlowOf(context, statement.name.name, statement.flow);
  Amendment amendment{.definition = table->RequireDefinition(),
                      .reason = "it has " + lake::DescribeFlow(flow),
                      .flow_offsets = {{flow.name, statement.flow.body.offset}}};
  lake::AddFlow(amendment.definition, flow);
  StoreTemporarySources(context, statement.flow.query);
  StoreTemporarySources(context, statement.flow.next_version);
  Redefine(context, table, std::move(amendment));
}

void Execute(Context& context, const ast::DropFlow& statement) {
  const lake::ObjectPtr table = GetOwnView(context, statement.target);
  RequireStreamingTable(*table, statement.target.position);
  Amendment amendment{.definition = table->RequireDefinition(),
                      .reason = "it no longer has the flow " + Quote(statement.name.name)};
  if (lake::RemoveFlow(amendment.definition, ToLower(statement.name.name))) {
    Redefine(context, table, std::move(amendment));
  } else if (!statement.if_exists) {
    throw Error({.code = ErrorCode::kViewNotFound,
                 .message = fmt::format("{} has no flow {}", table->name.Quoted(), Quote(statement.name.name)),
                 .position = statement.name.position,
                 .hint = "SHOW CREATE TABLE shows its flows."});
  }
}

void Execute(Context& context, const ast::ForgetHistory& statement) {
  const lake::ObjectPtr view = GetOwnView(context, statement.name);
  RequireHistory(*view, statement.name.position);
  Redefine(context, view,
           {.definition = view->RequireDefinition(),
            .reason = "it forgot its history",
            .inheritance = view::Inheritance::kNothing});
}

void Execute(Context& context, const ast::SetFrozen& statement) {
  const lake::ObjectPtr view = GetOwnView(context, statement.name);
  Amendment amendment{.definition = view->RequireDefinition(),
                      .reason = "its frozen rows are others",
                      .inheritance = view::Inheritance::kAllRows};
  if (amendment.definition.is_streaming)
    throw Error({.code = ErrorCode::kWrongObjectType,
                 .message = "a streaming table's rows stay as they are without FROZEN WHERE",
                 .position = statement.name.position});
  if (statement.condition) {
    amendment.definition.freeze = {.condition = context.TextAt(statement.condition->position)};
    // This condition reopens no row. It only marks that the user asked for rows that are no longer frozen to be
    // computed again.
    amendment.reopened = "false";
  } else {
    amendment.definition.freeze.reset();
    amendment.inheritance = view::Inheritance::kNothing;
  }
  Redefine(context, view, std::move(amendment));
}

void Execute(Context& context, const ast::AlterViewConstraints& statement) {
  const lake::ObjectPtr view = GetOwnView(context, statement.name);
  Amendment amendment{.definition = view->RequireDefinition(), .reason = "its constraints are others"};
  std::vector<lake::Constraint>& constraints = amendment.definition.constraints;
  const auto is_called = [](const ast::Identifier& name) {
    return [&name](const lake::Constraint& constraint) { return EqualsIgnoreCase(constraint.name, name.name); };
  };
  const auto refuse = [&](const ast::Identifier& name, std::string_view verb) {
    throw Error({.code = ErrorCode::kInvalidQuery,
                 .message = fmt::format("{} {} constraint {}", view->name.Quoted(), verb, Quote(name.name)),
                 .position = name.position});
  };
  for (const auto& [unused, if_exists, name] : statement.dropped) {
    if (std::erase_if(constraints, is_called(name)) == 0 && !if_exists) refuse(name, "has no");
  }
  for (const ast::Constraint& added : statement.added) {
    if (std::ranges::any_of(constraints, is_called(added.name))) refuse(added.name, "already has the");
    constraints.push_back(
        {.name = added.name.name, .rule = context.TextAt(added.rule.position), .action = added.on_mismatch});
  }
  if (constraints == view->RequireDefinition().constraints) {
    context.output().Note(view->name.ToString() + " already has these constraints");
    return;
  }
  Redefine(context, view, std::move(amendment));
}

void RefreshFrozenRows(Context& context, const ast::RefreshLakeView& statement) {
  const lake::ObjectPtr view = GetOwnView(context, statement.name);
  if (!view->RequireDefinition().freeze) {
    throw Error({.code = ErrorCode::kWrongObjectType,
                 .message = view->name.Quoted() +
                            " has neither FROZEN WHERE nor REPLACE WHERE, so a refresh of it takes no WHERE",
                 .position = statement.reopened->position});
  }
  Redefine(context, view,
           {.definition = view->RequireDefinition(),
            .reason = "a refresh of some frozen rows was asked for",
            .reopened = context.TextAt(statement.reopened->position)});
}

void Execute(Context& context, const ast::AcceptRows& statement) {
  const lake::ObjectPtr view = GetOwnView(context, statement.name);
  RequireHistory(*view, statement.name.position);
  std::optional<lake::Record> record = lake::ReadRecord(*view->snapshot);
  const bool is_only_copy =
      view->RequireDefinition().freeze || (record && record->history && record->history->kept.empty());
  if (!record || !is_only_copy) {
    view::RequireIntactHistory(context.lake(), *view, record);
    context.output().Note(fmt::format("the next refresh builds {} again from its history", view->name.ToString()));
    return;
  }
  // Without the hash, the next refresh computes all unfrozen rows again, and checks the rules on the whole view.
  record->definition_hash.clear();
  CommitRecord(context, *view, *std::move(record), "ACCEPT ROWS");
  context.output().Note(fmt::format("{} goes on from the rows that it has", view->name.ToString()));
}

void Execute(Context& context, const ast::RestartStreams& statement) {
  const lake::ObjectPtr table = GetOwnView(context, statement.name);
  if (!table->RequireDefinition().takes_flows())
    throw Error({.code = ErrorCode::kWrongObjectType,
                 .message = table->name.Quoted() + " reads no stream",
                 .position = statement.name.position});
  std::optional<lake::Record> record = lake::ReadRecord(*table->snapshot);
  if (record && record->history) view::RequireIntactHistory(context.lake(), *table, record);
  if (!record || !record->history) record = RecoverRecord(context, *table);
  const view::StoredInputs stored_inputs = view::StoredInputsOf(context.catalog(), *table, record);
  record = stored_inputs.record;
  const std::optional<lake::ObjectName> only =
      statement.source ? std::optional(context.NameInAnyLake(*statement.source)) : std::nullopt;
  int64_t count = 0;
  const view::BoundView bound = view::BindStoredView(context.catalog(), *table, stored_inputs);
  for (const view::BoundFlow& flow : bound.flows.value().flows) {
    for (const view::BoundStream& stream : flow.streams) {
      if (!stream.table || (only && stream.table->name != *only)) continue;
      std::vector<lake::SourceVersion>& positions = record.value().history.value().flows[flow.name].positions;
      std::erase_if(positions,
                    [&](const lake::SourceVersion& position) { return source::IsPositionIn(position, *stream.table); });
      if (statement.is_from_now) positions.push_back(source::PositionAtEnd(*stream.table));
      ++count;
    }
  }
  if (only && count == 0)
    throw Error({.code = ErrorCode::kTableNotFound,
                 .message = fmt::format("{} reads no stream of {}", table->name.Quoted(), only->Quoted()),
                 .position = statement.source.value().position});
  CommitRecord(context, *table, std::move(record).value(), "RESTART STREAM");
  context.output().Note(
      fmt::format("{} of {} {} {}", Counted(count, "stream"), table->name.ToString(), count == 1 ? "takes" : "take",
                  statement.is_from_now ? "the rows that come from now on" : "all rows again at the next refresh"));
}

}  // namespace mlv::statements
