#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "delta/snapshot.h"
#include "engine/embedded/row_bytes.h"

namespace mlv::engine {

/// The name that each column of the table has in indexes. See NameInIndex.
std::vector<std::string> NamesInIndexes(const delta::Snapshot& table);

/// Takes some of a table's columns out of stored rows that have those and perhaps others, in any order.
class CellLayout {
 public:
  /// `stored` names the cells of the stored rows, and `wanted` are column positions in the table. Returns nothing if
  /// the rows lack a wanted column.
  static std::optional<CellLayout> Of(const delta::Snapshot& table, const std::vector<std::string>& stored,
                                      const std::vector<size_t>& wanted);

  /// Replaces the content of `picked` by the wanted cells.
  void Pick(std::string_view row, ByteBuffer& picked);

 private:
  /// The forms of the stored cells, up to the last that is wanted.
  std::vector<ByteForm> forms_;
  /// The position of each wanted cell among the stored cells.
  std::vector<size_t> places_;
  std::vector<std::string_view> cells_;
};

}  // namespace mlv::engine
