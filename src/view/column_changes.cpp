#include "view/column_changes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <vector>

#include "base/append.h"
#include "base/error_code.h"
#include "base/text.h"
#include "base/widening.h"

namespace mlv::view {
namespace {

/// Returns a phrase for each loss among some fields. `parent` is the path that leads to them, with its last dot.
std::vector<std::string> FindLosses(const Schema& stored, const Schema& wanted, const std::string& parent = "") {
  std::vector<std::string> losses;
  for (const Field& field : stored) {
    const std::string path = parent + Quote(field.name);
    const std::optional<size_t> index = FindField(wanted, field.name);
    if (!index) {
      losses.push_back("drop " + path);
      continue;
    }
    const DataType& type = wanted[*index].type;
    if (type.IsNested() && type.id() == field.type.id()) {
      Append(losses, FindLosses(field.type.fields(), type.fields(), path + "."));
    } else if (WiderType(field.type, type) != type) {
      losses.push_back(fmt::format("change {} from {} to {}", path, field.type.ToSql(), type.ToSql()));
    }
  }
  return losses;
}

}  // namespace

std::string DescribeColumnChanges(const Schema& stored, const Schema& wanted) {
  std::vector<std::string> differences;
  for (const Field& field : wanted) {
    const auto old = FindField(stored, field.name);
    if (!old) {
      differences.push_back(Quote(field.name) + " is new");
    } else if (stored[*old].type != field.type) {
      differences.push_back(fmt::format("{} is now {}", Quote(field.name), field.type.ToSql()));
    }
  }
  for (const Field& field : stored) {
    if (!FindField(wanted, field.name)) differences.push_back(Quote(field.name) + " is gone");
  }
  if (differences.empty()) differences.emplace_back("their order or letter case differs");
  return fmt::to_string(fmt::join(differences, ", "));
}

bool LosesColumns(const Schema& stored, const Schema& wanted) { return !FindLosses(stored, wanted).empty(); }

void RefuseLossOfColumns(const lake::Object& view, const Schema& wanted) {
  const std::vector<std::string> losses = FindLosses(view.RequireSnapshot()->schema(), wanted);
  if (losses.empty()) return;
  const std::string acceptance =
      view.properties.contains(lake::kProjectProperty)
          ? "run `mlv apply` in its project"
          : fmt::format("define it again with CREATE OR REPLACE; SHOW CREATE MATERIALIZED LAKE VIEW {} prints its text",
                        view.name.ToSql());
  throw Error({.code = ErrorCode::kSchemaMismatch,
               .message = fmt::format("a refresh of {} would {}", view.name.Quoted(), fmt::join(losses, ", and ")),
               .hint = fmt::format("The view keeps its rows and columns. To accept the change, {}.", acceptance)});
}

}  // namespace mlv::view
