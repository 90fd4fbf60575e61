#pragma once

#include "lake/catalog.h"
#include "lake/run.h"
#include "sql/statement.h"

namespace mlv::refresh {

/// Removes the rows of some files from a view of files and from its copy of them, as a run of its own. Every failure is
/// thrown, and leaves the view as it was; after a kDeltaConflict, call it again with a new catalog.
lake::RunResult ForgetFiles(lake::Catalog& catalog, const lake::ObjectName& name, const ast::ForgetFiles& statement);

}  // namespace mlv::refresh
