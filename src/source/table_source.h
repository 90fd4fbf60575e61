#pragma once

#include <optional>
#include <string>

#include "source/source.h"
#include "view/binding.h"

namespace mlv::source {

/// Makes a source for each Delta table and materialized view that a view reads, and compares it with its position in
/// `record`. Commits that only rearrange files or set properties count as no change.
Sources TableSourcesOf(lake::Catalog& catalog, const view::BoundView& view, const std::optional<lake::Record>& record);

/// Returns the words that follow a source's name in a message, where lake::HasOtherHistory holds.
std::string DescribeOtherHistory(const lake::SourceVersion& recorded);

}  // namespace mlv::source
