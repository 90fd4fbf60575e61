#pragma once

#include <functional>
#include <vector>

#include "incremental/workspace.h"
#include "plan/plan.h"

namespace mlv::incremental {

/// What is known of the values of one part of a key.
struct KeySummary {
  /// Otherwise nothing is known but `has_null`.
  bool has_bounds = false;
  /// Both are NULL if every value is.
  Value lowest;
  Value highest;
  /// The values in order and without NULL, if they were read. Keys are often copied, so the copies share them.
  std::shared_ptr<const std::vector<Value>> values;
  /// The widest stretches without a value, each as the values before and after it. A change is often to the newest rows
  /// and to a few old ones, and then the bounds alone exclude nothing.
  std::vector<std::pair<Value, Value>> gaps;
  bool has_null = true;
};

/// One part of a key: a row has the key where `target` equals `source`.
struct KeyPart {
  /// Over the rows that are being looked for.
  plan::ExpressionPtr target;
  /// Over the rows that give the keys.
  plan::ExpressionPtr source;
  /// NULL equals NULL, as in GROUP BY.
  bool matches_null = false;
  KeySummary summary;
};

/// The keys of some held rows. Without parts, every row has one of them.
struct Keys {
  plan::PlanPtr rows;
  std::vector<KeyPart> parts;
  /// How many joins, one inside another, have passed keys to their other side on the way to these.
  int hops = 0;

  /// The parts for which `translate` gives another target.
  Keys Translated(const std::function<plan::ExpressionPtr(const plan::ExpressionPtr&)>& translate) const;
  /// The parts whose targets are over these columns.
  Keys Over(const plan::Columns& columns) const;
};

/// A new column for the source of each part.
plan::PlanPtr SourcesOf(const plan::PlanPtr& rows, const std::vector<KeyPart>& parts);

/// Holds the rows and fills in the summaries.
Keys FindKeys(const plan::PlanPtr& rows, std::vector<KeyPart> parts, Workspace& workspace);

/// Keys of one part whose source is a column, and NULL as one more.
Keys WithNullKey(Keys keys);

/// A part for each of `values`, which is its own target, as the keys of groups are.
std::vector<KeyPart> GroupKeyParts(const plan::Expressions& values);

/// The terms of `condition` that equate something over `targets` with something over `sources`.
std::vector<KeyPart> JoinKeyParts(const plan::ExpressionPtr& condition, const plan::Columns& targets,
                                  const plan::Columns& sources);

/// Exactly the rows that have one of the keys.
plan::PlanPtr WithKeys(const plan::PlanPtr& rows, const Keys& keys);

/// At least those rows of a scan. Conditions on constants let it skip files and row groups, and the keys' values let it
/// use an index.
plan::PlanPtr ScanForKeys(const plan::PlanPtr& scan, const Keys& keys, Workspace& workspace);

}  // namespace mlv::incremental
