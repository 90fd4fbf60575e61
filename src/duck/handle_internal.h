#pragma once

#include <duckdb.h>

#include <memory>
#include <string>
#include <utility>

#include "base/data_type.h"
#include "duck/vector.h"

// Only files in this folder include this header.
namespace mlv::duck {

/// Owns one object of the C API.
template <typename T, auto Destroy>
class Handle {
 public:
  Handle() = default;
  explicit Handle(T object) : object_(object) {}
  Handle(Handle&& other) noexcept : object_(std::exchange(other.object_, T{})) {}
  Handle& operator=(Handle&&) = delete;
  ~Handle() { Destroy(&object_); }

  T get() const { return object_; }
  T* address() { return &object_; }

 private:
  T object_{};
};

using LogicalType = Handle<duckdb_logical_type, duckdb_destroy_logical_type>;
using DataChunk = Handle<duckdb_data_chunk, duckdb_destroy_data_chunk>;
using ResultHandle = Handle<duckdb_result, duckdb_destroy_result>;

/// Copies and frees text that the C API allocated.
inline std::string TakeText(const char* text) {
  std::string copy = text == nullptr ? "" : text;
  duckdb_free(const_cast<char*>(text));
  return copy;
}

Batch ViewChunk(duckdb_data_chunk chunk);
/// Deep-copies the given rows of `from` into `to`, starting at row `offset`.
void CopyValues(duckdb_vector from, duckdb_vector to, std::span<const uint32_t> rows, size_t offset);

LogicalType ToLogicalType(const DataType& type);
/// Throws kUnsupportedType, naming `column`, when Spark has no such type.
DataType ToDataType(duckdb_logical_type type, const std::string& column);

}  // namespace mlv::duck
