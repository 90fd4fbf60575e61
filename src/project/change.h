#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lake/object.h"

// The differences between what a project declares and what a lake has.
namespace mlv::project {

enum class Action : uint8_t {
  kAdd,
  kAlter,     // Its definition means something else.
  kRebuild,   // It stays as it is defined, but reads something that changes.
  kDescribe,  // Only its comments, layout, descriptions or properties differ.
  kRemove,
  kBreak,  // It would not be valid.
};

/// "add", "alter", "rebuild", "describe", "remove" or "break".
std::string_view ActionName(Action action);

struct ColumnChange {
  std::string name;
  /// Types as SQL; empty for a column that is added or removed.
  std::string before;
  std::string after;

  /// Such as "+ total BIGINT", "- total" or "~ total INT -> BIGINT".
  std::string Describe() const;
};

struct Change {
  Action action = Action::kAdd;
  /// A schedule's has no schema.
  lake::ObjectName name;
  /// Empty for a schedule.
  std::optional<lake::ObjectKind> kind;
  /// Each starts in lower case, with no full stop.
  std::vector<std::string> reasons;
  std::vector<ColumnChange> columns;
  bool is_streaming = false;

  std::string_view KindName() const { return kind ? lake::NameOfKind(*kind, name, is_streaming) : "schedule"; }
  /// Whether rows are computed for it.
  bool Builds() const { return kind == lake::ObjectKind::kMaterializedView && action <= Action::kRebuild; }
};

std::vector<ColumnChange> CompareColumns(const Schema& stored, const Schema& wanted);

/// For two views of one kind: what gives the wanted one other rows, such as "its query changed".
std::vector<std::string> CompareMeaning(const lake::Object& stored, const lake::Object& wanted);
/// And what does not.
std::vector<std::string> CompareDescription(const lake::Object& stored, const lake::Object& wanted);

}  // namespace mlv::project
