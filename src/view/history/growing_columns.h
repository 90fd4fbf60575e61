#pragma once

#include "base/data_type.h"

namespace mlv::view {

/// Returns columns that can hold both a table's rows and those that are `coming`: the `kept` ones, widened where
/// needed, and then any new ones. A STRING takes any value, as text. Throws kSchemaMismatch where no type holds both.
Schema GrowColumns(Schema kept, const Schema& coming);

}  // namespace mlv::view
