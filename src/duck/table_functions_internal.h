#pragma once

#include <duckdb.h>

#include <memory>

#include "duck/handle_internal.h"
#include "duck/shared_objects.h"

// The table functions through which queries read rows from C++. Each takes the number of an object in SharedObjects.
namespace mlv::duck {

struct TableFunction {
  const char* name = "";
  duckdb_table_function_bind_t bind = nullptr;
  duckdb_table_function_init_t start = nullptr;
  duckdb_table_function_init_t start_thread = nullptr;
  duckdb_table_function_t read = nullptr;
};

TableFunction DescribeFeedFunction();
TableFunction DescribeBufferFunction();

template <typename State>
void DeleteState(void* state) {
  delete static_cast<State*>(state);
}

/// Finds the object that a call names, and keeps it alive as the call's bind data.
template <typename Kind>
std::shared_ptr<Kind> BindToObject(duckdb_bind_info call) {
  const Handle<duckdb_value, duckdb_destroy_value> number(duckdb_bind_get_parameter(call, 0));
  auto object =
      static_cast<SharedObjects*>(duckdb_bind_get_extra_info(call))->Get<Kind>(duckdb_get_int64(number.get()));
  duckdb_bind_set_bind_data(call, new std::shared_ptr<Kind>(object), DeleteState<std::shared_ptr<Kind>>);
  return object;
}

template <typename Kind>
Kind& BoundObject(void* bind_data) {
  return **static_cast<std::shared_ptr<Kind>*>(bind_data);
}

}  // namespace mlv::duck
