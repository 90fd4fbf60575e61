#pragma once

#include <string>
#include <vector>

#include "erase/moved_condition.h"
#include "erase/scope.h"
#include "trace/condition.h"

// Removes some rows, and all that came of them, from every file of a lake. Each step can be taken twice, and finds what
// is left to do from the lake itself. So an erasure that was cut short is resumed by giving it again, and its condition
// is stored nowhere.
namespace mlv::erase {

/// What an erasure does to one table or view.
struct Effect {
  std::string title;
  std::string action;
  /// Beforehand, it is known only for a target.
  std::optional<int64_t> rows;
  /// The versions that can no longer be read afterwards.
  delta::Version first_version = 0;
  delta::Version last_version = 0;
};

struct Outcome {
  std::vector<Effect> effects;
  /// What is deleted whole.
  std::vector<std::string> deleted;
  /// What may still hold such rows.
  std::vector<std::string> unreached;
};

class Erasure {
 public:
  /// Changes nothing. Throws kWrongObjectType for a view whose rows only follow from its sources.
  Erasure(lake::Lake& lake, const lake::ObjectName& target, const trace::Condition& condition,
          const std::vector<lake::Lake*>& others);

  const Outcome& preview() const { return preview_; }
  Outcome CarryOut();

 private:
  Effect Foresee(const Subject& subject);

  /// The condition's subqueries read the lake as it was before.
  lake::Catalog catalog_;
  Scope scope_;
  NamedCondition condition_;
  Outcome preview_;
};

}  // namespace mlv::erase
