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
  /// Needs its qualifier, like the second copy of a USING column.
  bool hidden = false;
  /// `*` leaves it out, as it does the path of a row's file.
  bool is_metadata = false;
};
using Names = std::vector<Name>;

/// The names in force, nearest first. A nearer level hides a farther one.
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
  /// The parts after these name fields of the value.
  size_t parts_used = 0;
};

/// No name when nothing matches. Throws when several different things do.
NameMatch FindName(const Scope* scope, std::span<const std::string> parts);

[[noreturn]] void ThrowUnresolvedName(const Scope* scope, std::span<const std::string> parts);

bool HasQualifier(const Name& name, std::span<const std::string> qualifier);

Names NamesOfColumns(const Columns& columns, const std::vector<std::string>& qualifier = {});

/// A plan that outputs exactly these names.
PlanPtr ProjectNames(PlanPtr input, const Names& names);

/// "`t`.`a`".
std::string QuoteParts(std::span<const std::string> parts);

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
