#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "delta/actions.h"
#include "delta/log.h"
#include "delta/row_set.h"
#include "storage/place.h"

namespace mlv::delta {

/// The rows of a file that its deletion vector hides; none if it has no vector. Throws kInvalidFile if the vector is
/// missing or damaged.
RowSet ReadDeletedRows(const storage::Place& table, const AddFile& file);

/// Converts a set of rows to and from the text of an inline deletion vector. Damaged text parses to nothing.
std::string FormatRowSet(const RowSet& rows);
std::optional<RowSet> ParseRowSet(std::string_view text);

/// Returns the URI of the file that holds a vector, for ResolvePath. An inline or absent vector gives nothing.
std::optional<std::string> VectorPath(const storage::Place& table, const std::optional<DeletionVector>& vector);

/// Whether a data file and its deletion vector are both in the store.
bool IsStored(const storage::Place& table, const AddFile& file);

struct WrittenVectors {
  storage::Place file;
  std::vector<DeletionVector> vectors;
};

/// Writes one durable file with a vector for each set of deleted rows.
WrittenVectors WriteDeletionVectors(const storage::Place& table, std::span<const RowSet> deleted);

/// Returns how many rows a file holds, deleted ones included, from its statistics or else from its footer.
int64_t CountStoredRows(const Log& log, const AddFile& file);

/// Returns `file` with `vector` as its deletion vector, and with the statistics that the protocol then requires.
AddFile WithDeletionVector(const Log& log, AddFile file, DeletionVector vector);

/// Returns a stand-in for `file` whose inline deletion vector hides all but `rows`, which must be live rows. It is
/// meant for scans, and must not be written to the log.
AddFile WithOnlyRows(const Log& log, const AddFile& file, const RowSet& rows);

}  // namespace mlv::delta
