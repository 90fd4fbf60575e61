#pragma once

#include "base/data_type.h"
#include "base/value.h"

namespace mlv::kernels {

/// Makes a map of the entries, each a key and a value. As in Spark, a NULL or repeated key is an error.
Value BuildMap(Value::Items entries, const DataType& key_type);

}  // namespace mlv::kernels
