#pragma once

#include <optional>
#include <string>
#include <vector>

#include "exchange/dbt/manifest.h"
#include "lake/object.h"

namespace mlv::exchange {

/// A model of dbt as a materialized view.
struct ModelView {
  /// Its definition has no query.
  lake::Object object;
  std::vector<std::string> partition_columns;
  std::string query;
  /// What the view does not keep, or may do otherwise. Each follows the model's name in a sentence.
  std::vector<std::string> remarks;

  /// Gives the rule another name if its own is taken.
  void AddRule(lake::Constraint rule);
  /// With the remarks as comments.
  std::string Sql() const;
};

/// Why the model's compiled SQL is not a query for all of its rows; empty if it is.
std::string WhyNoView(const Manifest& manifest, const SortedJson& model);

/// Throws kInvalidName, kUnsupported or kSyntax.
ModelView ViewOfModel(const Manifest& manifest, const SortedJson& model);

}  // namespace mlv::exchange
