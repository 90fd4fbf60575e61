#include "duck/column.h"

#include <algorithm>
#include <new>

#include "duck/handle_internal.h"

namespace mlv::duck {
namespace {

void* CreateVector(const LogicalType& type, size_t size) {
  duckdb_vector vector = duckdb_create_vector(type.get(), std::max<size_t>(size, 1));
  if (vector == nullptr) throw std::bad_alloc();
  return vector;
}

void DestroyVector(void* handle) {
  auto* vector = static_cast<duckdb_vector>(handle);
  duckdb_destroy_vector(&vector);
}

}  // namespace

Column::Column(const DataType& type, size_t size)
    : handle_(CreateVector(ToLogicalType(type), size), DestroyVector), values_(handle_.get()) {}

Column::Column(const Vector& model, size_t size)
    : handle_(
          CreateVector(LogicalType(duckdb_vector_get_column_type(static_cast<duckdb_vector>(model.handle()))), size),
          DestroyVector),
      values_(handle_.get()) {}

}  // namespace mlv::duck
