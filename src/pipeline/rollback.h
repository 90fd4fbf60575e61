#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lake/fwd.h"
#include "lake/run.h"

namespace mlv::pipeline {

struct Rollback {
  /// The rollback's own run, with the views whose rows it put back. It has no id if there was nothing to do.
  lake::RunResult run;
  /// What else the rollback did, such as "removed the view a.b".
  std::vector<std::string> notes;
};

/// Gives the views that a run changed the rows and definitions that they had before it, all or none. After an apply,
/// the same goes for what that added or removed. Tables stay as they are. Throws kRunNotFound, or kCannotRollBack if
/// any of that cannot be done: a view has been dropped or defined anew since, or its old files are gone.
Rollback RollBack(lake::Lake& lake, std::string_view run_id);

}  // namespace mlv::pipeline
