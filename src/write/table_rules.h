#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "delta/actions.h"
#include "engine/engine.h"
#include "storage/place.h"

namespace mlv::write {

/// What a Delta table asks of each new row: NOT NULL, the lengths of CHAR and VARCHAR, its CHECK constraints and its
/// columns' invariants.
class TableRules {
 public:
  /// For rows with `columns`, which are the table's. Throws kDeltaUnsupportedFeature for a rule that cannot be kept.
  TableRules(const storage::Place& table, const delta::Metadata& metadata, plan::Columns columns);

  /// `checks`, and then one for each rule. A row that `checks` drop is never stored, so it breaks no rule.
  std::vector<engine::RowCheck> After(std::vector<engine::RowCheck> checks) const;

  /// Takes the rules' outcomes off a result of those checks. Throws a rule's own code if it is broken.
  void Enforce(engine::WriteResult& result) const;

 private:
  struct Rule {
    ErrorCode code = ErrorCode::kDeltaConstraint;
    /// A number of rows follows it in a message.
    std::string breach;
    plan::ExpressionPtr predicate;
  };

  void AddColumnRules(const Field& field, const std::string& path, const plan::ExpressionPtr& value,
                      const plan::ExpressionPtr& excused);
  void AddCheck(const std::string& what, const std::string& sql);

  std::string table_name_;
  plan::Columns columns_;
  std::vector<Rule> rules_;
};

}  // namespace mlv::write
