#include "engine/index/cell_layout.h"

#include <algorithm>

#include "delta/columns.h"
#include "engine/index/index_cache.h"

namespace mlv::engine {

std::vector<std::string> NamesInIndexes(const delta::Snapshot& table) {
  std::vector<std::string> names;
  for (const Field& column : delta::PhysicalSchema(table.metadata())) names.push_back(NameInIndex(column));
  return names;
}

std::optional<CellLayout> CellLayout::Of(const delta::Snapshot& table, const std::vector<std::string>& stored,
                                         const std::vector<size_t>& wanted) {
  const std::vector<std::string> names = NamesInIndexes(table);
  CellLayout layout;
  for (const size_t column : wanted) {
    layout.places_.push_back(static_cast<size_t>(std::ranges::find(stored, names[column]) - stored.begin()));
    if (layout.places_.back() == stored.size()) return std::nullopt;
    layout.cells_.resize(std::max(layout.cells_.size(), layout.places_.back() + 1));
  }
  for (size_t place = 0; place < layout.cells_.size(); ++place) {
    const auto column = static_cast<size_t>(std::ranges::find(names, stored[place]) - names.begin());
    if (column == names.size()) return std::nullopt;
    layout.forms_.push_back(ByteFormOf(table.schema()[column].type));
  }
  return layout;
}

void CellLayout::Pick(std::string_view row, ByteBuffer& picked) {
  for (size_t place = 0; place < forms_.size(); ++place) cells_[place] = SkipCell(row, forms_[place]);
  picked.Clear();
  for (const size_t place : places_) picked.Append(cells_[place]);
}

}  // namespace mlv::engine
