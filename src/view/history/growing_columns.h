#pragma once

#include "base/data_type.h"

namespace mlv::view {

/// The columns that hold both the rows which a table has and those which come: the `kept` ones, widened where that is
/// needed, and then any new ones. A STRING takes any value, as text. Throws kSchemaMismatch where no type holds both.
Schema GrowColumns(Schema kept, const Schema& coming);

}  // namespace mlv::view
