#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "storage/place.h"

// What LakeViews takes for granted of a store, in a form that can be tried.
namespace mlv::storage {

struct Assumption {
  std::string_view claim;
  /// Works in a folder of its own, which does not exist yet. Throws an Error that says what happened instead.
  std::function<void(const Place& folder)> test;
};

/// The others all rest on the first.
std::vector<Assumption> AssumptionsOfStores();

}  // namespace mlv::storage
