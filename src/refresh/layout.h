#pragma once

#include "lake/catalog.h"
#include "refresh/refresh_plan.h"
#include "write/file_layout.h"

namespace mlv::refresh {

/// The layout of a view's new files: what its property says, or else its lake's settings. On OneLake, a view that no
/// other reads is there for a report, so it is laid out for Direct Lake.
lake::Layout ChooseLayout(lake::Catalog& catalog, const lake::Object& view);

/// With the order of the rows that stay. A rebuild keeps none, and so is free to choose another.
write::FileLayout LayoutOfNewFiles(const RefreshPlan& plan);

}  // namespace mlv::refresh
