#pragma once

#include <cstddef>
#include <memory>

#include "base/data_type.h"
#include "duck/vector.h"

namespace mlv::duck {

/// A DuckDB vector of any length that owns its memory. Its values start uninitialized.
class Column {
 public:
  Column(const DataType& type, size_t size);
  /// Makes a column with exactly the DuckDB type of `model`.
  Column(const Vector& model, size_t size);

  Vector& values() { return values_; }

 private:
  std::unique_ptr<void, void (*)(void*)> handle_;
  Vector values_;
};

}  // namespace mlv::duck
