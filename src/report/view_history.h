#pragma once

#include <string>
#include <vector>

#include "report/report.h"
#include "runs/ledger.h"

namespace mlv::report {

/// Follows one view through its refreshes, oldest first.
class ViewHistory {
 public:
  /// A refresh before the period, which says how the view stood when the period began.
  void Open(const lake::ViewResult& refresh);
  /// The entry stands for so many refreshes in a row with its outcome, of which it is the last.
  void Add(const runs::ViewEntry& entry, size_t step, int64_t refreshes);

  /// Without its name, and whether it exists.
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
