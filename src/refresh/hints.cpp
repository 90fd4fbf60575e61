#include "refresh/hints.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"
#include "base/value_text.h"
#include "engine/engine.h"
#include "lake/columns.h"
#include "refresh/whole_view.h"

namespace mlv::refresh {
namespace {

/// `repeated` starts with the values of the key's columns.
std::string DescribeKey(const plan::Columns& key, const Row& repeated, const plan::Settings& settings) {
  std::vector<std::string> cells;
  for (const plan::Column& column : key) {
    const Value& value = repeated[cells.size()];
    const std::string text =
        value.is_null() ? "NULL" : FormatValue(value, column.type, TimeZone::Get(settings.time_zone));
    const bool is_text = column.type.Is(TypeId::kString) && !value.is_null();
    cells.push_back(fmt::format("{} = {}", QuoteIfNeeded(column.name), is_text ? QuoteString(text) : text));
  }
  return fmt::to_string(fmt::join(cells, " and "));
}

}  // namespace

std::optional<Error> FindFalseHint(write::StagedCommit& commit, const view::BoundView& view,
                                   const lake::ObjectName& name, const std::vector<delta::AddFile>& added) {
  if (view.definition.hints.empty() || added.empty()) return std::nullopt;
  const StagedView staged(commit, view, added);
  for (const lake::UniqueHint& hint : view.definition.hints) {
    plan::Columns key;
    for (const std::string& column : hint.columns) {
      key.push_back(view.plan->columns[lake::RequireColumn(view.schema, column, name.Quoted())]);
    }
    const std::vector<Row> found =
        commit.engine().Collect({.plan = plan::MakeLimit(staged.RepeatedKeys(key, true), 1)});
    if (found.empty()) continue;
    const std::string statement = fmt::format("the hint {} of {} is false: {} have ", Quote(hint.name), name.Quoted(),
                                              Counted(found[0].back().integer(), "row"));
    return Error(
        {.code = ErrorCode::kHintViolation,
         .message = statement + DescribeKey(key, found[0], view.definition.settings),
         .hint = "Nothing was changed. Remove the duplicates, or the hint: incremental refresh does not need one.",
         .without_values = statement + "one key"});
  }
  return std::nullopt;
}

}  // namespace mlv::refresh
