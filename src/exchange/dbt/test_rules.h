#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "exchange/dbt/manifest.h"
#include "lake/definition.h"

namespace mlv::exchange {

/// Whether a single failing row makes the test fail or warn, which is dbt's default.
bool HasNoThreshold(const SortedJson& test);
bool OnlyWarns(const SortedJson& test);

/// Turns dbt's four generic tests into rules that pass exactly when they do.
class TestRules {
 public:
  explicit TestRules(const Manifest& manifest) : manifest_(manifest) {}

  /// Returns the rules that replace the test on its model, or none if rules cannot express the test.
  std::vector<lake::Constraint> Convert(const SortedJson& test);

 private:
  std::string ForeignKeyOf(const SortedJson& test, const std::string& column);
  bool Reads(const std::string& reader, const std::string& source) const;

  const Manifest& manifest_;
  /// The parents of the foreign keys made so far, by the child's id.
  std::map<std::string, std::vector<std::string>> key_parents_;
};

/// Returns the id of the model that a generic test is attached to, or an empty string for any other test.
std::string SubjectOfTest(const SortedJson& test);

}  // namespace mlv::exchange
