#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "storage/place.h"

// The guarantees that LakeViews needs from a store, each with a test that can be run against a real one.
namespace mlv::storage {

struct Assumption {
  std::string_view claim;
  /// Tests the claim in `folder`, which must not exist yet. Throws an Error that says what happened instead.
  std::function<void(const Place& folder)> test;
};

/// Returns all assumptions. If the first one fails, the tests of the others are meaningless.
std::vector<Assumption> AssumptionsOfStores();

}  // namespace mlv::storage
