#pragma once

#include <functional>
#include <vector>

#include "incremental/workspace.h"
#include "plan/plan.h"

namespace mlv::incremental {

/// What is known of the values of one part of a key.
struct KeySummary {
  /// Whether the bounds were looked for. If not, only `has_null` is known.
  bool has_bounds = false;
  /// The least and the greatest value. Both are NULL if every value is.
  Value lowest;
  Value highest;
  /// The distinct values in order and without NULL, if they were read. Keys are often copied, so the copies share them.
  std::shared_ptr<const std::vector<Value>> values;
  /// The widest stretches without a value, each as the values before and after it. A change is often to the newest rows
  /// and to a few old ones, and then the bounds alone exclude nothing.
  std::vector<std::pair<Value, Value>> gaps;
  bool has_null = true;
};

/// One part of a key: a row has the key where `target` equals `source`.
struct KeyPart {
  /// An expression over the rows that are being looked for.
  plan::ExpressionPtr target;
  /// An expression over the rows that give the keys.
  plan::ExpressionPtr source;
  /// Whether NULL equals NULL, as in GROUP BY.
  bool matches_null = false;
  KeySummary summary;
};

/// A set of keys to look up, given by some held rows. If there are no parts, every row matches.
struct Keys {
  plan::PlanPtr rows;
  std::vector<KeyPart> parts;
  /// The number of nested joins that have passed keys to their other side on the way to these keys.
  int hops = 0;

  /// Returns the keys with each target replaced by what `translate` gives. A part for which it gives null is dropped.
  Keys Translated(const std::function<plan::ExpressionPtr(const plan::ExpressionPtr&)>& translate) const;
  /// Returns the keys with only the parts whose targets read no other columns than `columns`.
  Keys Over(const plan::Columns& columns) const;
};

/// Projects the rows to one new column for the source of each part.
plan::PlanPtr SourcesOf(const plan::PlanPtr& rows, const std::vector<KeyPart>& parts);

/// Holds the rows that give the keys, and fills in the summary of each part.
Keys FindKeys(const plan::PlanPtr& rows, std::vector<KeyPart> parts, Workspace& workspace);

/// Adds NULL as one more key. The keys must have a single part, whose source is a column.
Keys WithNullKey(Keys keys);

/// Returns the parts of a grouping key: each value is both source and target, and NULL matches NULL.
std::vector<KeyPart> GroupKeyParts(const plan::Expressions& values);

/// Returns a part for each term of `condition` that equates an expression over `targets` with one over `sources`.
std::vector<KeyPart> JoinKeyParts(const plan::ExpressionPtr& condition, const plan::Columns& targets,
                                  const plan::Columns& sources);

/// Returns exactly the rows that have one of the keys, by a semi join.
plan::PlanPtr WithKeys(const plan::PlanPtr& rows, const Keys& keys);

/// Returns a superset of the scan's rows that have one of the keys. Its conditions on constants let the scan skip files
/// and row groups, and the keys' values let it use an index.
plan::PlanPtr ScanForKeys(const plan::PlanPtr& scan, const Keys& keys, Workspace& workspace);

}  // namespace mlv::incremental
