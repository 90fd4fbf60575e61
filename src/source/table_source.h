#pragma once

#include <optional>
#include <string>

#include "source/source.h"
#include "view/binding.h"

namespace mlv::source {

/// The Delta tables and materialized views that a view reads, each compared with its position in `record`. Commits that
/// only rearrange files or set properties are no change.
Sources TableSourcesOf(lake::Catalog& catalog, const view::BoundView& view, const std::optional<lake::Record>& record);

/// Words that follow the name of a source for which lake::HasOtherHistory holds.
std::string DescribeOtherHistory(const lake::SourceVersion& recorded);

}  // namespace mlv::source
