#pragma once

#include <cstddef>
#include <memory>

#include "base/data_type.h"
#include "duck/vector.h"

namespace mlv::duck {

/// Reads one piece of a feed, for one thread.
class PieceReader {
 public:
  virtual ~PieceReader() = default;
  /// Appends rows to `batch` until it has `capacity` rows. Returns false once the piece is exhausted. May throw Error.
  virtual bool Fill(Batch& batch, size_t capacity) = 0;
};

/// Rows that C++ code makes for queries, in pieces that several threads read at once. It may be read many times.
class RowFeed {
 public:
  virtual ~RowFeed() = default;
  /// Queries see the columns as c0, c1 and so on.
  virtual const Schema& schema() const = 0;
  virtual size_t piece_count() const = 0;
  /// Returns how many threads may read at once. With one thread, the pieces are read in order.
  virtual size_t most_threads() const = 0;
  virtual std::unique_ptr<PieceReader> Open(size_t piece) const = 0;
};

}  // namespace mlv::duck
