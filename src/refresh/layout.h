#pragma once

#include "lake/catalog.h"
#include "refresh/refresh_plan.h"
#include "write/file_layout.h"

namespace mlv::refresh {

/// Chooses the layout of a view's new files by its property, or else by the lake's settings. Failing both, a view on
/// OneLake that no other view reads is taken to serve a report, and is laid out for Direct Lake.
lake::Layout ChooseLayout(lake::Catalog& catalog, const lake::Object& view);

/// With the order of the rows that stay. A rebuild keeps none, and so is free to choose another.
write::FileLayout LayoutOfNewFiles(const RefreshPlan& plan);

}  // namespace mlv::refresh
