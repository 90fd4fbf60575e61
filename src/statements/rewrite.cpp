#include "statements/rewrite.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error_code.h"
#include "base/text.h"
#include "delta/column_rule.h"
#include "delta/deletion_vectors.h"
#include "engine/sources.h"
#include "lake/columns.h"
#include "lake/lake.h"
#include "plan/binder.h"
#include "plan/coercion.h"
#include "plan/fields_by_name.h"
#include "plan/functions/resolve.h"
#include "write/computed_columns.h"
#include "write/row_ids.h"
#include "write/table_writer.h"

namespace mlv::statements {
namespace {

// Returns `old` with the field at `path` set to `value`, or the value itself for an empty path.
plan::ExpressionPtr WithField(const plan::ExpressionPtr& old, const Field& field, std::span<const std::string> path,
                              const plan::ExpressionPtr& value, const plan::Settings& settings) {
  if (path.empty()) return plan::CastForStore(plan::OrderFieldsByName(value, field.type), field, settings);
  if (!field.type.Is(TypeId::kStruct)) {
    throw Error(ErrorCode::kFieldNotFound,
                fmt::format("{} is {}, which has no fields", Quote(field.name), field.type.ToSql()));
  }
  const Schema& fields = field.type.fields();
  const size_t target = lake::RequireColumn(fields, path.front(), Quote(field.name));
  plan::Expressions arguments;
  for (size_t index = 0; index < fields.size(); ++index) {
    const plan::ExpressionPtr kept = plan::MakeFieldAccess(old, index);
    arguments.push_back(plan::MakeLiteral(Value(fields[index].name), TypeId::kString));
    arguments.push_back(index == target ? WithField(kept, fields[index], path.subspan(1), value, settings) : kept);
  }
  return plan::MakeCall("named_struct", std::move(arguments), settings);
}

bool StartsAlike(std::span<const std::string> left, std::span<const std::string> right) {
  const size_t length = std::min(left.size(), right.size());
  return std::ranges::equal(left.first(length), right.first(length), EqualsIgnoreCase);
}

}  // namespace

Rewrite::Rewrite(Context& context, const ast::QualifiedName& name, const std::optional<ast::Identifier>& alias,
                 const Schema& new_columns)
    : context_(&context),
      table_(context.GetWritableTable(name)),
      commit_(context.LakeOf(*table_), table_->place, table_->snapshot) {
  commit_.SetSettings(context.session().settings);
  if (auto evolved = write::WithNewColumns(table_->snapshot->metadata(), new_columns))
    commit_.Alter(*std::move(evolved));
  const delta::SnapshotPtr& table = commit_.base();
  all_ = keeps_row_ids() ? write::ScanWithRowIds(table_->rows->name(), *table, table->files())
                         : plan::MakeScan(std::make_shared<engine::DeltaSource>(
                               table_->rows->name(), table, std::nullopt, engine::RowAddress::kInclude));
  visible_ = {.qualifier = alias ? std::vector{alias->name} : table_->rows->name(),
              .columns = {all_->columns.begin(), all_->columns.begin() + std::ssize(schema())}};
}

plan::ExpressionPtr Rewrite::RowId() const {
  return keeps_row_ids() ? plan::MakeReference(all_->columns[schema().size() + 2]) : plan::MakeNull(TypeId::kLong);
}

plan::PlanPtr Rewrite::ScanAt(const write::RowAddresses& addresses) const {
  if (!keeps_row_ids()) return plan::MakePlan(plan::Scan{edit_.RowsAt(addresses)}, visible_.columns);
  const plan::PlanPtr rows = write::ScanWithRowIds(table_->rows->name(), *commit_.base(), edit_.FilesAt(addresses));
  return plan::MakePlan(rows->node, all_->columns, rows->inputs);
}

plan::Expressions Rewrite::UntouchedRow(write::EditKind kind) const {
  plan::Expressions row;
  for (const Field& column : schema()) {
    const bool stays = kind == write::EditKind::kUpdate && delta::RuleOf(column).generated_sql.empty();
    row.push_back(stays ? plan::MakeReference(visible_.columns[row.size()])
                        : write::DefaultOf(column, context_->session().settings));
  }
  return row;
}

void Rewrite::RequireAssignable(const Field& column, write::EditKind kind) {
  if (kind == write::EditKind::kUpdate && delta::RuleOf(column).identity)
    throw Error(ErrorCode::kInvalidQuery, fmt::format("the identity column {} cannot be updated", Quote(column.name)));
  write::RequireTakesValues(column);
}

write::RowAddresses Rewrite::AllAddresses() const {
  const delta::Log log(place(), context_->lake().database());
  write::RowAddresses addresses;
  for (const delta::AddFile& file : table_->snapshot->files()) {
    addresses.emplace(addresses.size(),
                      delta::RowSet::All(delta::CountStoredRows(log, file)) - delta::ReadDeletedRows(place(), file));
  }
  return addresses;
}

plan::Expressions Rewrite::Assign(write::EditKind kind, const std::vector<ast::Assignment>& assignments,
                                  const std::vector<plan::NamedColumns>& scope) const {
  plan::Expressions row = UntouchedRow(kind);
  std::vector<std::vector<std::string>> assigned;
  for (const ast::Assignment& assignment : assignments) {
    const auto has_default = [](const plan::NamedColumns& table) {
      return std::ranges::any_of(table.columns,
                                 [](const plan::Column& column) { return EqualsIgnoreCase(column.name, "default"); });
    };
    const bool is_default = IsDefaultKeyword(*assignment.value) && std::ranges::none_of(scope, has_default);
    plan::ExpressionPtr value =
        is_default ? nullptr : plan::BindExpression(*assignment.value, scope, context_->Binding());
    At(assignment.column.position, [&] {
      const std::vector<std::string> path = AssignedPath(assignment.column, visible_.qualifier, schema());
      if (std::ranges::any_of(assigned, [&](const auto& other) { return StartsAlike(other, path); })) {
        throw Error(ErrorCode::kDuplicateColumn, fmt::format("column {} is assigned twice", Quote(path.front())));
      }
      assigned.push_back(path);
      const size_t index = lake::RequireColumn(schema(), path.front(), name().Quoted());
      if (value || kind == write::EditKind::kUpdate) RequireAssignable(schema()[index], kind);
      if (!value)
        value = path.size() == 1 ? write::DefaultOf(schema()[index], context_->session().settings) : plan::MakeNull({});
      row[index] =
          WithField(row[index], schema()[index], std::span(path).subspan(1), value, context_->session().settings);
    });
  }
  return row;
}

int64_t Rewrite::Add(plan::PlanPtr input, plan::Expressions values, write::EditKind kind,
                     const ast::ExpressionPtr& condition) {
  const bool is_new = kind != write::EditKind::kUpdate;
  const write::RowIds ids = !is_new && keeps_row_ids() ? write::RowIds::kKept : write::RowIds::kNew;
  const Schema columns =
      ids == write::RowIds::kKept ? delta::WithRowIdColumns(commit_.base()->metadata()).schema : schema();
  // The row's commit version is left NULL, which stands for the version of this commit.
  values.resize(columns.size(), plan::MakeNull(TypeId::kLong));
  const plan::PlanPtr rows =
      write::ComputeColumns(plan::MakeProject(std::move(input), std::move(values), FieldNames(columns)),
                            commit_.base()->metadata(), context_->session().settings, is_new);
  std::vector<engine::RowCheck> checks;
  if (condition)
    checks.push_back({plan::BindPredicate(*condition, {{visible_.qualifier, rows->columns}}, context_->Binding())});
  const engine::WriteResult written = edit_.Add(context_->QueryOf(rows), checks, kind, ids);
  if (written.failed) {
    throw Error({.code = ErrorCode::kDeltaConstraint,
                 .message = fmt::format("this condition does not hold for {} to be written, so nothing is replaced",
                                        Counted(written.checks.at(0).violations, "row")),
                 .position = condition->position});
  }
  const int64_t count = written.rows_written;
  if (is_new) write::AdvanceIdentities(commit_.transaction(), count);
  return count;
}

void Rewrite::Commit(std::string operation, delta::Properties metrics) {
  edit_.Finish();
  delta::Transaction& transaction = commit_.transaction();
  metrics["numAddedFiles"] = std::to_string(transaction.actions().adds.size());
  metrics["numRemovedFiles"] = std::to_string(transaction.actions().removes.size());
  transaction.SetOperation(std::move(operation), {}, std::move(metrics));
  context_->Commit(commit_);
}

std::vector<std::string> AssignedPath(const ast::QualifiedName& target, std::span<const std::string> qualifier,
                                      const Schema& columns) {
  const std::span<const std::string> parts = target.parts;
  for (size_t length = std::min(qualifier.size(), parts.size() - 1); length > 0; --length) {
    if (StartsAlike(qualifier.last(length), parts) &&
        (FindField(columns, parts[length]) || !FindField(columns, parts[0]))) {
      const auto path = parts.subspan(length);
      return {path.begin(), path.end()};
    }
  }
  return target.parts;
}

bool IsDefaultKeyword(const ast::Expression& value) {
  const auto* name = std::get_if<ast::ColumnReference>(&value.node);
  return name != nullptr && name->parts.size() == 1 && EqualsIgnoreCase(name->parts[0], "default");
}

plan::PlanPtr AddColumn(plan::PlanPtr input, const plan::ExpressionPtr& value) {
  plan::Columns columns = input->columns;
  plan::Expressions values = plan::MakeReferences(columns);
  columns.push_back(plan::NewColumn("added", value->type));
  values.push_back(value);
  return plan::MakePlan(plan::Project{std::move(values)}, std::move(columns), {std::move(input)});
}

}  // namespace mlv::statements
