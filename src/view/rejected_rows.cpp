#include "view/rejected_rows.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error_code.h"
#include "lake/catalog.h"
#include "lake/columns.h"
#include "lake/lake.h"
#include "plan/coercion.h"
#include "view/failures.h"
#include "view/rejects.h"
#include "view/sensitivity.h"

namespace mlv::view {
namespace {

constexpr size_t kExplanationColumns = 2;

/// Rejected rows in their stored form, either from the view or from one failed attempt.
struct RejectedPart {
  std::string status;
  Schema columns;
  plan::PlanPtr rows;
};

RejectedPart DroppedRowsOf(lake::Lake& lake, const lake::Object& view) {
  const Schema columns = lake::StorableColumns(view.RequireSnapshot()->schema());
  std::vector<lake::StateFile> files;
  if (std::ranges::count(view.RequireDefinition().constraints, MismatchAction::kDrop, &lake::Constraint::action) > 0) {
    const std::optional<lake::Record> record = lake::ReadRecord(*view.snapshot);
    if (!record || !HasRejects(view.place, *record) ||
        !lake::IsUntouchedSince(*record, *view.snapshot, lake.database())) {
      throw Error({.code = ErrorCode::kSchemaMismatch,
                   .message = fmt::format("the rejected rows of {} are not on record", view.name.Quoted()),
                   .hint = "Refresh the view, which finds them again."});
    }
    files = record->rejects.value();
  }
  return {.status = "dropped", .columns = columns, .rows = ReadRejects(lake, view.place, columns, files)};
}

/// A failed OR REPLACE may have had other columns than the view. A column whose types differ is shown as text.
Schema ColumnsOfAllParts(const std::vector<RejectedPart>& parts) {
  Schema all;
  for (const RejectedPart& part : parts) {
    for (const Field& field : part.columns) {
      const std::optional<size_t> known = FindField(all, field.name);
      if (!known) all.push_back(field);
      if (known && all[*known].type != field.type) all[*known].type = TypeId::kString;
    }
  }
  return all;
}

plan::PlanPtr WithCommonColumns(const RejectedPart& part, const Schema& columns) {
  const plan::Expressions stored = plan::MakeReferences(part.rows->columns);
  plan::Expressions values{plan::MakeString(part.status), stored[0], stored[1]};
  std::vector<std::string> names{"_status", "_rules", "_keys"};
  const auto cast = [](const plan::ExpressionPtr& value, const Field& field) {
    return plan::MakeCast(value, field.type, CastMode::kLegacy, "UTC");
  };
  for (const Field& field : columns) {
    const std::optional<size_t> index = FindField(part.columns, field.name);
    values.push_back(index ? cast(cast(stored[kExplanationColumns + *index], part.columns[*index]), field)
                           : plan::MakeNull(field.type));
    names.push_back(std::ranges::count(names, field.name) > 0 ? field.name + "_" : field.name);
  }
  return plan::MakeProject(part.rows, std::move(values), names);
}

}  // namespace

plan::PlanPtr PlanRejectedRows(lake::Catalog& catalog, const lake::ObjectName& view) {
  if (view.is_attached()) return PlanRejectedRows(catalog.Of(view.lake), view.WithoutLake());
  if (AnyIsSensitive(catalog, {&view, 1})) {
    throw Error({.code = ErrorCode::kUnsupported,
                 .message = fmt::format("{} keeps no rejected rows, because it or a view that it reads has {}",
                                        view.Quoted(), lake::kSensitiveProperty),
                 .hint = "`mlv report` has the counts."});
  }
  std::vector<RejectedPart> parts;
  const std::optional<FailedRows> failure =
      IsFailureSensitive(catalog, view) ? std::nullopt : ReadFailure(catalog.lake(), view);
  if (!failure || catalog.Find(view)) parts.push_back(DroppedRowsOf(catalog.lake(), *catalog.GetReadableView(view)));
  if (failure) parts.push_back({.status = "failed", .columns = failure->columns, .rows = failure->rows});
  const Schema columns = ColumnsOfAllParts(parts);
  std::vector<plan::PlanPtr> inputs;
  for (const RejectedPart& part : parts) inputs.insert(inputs.begin(), WithCommonColumns(part, columns));
  return plan::MakeUnionAll(std::move(inputs));
}

}  // namespace mlv::view
