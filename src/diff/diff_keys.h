#pragma once

#include <string>
#include <vector>

#include "diff/diff.h"
#include "lake/fwd.h"
#include "lake/object.h"

namespace mlv::diff {

struct KeyCandidate {
  std::vector<std::string> columns;
  KeySource source = KeySource::kNone;
};

/// Returns the keys that may identify a view's rows, best first: its UNIQUE rules and hints, then the key of its query.
std::vector<KeyCandidate> KeyCandidatesOf(lake::Catalog& catalog, const lake::Object& view);

/// Returns the position of each name in `columns`, or an empty list if any of them is missing.
std::vector<size_t> PositionsOf(const std::vector<std::string>& names, const Schema& columns);

}  // namespace mlv::diff
