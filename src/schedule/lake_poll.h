#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "lake/graph.h"

namespace mlv::schedule {

/// One look at a lake, which reads no more of it than is asked about.
class LakePoll {
 public:
  explicit LakePoll(lake::Lake& lake) : catalog_(lake) {}

  lake::Catalog& catalog() { return catalog_; }
  const lake::Graph& graph();

  /// Throws kSelectedNotFound.
  std::set<lake::ObjectName> Select(const std::vector<std::string>& selectors);

  /// Differs whenever something has changed that the steps read and do not write themselves, or one of them has been
  /// defined anew.
  std::string Fingerprint(const std::set<lake::ObjectName>& steps);

  /// Whether a run of the steps would find nothing to do. What a task would find is never known.
  bool AreUpToDate(const std::set<lake::ObjectName>& steps, int64_t now_micros);

 private:
  std::string FingerprintOfFiles(const lake::Object& view);

  lake::Catalog catalog_;
  std::optional<lake::Graph> graph_;
  std::map<lake::ObjectName, bool> is_up_to_date_;
};

}  // namespace mlv::schedule
