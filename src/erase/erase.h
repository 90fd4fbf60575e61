#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "erase/moved_condition.h"
#include "erase/scope.h"
#include "lake/catalog.h"
#include "trace/condition.h"

// An erasure removes some rows, and all rows derived from them, from every file of a lake. Each step is idempotent, and
// works out what is left to do from the lake itself. An interrupted erasure is therefore resumed by running it again,
// and its condition is stored nowhere.
namespace mlv::erase {

/// What an erasure does to one table or view.
struct Effect {
  std::string title;
  std::string action;
  /// The number of rows erased. A preview knows this only for a target.
  std::optional<int64_t> rows;
  /// The range of versions that can no longer be read afterwards.
  delta::Version first_version = 0;
  delta::Version last_version = 0;
};

/// What an erasure did, or in a preview what it would do.
struct Outcome {
  std::vector<Effect> effects;
  /// Descriptions of what is deleted entirely, such as dropped tables.
  std::vector<std::string> deleted;
  /// Descriptions of what the erasure could not reach, and so may still hold the rows.
  std::vector<std::string> unreached;
};

/// One erasure, which is previewed first and may then be carried out.
class Erasure {
 public:
  /// Finds the scope and makes the preview, without changing anything. Throws kWrongObjectType if the target is a view
  /// whose rows are all computed from its sources.
  Erasure(lake::Lake& lake, const lake::ObjectName& target, const trace::Condition& condition,
          const std::vector<lake::Lake*>& others);

  const Outcome& preview() const { return preview_; }
  Outcome CarryOut();

 private:
  void AddLedger(lake::Lake& lake);
  Effect PreviewEffect(const Subject& subject);

  /// The catalog for the condition's subqueries, which read the lake as it was before the erasure.
  lake::Catalog catalog_;
  int64_t started_micros_;
  Scope scope_;
  /// A scope for each ledger whose messages are blanked. A ledger is a table like any other, and views may read it.
  std::vector<Scope> ledgers_;
  /// The lakes and the retired tables of all these scopes.
  Scope remnants_;
  NamedCondition condition_;
  Outcome preview_;
};

}  // namespace mlv::erase
