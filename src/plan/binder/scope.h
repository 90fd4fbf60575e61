#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "plan/plan.h"

namespace mlv::plan {

/// Something that an expression can name: a column, an alias or a lambda's parameter.
struct Name {
  std::vector<std::string> qualifier;
  std::string name;
  ExpressionPtr value;
  /// Whether the name is found only with its qualifier, like the second copy of a USING column.
  bool hidden = false;
  /// Whether `*` leaves the column out, as it does the path of a row's file.
  bool is_metadata = false;
};
using Names = std::vector<Name>;

/// One level of visible names, linked to the next outer level. A name in a nearer level hides one in a farther level.
struct Scope {
  const Names* names = nullptr;
  const Scope* next = nullptr;
};

/// The rows of a FROM clause, and the names that they offer.
struct BoundRelation {
  PlanPtr plan;
  Names names;
};

struct NameMatch {
  const Name* name = nullptr;
  /// How many parts of the written name matched. Any further parts name fields of the value.
  size_t parts_used = 0;
};

/// Resolves a dotted name. The result's `name` is null if nothing matches. Throws if the name is ambiguous.
NameMatch FindName(const Scope* scope, std::span<const std::string> parts);

[[noreturn]] void ThrowUnresolvedName(const Scope* scope, std::span<const std::string> parts);

bool HasQualifier(const Name& name, std::span<const std::string> qualifier);

Names NamesOfColumns(const Columns& columns, const std::vector<std::string>& qualifier = {});

/// Returns a projection of `input` that has one column for each of `names`.
PlanPtr ProjectNames(PlanPtr input, const Names& names);

/// Runs `bind`, and points an error that has no position yet at `position`.
template <typename Bind>
auto BindAt(Position position, const Bind& bind) {
  try {
    return bind();
  } catch (Error& error) {
    error.PointAt(position);
    throw;
  }
}

}  // namespace mlv::plan
