#pragma once

#include <functional>
#include <string>

#include "lake/catalog.h"
#include "lake/run.h"
#include "lake/task.h"
#include "refresh/mode.h"

namespace mlv::pipeline {

/// Carries out a task's statements or command for the run of that id, or throws.
using TaskRunner = std::function<void(const lake::Task&, const std::string& run_id)>;

/// Runs one task of a run, and has the catalog look anew at the tables that it writes. A task that reads and does not
/// write has nothing to do while what it reads stays the same. A failure is part of the result.
lake::ViewResult RunTaskStep(lake::Catalog& catalog, const std::string& run_id, const lake::ObjectName& name,
                             refresh::Mode mode, const TaskRunner& runner);

}  // namespace mlv::pipeline
