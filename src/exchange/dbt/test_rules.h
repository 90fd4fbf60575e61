#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "exchange/dbt/manifest.h"
#include "lake/definition.h"

namespace mlv::exchange {

/// Whether one row that the test finds makes it fail or warn, as is dbt's default.
bool HasNoThreshold(const SortedJson& test);
bool OnlyWarns(const SortedJson& test);

/// Turns dbt's four generic tests into rules that pass exactly when they do.
class TestRules {
 public:
  explicit TestRules(const Manifest& manifest) : manifest_(manifest) {}

  /// The rules for the model that the test is attached to. None if no rule has its meaning.
  std::vector<lake::Constraint> Convert(const SortedJson& test);

 private:
  std::string ForeignKeyOf(const SortedJson& test, const std::string& column);
  bool Reads(const std::string& reader, const std::string& source) const;

  const Manifest& manifest_;
  /// The parents of the foreign keys so far, by the child's id.
  std::map<std::string, std::vector<std::string>> key_parents_;
};

/// The id of the model that a generic test is on, or empty.
std::string SubjectOfTest(const SortedJson& test);

}  // namespace mlv::exchange
