#pragma once

#include "lake/object.h"
#include "lake/record.h"
#include "refresh/decision.h"

namespace mlv::refresh {

/// A source as a refresh that reads it now would record it.
lake::SourceVersion VersionOf(const lake::BoundView& view, const lake::Object& source);

/// Follows the name of a source for which lake::HasOtherHistory holds.
std::string DescribeOtherHistory(const lake::SourceVersion& recorded);

/// What has happened to a source since `recorded`, which is null if the last refresh did not read it. Commits that
/// only rearrange files or set properties are no change.
SourceChange FindChange(lake::Lake& lake, const lake::BoundView& view, const lake::Object& source,
                        const lake::SourceVersion* recorded);

}  // namespace mlv::refresh
