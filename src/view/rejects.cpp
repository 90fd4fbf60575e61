#include "view/rejects.h"

#include <fmt/format.h>

#include "base/append.h"
#include "plan/coercion.h"
#include "plan/conform.h"
#include "plan/functions/resolve.h"
#include "plan/plan.h"
#include "view/column_changes.h"

namespace mlv::view {
namespace {

DataType RuleListType() { return DataType::Array(TypeId::kString); }
DataType KeyMapType() { return DataType::Map(TypeId::kString, TypeId::kString); }

DataType WithNumberedFields(const DataType& type) {
  Schema fields = type.fields();
  for (size_t index = 0; index < fields.size(); ++index) {
    fields[index].type = WithNumberedFields(fields[index].type);
    if (type.Is(TypeId::kStruct)) fields[index].name = fmt::format("c{}", index);
  }
  return type.IsNested() ? type.WithFields(std::move(fields)) : type;
}

plan::ExpressionPtr BrokenRules(const BoundView& view) {
  plan::Expressions names;
  for (const engine::RowCheck& check : view.rules.checks) {
    const lake::Constraint& constraint = view.definition.constraints[view.rules.check_constraints[names.size()]];
    names.push_back(plan::MakeIf(check.predicate, plan::MakeNull(TypeId::kString), plan::MakeString(constraint.name)));
  }
  return plan::MakeCall("array_compact", {plan::MakeCall("array", std::move(names))});
}

plan::ExpressionPtr JoinKeysAsText(const BoundView& view) {
  if (view.rules.join_keys.empty()) return plan::MakeNull(KeyMapType());
  plan::Expressions entries;
  for (const plan::Column& key : view.rules.join_keys) {
    plan::ExpressionPtr value = plan::MakeReference(key);
    if (key.type.Is(TypeId::kBinary)) value = plan::MakeCall("hex", {value});
    entries.push_back(plan::MakeString(key.name));
    entries.push_back(plan::MakeCast(value, TypeId::kString, CastMode::kLegacy, view.definition.settings.time_zone));
  }
  return plan::MakeCall("map", std::move(entries));
}

plan::PlanPtr WithExplanation(const plan::PlanPtr& rows, const plan::Expressions& explanation,
                              const plan::Columns& columns) {
  const plan::Columns added{plan::NewColumn("_rules", RuleListType()), plan::NewColumn("_keys", KeyMapType())};
  return plan::MakeSelection(plan::MakeExtension(rows, explanation, added), Concatenate(added, columns));
}

Schema SignedRejectColumns(const Schema& view_columns) {
  return Concatenate(StoredRejectColumns(view_columns), {{.name = "weight", .type = TypeId::kInt}});
}

/// Returns the columns of rejected rows under the view's own names.
Schema NamedRejectColumns(const Schema& view_columns) {
  return Concatenate({{"__mlv_rules", RuleListType()}, {"__mlv_keys", KeyMapType()}}, view_columns);
}

plan::PlanPtr WithWeightLast(const incremental::Change& change) {
  return plan::MakeSelection(change.rows, Concatenate(change.columns(), {change.weight}));
}

state::Store StoreOfRejects(lake::Lake& lake, const storage::Place& view, const Schema& columns) {
  return {lake, FolderOfRejects(view), state::kRejectedRows, SignedRejectColumns(columns)};
}

}  // namespace

plan::PlanPtr ExplainRejection(const BoundView& view, const plan::PlanPtr& rows, const plan::Columns& also) {
  return WithExplanation(rows, {BrokenRules(view), JoinKeysAsText(view)}, Concatenate(view.columns(), also));
}

plan::PlanPtr ExplainRejection(const std::string& rule, const plan::PlanPtr& rows) {
  return WithExplanation(rows, {plan::MakeCall("array", {plan::MakeString(rule)}), plan::MakeNull(KeyMapType())},
                         rows->columns);
}

std::vector<lake::StateFile> WriteRejects(write::StagedCommit& commit, const BoundView& view,
                                          const incremental::Change& change, int64_t clock_micros,
                                          std::vector<lake::StateFile> files) {
  const state::Store store = StoreOfRejects(commit.lake(), commit.folder(), view.schema);
  const plan::PlanPtr dropped = plan::MakeFilter(change.rows, plan::MakeCall("not", {view.rules.IsKept()}));
  const plan::PlanPtr rows =
      WithTypes(ExplainRejection(view, dropped, {change.weight}), SignedRejectColumns(view.schema));
  const bool is_first = files.empty();
  Append(files, store.Append({.plan = rows, .clock_micros = clock_micros}, commit.engine(), state::OwnedBy(commit)));
  return is_first ? files : store.Merge(std::move(files), commit.engine(), state::OwnedBy(commit));
}

std::vector<lake::StateFile> CarryRejects(write::StagedCommit& commit, const BoundView& view,
                                          std::vector<lake::StateFile> files) {
  const Schema& old = commit.base()->schema();
  if (files.empty() || !state::AreIntact(FolderOfRejects(commit.folder()), files) || LosesColumns(old, view.schema))
    return {};
  if (HaveSameColumns(old, view.schema)) return files;
  const plan::PlanPtr named =
      WithTypes(ReadRejects(commit.lake(), commit.folder(), old, files), NamedRejectColumns(old));
  const plan::PlanPtr grown = plan::ConformRows(named, NamedRejectColumns(view.schema), view.definition.settings);
  const plan::PlanPtr stored =
      WithTypes(WithWeightLast(incremental::Insertion(grown)), SignedRejectColumns(view.schema));
  return StoreOfRejects(commit.lake(), commit.folder(), view.schema)
      .Append({.plan = stored}, commit.engine(), state::OwnedBy(commit));
}

plan::PlanPtr ReadRejects(lake::Lake& lake, const storage::Place& view, const Schema& columns,
                          const std::vector<lake::StateFile>& files) {
  return incremental::InsertedRows(StoreOfRejects(lake, view, columns).ReadNet(files));
}

storage::Place FolderOfRejects(const storage::Place& view) { return state::FolderOf(view, state::kRejectedRows); }

bool HasRejects(const storage::Place& view, const lake::Record& record) {
  return record.rejects && state::AreIntact(FolderOfRejects(view), *record.rejects);
}

Schema StoredRejectColumns(const Schema& view_columns) {
  Schema schema{{.name = "rules", .type = RuleListType()}, {.name = "keys", .type = KeyMapType()}};
  for (size_t index = 0; index < view_columns.size(); ++index) {
    schema.push_back({.name = fmt::format("c{}", index), .type = WithNumberedFields(view_columns[index].type)});
  }
  return schema;
}

plan::PlanPtr WithTypes(const plan::PlanPtr& rows, const Schema& types) {
  plan::Expressions values;
  for (const Field& field : types) {
    values.push_back(
        plan::MakeCast(plan::MakeReference(rows->columns.at(values.size())), field.type, CastMode::kLegacy, "UTC"));
  }
  return plan::MakeProject(rows, std::move(values), FieldNames(types));
}

std::vector<lake::StateFile> RewriteRejects(write::StagedCommit& commit, const std::vector<lake::StateFile>& files,
                                            const std::function<plan::PlanPtr(plan::PlanPtr)>& keep) {
  const Schema& columns = commit.base()->schema();
  const state::Store store = StoreOfRejects(commit.lake(), commit.folder(), columns);
  const Schema named = Concatenate(NamedRejectColumns(columns), {{"__mlv_weight", TypeId::kInt}});
  const plan::PlanPtr rows = WithTypes(WithWeightLast(store.ReadNet(files)), named);
  const plan::PlanPtr kept = keep(plan::MakeProject(rows, plan::MakeReferences(rows->columns), FieldNames(named)));
  return store.Append({.plan = WithTypes(kept, SignedRejectColumns(columns))}, commit.engine(), state::OwnedBy(commit));
}

}  // namespace mlv::view
