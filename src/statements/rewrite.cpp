#include "statements/rewrite.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "delta/deletion_vectors.h"
#include "engine/sources.h"
#include "lake/columns.h"
#include "plan/binder.h"
#include "plan/coercion.h"
#include "plan/fields_by_name.h"
#include "plan/functions/resolve.h"

namespace mlv::statements {
namespace {

plan::TablePtr AddressedRows(const lake::Object& table) {
  return std::make_shared<engine::DeltaSource>(table.rows->name(), table.snapshot, std::nullopt,
                                               engine::RowAddress::kInclude);
}

// `old` with the field at `path` set to `value`; the value itself for an empty path.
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

Rewrite::Rewrite(Context& context, const ast::QualifiedName& name, const std::optional<ast::Identifier>& alias)
    : context_(&context),
      table_(context.GetWritableTable(name)),
      all_(plan::MakeScan(AddressedRows(*table_))),
      visible_{.qualifier = alias ? std::vector{alias->name} : table_->rows->name(),
               .columns = {all_->columns.begin(), all_->columns.end() - 2}},
      commit_(context.LakeOf(*table_), table_->place, table_->snapshot) {}

write::RowAddresses Rewrite::AllAddresses() const {
  const delta::Log log(place(), context_->lake().database());
  write::RowAddresses addresses;
  for (const delta::AddFile& file : table_->snapshot->files()) {
    addresses.emplace(addresses.size(),
                      delta::RowSet::All(delta::CountStoredRows(log, file)) - delta::ReadDeletedRows(place(), file));
  }
  return addresses;
}

// The column and then its fields, without the table's name.
std::vector<std::string> Rewrite::PathOf(const ast::QualifiedName& target) const {
  const std::span<const std::string> parts = target.parts;
  const std::span<const std::string> qualifier = visible_.qualifier;
  for (size_t length = std::min(qualifier.size(), parts.size() - 1); length > 0; --length) {
    if (StartsAlike(qualifier.last(length), parts) && FindField(schema(), parts[length])) {
      const auto path = parts.subspan(length);
      return {path.begin(), path.end()};
    }
  }
  return target.parts;
}

plan::Expressions Rewrite::Assign(plan::Expressions row, const std::vector<ast::Assignment>& assignments,
                                  const std::vector<plan::NamedColumns>& scope) const {
  std::vector<std::vector<std::string>> assigned;
  for (const ast::Assignment& assignment : assignments) {
    const plan::ExpressionPtr value = plan::BindExpression(*assignment.value, scope, context_->Binding());
    At(assignment.column.position, [&] {
      const std::vector<std::string> path = PathOf(assignment.column);
      if (std::ranges::any_of(assigned, [&](const auto& other) { return StartsAlike(other, path); })) {
        throw Error(ErrorCode::kDuplicateColumn, fmt::format("column {} is assigned twice", Quote(path.front())));
      }
      assigned.push_back(path);
      const size_t index = lake::RequireColumn(schema(), path.front(), name().Quoted());
      row[index] =
          WithField(row[index], schema()[index], std::span(path).subspan(1), value, context_->session().settings);
    });
  }
  return row;
}

int64_t Rewrite::Add(plan::PlanPtr input, plan::Expressions values, write::EditKind kind) {
  plan::PlanPtr rows = plan::MakeProject(std::move(input), std::move(values), FieldNames(schema()));
  return edit_.Add(context_->QueryOf(std::move(rows)), {}, kind).rows_written;
}

void Rewrite::Commit(std::string operation, delta::Properties metrics) {
  edit_.Finish();
  delta::Transaction& transaction = commit_.transaction();
  metrics["numAddedFiles"] = std::to_string(transaction.actions().adds.size());
  metrics["numRemovedFiles"] = std::to_string(transaction.actions().removes.size());
  transaction.SetOperation(std::move(operation), {}, std::move(metrics));
  commit_.Commit();
  context_->WarnOfAll(commit_.warnings());
}

plan::PlanPtr AddColumn(plan::PlanPtr input, const plan::ExpressionPtr& value) {
  plan::Columns columns = input->columns;
  plan::Expressions values = plan::MakeReferences(columns);
  columns.push_back(plan::NewColumn("added", value->type));
  values.push_back(value);
  return plan::MakePlan(plan::Project{std::move(values)}, std::move(columns), {std::move(input)});
}

}  // namespace mlv::statements
