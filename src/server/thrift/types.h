#pragma once

#include <cstdint>
#include <span>

#include "base/data_type.h"

namespace mlv::server::thrift {

/// How Thrift and JDBC describe one of our types.
struct TypeDescription {
  TypeId id;
  int32_t thrift_id;
  /// The constant in java.sql.Types.
  int jdbc_id;
  const char* name;
  /// The size of a value in bytes, and the most digits of a number. Each is 0 where it does not apply.
  int size = 0;
  int precision = 0;
};

std::span<const TypeDescription> AllTypes();
/// A type that the protocol lacks is described as STRING.
const TypeDescription& DescriptionOf(const DataType& type);

}  // namespace mlv::server::thrift
