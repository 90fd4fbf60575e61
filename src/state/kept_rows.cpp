#include "state/kept_rows.h"

#include <fmt/format.h>

namespace mlv::state {

Store StoreOfKept(lake::Lake& lake, const storage::Place& view, const lake::KeptRows& kept) {
  Schema columns;
  for (const Field& column : kept.schema)
    columns.push_back({.name = fmt::format("c{}", columns.size()), .type = column.type});
  return {lake, FolderOf(view, kKeptRows), kKeptRows, std::move(columns), kept.name};
}

}  // namespace mlv::state
