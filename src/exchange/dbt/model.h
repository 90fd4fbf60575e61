#pragma once

#include <optional>
#include <string>
#include <vector>

#include "exchange/dbt/manifest.h"
#include "lake/object.h"

namespace mlv::exchange {

/// A model of dbt as a materialized view.
struct ModelView {
  /// The view's name, properties and rules. Its definition has no query.
  lake::Object object;
  std::vector<std::string> partition_columns;
  std::string query;
  /// Warnings of what the view loses or does differently. Each continues a sentence that starts with the model's name.
  std::vector<std::string> remarks;

  /// Adds a rule, with a number appended to its name if the name is taken.
  void AddRule(lake::Constraint rule);
  /// Returns the CREATE statement, with the remarks as comments above it.
  std::string Sql() const;
};

/// Returns why the model cannot become a view, or an empty string if its compiled SQL is a query for all of its rows.
std::string WhyNoView(const Manifest& manifest, const SortedJson& model);

/// Throws kInvalidName, kUnsupported or kSyntax.
ModelView ViewOfModel(const Manifest& manifest, const SortedJson& model);

}  // namespace mlv::exchange
