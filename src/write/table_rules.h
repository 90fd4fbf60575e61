#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/error_code.h"
#include "delta/actions.h"
#include "engine/engine.h"
#include "plan/settings.h"
#include "storage/place.h"

namespace mlv::write {

/// What a Delta table asks of each new row: NOT NULL, the lengths of CHAR and VARCHAR, its CHECK constraints and its
/// columns' invariants.
class TableRules {
 public:
  /// `columns` are those of the rows to write, in the table's order. Throws kDeltaUnsupportedFeature for a rule that
  /// cannot be checked.
  TableRules(const storage::Place& table, const delta::Metadata& metadata, plan::Columns columns,
             plan::Settings settings);

  /// Returns `checks` followed by one check for each rule. A row that `checks` drop is not stored, so it breaks no
  /// rule.
  std::vector<engine::RowCheck> After(std::vector<engine::RowCheck> checks) const;

  /// Removes the rules' outcomes from the result of a write with those checks. Throws if a rule was broken.
  void Enforce(engine::WriteResult& result) const;

  /// Whether a CHECK constraint or an invariant reads the column at this position.
  bool IsChecked(size_t column) const;

 private:
  struct Rule {
    ErrorCode code = ErrorCode::kDeltaConstraint;
    /// The start of the message for a violation. The number of rows follows it.
    std::string breach;
    plan::ExpressionPtr predicate;
  };

  void AddColumnRules(const Field& field, const std::string& path, const plan::ExpressionPtr& value,
                      const plan::ExpressionPtr& excused);
  void AddCheck(const std::string& what, const std::string& sql);

  std::string table_name_;
  plan::Columns columns_;
  plan::Settings settings_;
  std::vector<Rule> rules_;
};

}  // namespace mlv::write
