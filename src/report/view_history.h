#pragma once

#include <string>
#include <vector>

#include "report/report.h"
#include "runs/ledger.h"

namespace mlv::report {

/// Builds one view's part of a report from its refreshes, which must be added oldest first.
class ViewHistory {
 public:
  /// Takes a refresh from before the period, which gives the view's state when the period began.
  void Open(const lake::ViewResult& refresh);
  /// Takes a refresh in the period. `entry` is the last of `refreshes` consecutive refreshes with the same outcome.
  void Add(const runs::ViewEntry& entry, size_t step, int64_t refreshes);

  /// The report so far. The caller must set its `name` and `exists`.
  ViewReport& view() { return view_; }
  const ViewReport& view() const { return view_; }
  std::vector<Failure>& failures() { return failures_; }

 private:
  RuleReport& Rule(const std::string& name);
  void NoteState(const lake::ViewResult& refresh);
  void NoteRules(const lake::ViewResult& refresh);
  void NoteFailure(const runs::ViewEntry& entry, int64_t refreshes);
  void NotePoints(const lake::ViewResult& refresh, size_t step, int64_t refreshes);

  ViewReport view_;
  std::vector<Failure> failures_;
};

}  // namespace mlv::report
