#pragma once

#include <functional>
#include <string>

#include "lake/fwd.h"
#include "lake/run.h"
#include "lake/task.h"
#include "refresh/mode.h"

namespace mlv::pipeline {

/// Carries out a task's statements or command for the run of that id, or throws.
using TaskRunner = std::function<void(const lake::Task&, const std::string& run_id)>;

/// Runs one task, and makes the catalog forget the tables that it writes. A task that declares reads and no writes is
/// skipped while the rows that it reads stay the same. A failure is returned in the result.
lake::ViewResult RunTaskStep(lake::Catalog& catalog, const std::string& run_id, const lake::ObjectName& name,
                             refresh::Mode mode, const TaskRunner& runner);

}  // namespace mlv::pipeline
