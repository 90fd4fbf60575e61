#pragma once

#include <string>

#include "engine/spark/expression_sql.h"

namespace mlv::engine::spark {

/// Writes the aggregates or window calls of one node. What they take from each row goes into `inputs`, which the node
/// computes first, since one call may become several.
class AggregateWriter {
 public:
  explicit AggregateWriter(const ExpressionWriter& writer) : writer_(writer) {}

  std::string WriteAggregate(const plan::Expression& call, const std::string& over = "");
  std::string WriteWindow(const plan::Expression& window);
  /// Adds the SQL `value` as a column that is computed before the calls, and returns its name.
  std::string AddInput(const std::string& value);
  /// The added columns, as items of a select list.
  const Texts& inputs() const { return inputs_; }

 private:
  std::string ArgumentOf(const plan::ExpressionPtr& value);

  const ExpressionWriter& writer_;
  Texts inputs_;
};

/// Names an aggregate in a repeatable plan whose result on Spark still depends on the order of its rows. Returns "" if
/// there is none.
std::string FindUnrepeatable(const plan::PlanPtr& plan);

}  // namespace mlv::engine::spark
