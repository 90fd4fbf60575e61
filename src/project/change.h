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
  kAlter,     // The definition has changed in meaning.
  kRebuild,   // The definition is unchanged, but a source changes.
  kDescribe,  // Only its comments, layout, descriptions or properties differ.
  kRemove,
  kBreak,  // The view would no longer be valid.
};

/// "add", "alter", "rebuild", "describe", "remove" or "break".
std::string_view ActionName(Action action);

struct ColumnChange {
  std::string name;
  /// The column's old and new types as SQL. `before` is empty for an added column, and `after` for a removed one.
  std::string before;
  std::string after;

  /// Such as "+ total BIGINT", "- total" or "~ total INT -> BIGINT".
  std::string Describe() const;
};

struct Change {
  Action action = Action::kAdd;
  /// The object's name. A schedule's name has no schema.
  lake::ObjectName name;
  /// The object's kind. Empty for a schedule.
  std::optional<lake::ObjectKind> kind;
  /// Why the object changes. Each reason starts in lower case, and has no full stop.
  std::vector<std::string> reasons;
  std::vector<ColumnChange> columns;
  bool is_streaming = false;

  std::string_view KindName() const { return kind ? lake::NameOfKind(*kind, name, is_streaming) : "schedule"; }
  /// Whether applying the change computes rows.
  bool Builds() const { return kind == lake::ObjectKind::kMaterializedView && action <= Action::kRebuild; }
};

std::vector<ColumnChange> CompareColumns(const Schema& stored, const Schema& wanted);

/// Lists the differences between two views of one kind that can change their rows, such as "its query changed".
std::vector<std::string> CompareMeaning(const lake::Object& stored, const lake::Object& wanted);
/// Lists the differences that leave the rows alone: properties, descriptions, and the comments and layout of the SQL.
std::vector<std::string> CompareDescription(const lake::Object& stored, const lake::Object& wanted);

}  // namespace mlv::project
