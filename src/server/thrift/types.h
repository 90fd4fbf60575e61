#pragma once

#include <cstdint>
#include <span>

#include "base/data_type.h"

namespace mlv::server::thrift {

/// What the protocol and JDBC call one of our types.
struct TypeFacts {
  TypeId id;
  int32_t thrift_id;
  /// As in java.sql.Types.
  int jdbc_id;
  const char* name;
  /// The bytes of a value, and the most digits of a number; or 0.
  int size = 0;
  int precision = 0;
};

std::span<const TypeFacts> AllTypes();
/// A type that the protocol lacks is a STRING.
const TypeFacts& FactsOf(const DataType& type);

}  // namespace mlv::server::thrift
