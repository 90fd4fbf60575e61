#pragma once

#include <algorithm>
#include <optional>

#include "base/clock.h"
#include "lake/settings_file.h"
#include "refresh/mode.h"
#include "refresh/reason.h"
#include "source/inputs.h"

namespace mlv::refresh {

/// A decision about one view, with all that is needed to carry it out. `mlv explain` prints the same value.
struct RefreshPlan {
  /// The view as the refresh finds it. For a new definition it has that definition's properties, and the snapshot of
  /// the view that is replaced, if there is one.
  lake::ObjectPtr view;
  /// The metadata to commit, if the view is created or replaced.
  std::optional<delta::Metadata> new_definition;
  /// The record of the view's last refresh.
  std::optional<lake::Record> record;
  source::Inputs inputs;
  /// The value of current_timestamp: the start of the run, or the present if a later run has refreshed the view first.
  int64_t clock_micros = 0;
  int64_t started_micros = NowMicros();
  /// The mode that the caller asked for, or else the one that the view's property asks for.
  Mode mode = Mode::kFull;
  Decision decision;
  lake::Layout layout = lake::Layout::kPlain;
  /// Whether the view being replaced was sensitive. If so, messages show no values until the new view is committed.
  bool replaces_sensitive = false;

  const view::BoundView& bound() const { return inputs.bound; }
  /// Whether the view is sensitive as this refresh will leave it.
  bool IsSensitive() const { return bound().reads_sensitive || lake::IsMarkedSensitive(view->properties); }
  bool HidesValues() const { return replaces_sensitive || IsSensitive(); }
  /// Whether any source's Change passes `test`, which may be a pointer to one of its flags.
  template <typename Test>
  bool AnySource(Test test) const {
    return std::ranges::any_of(inputs.sources, test, &source::Source::change);
  }
};

}  // namespace mlv::refresh
