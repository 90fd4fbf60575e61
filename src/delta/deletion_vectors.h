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

/// A set of rows as text, in the form of an inline vector. Parsing gives nothing for text that is damaged.
std::string FormatRowSet(const RowSet& rows);
std::optional<RowSet> ParseRowSet(std::string_view text);

/// The URI of the file that holds a vector, as for ResolvePath. Empty for an inline one.
std::optional<std::string> VectorPath(const storage::Place& table, const std::optional<DeletionVector>& vector);

/// Whether a data file and its deletion vector are both in the store.
bool IsStored(const storage::Place& table, const AddFile& file);

struct WrittenVectors {
  storage::Place file;
  std::vector<DeletionVector> vectors;
};

/// Writes one durable file with a vector for each set of deleted rows.
WrittenVectors WriteDeletionVectors(const storage::Place& table, std::span<const RowSet> deleted);

/// How many rows a file holds, deleted ones included: from its statistics, or else from its footer.
int64_t CountStoredRows(const Log& log, const AddFile& file);

/// `file` with `vector` in place of the one that it has, and with the statistics that the protocol then asks for.
AddFile WithDeletionVector(const Log& log, AddFile file, DeletionVector vector);

/// A stand-in for `file` that has only `rows`, which are among its live ones. It is for scans, not for the log: an
/// inline vector hides the other rows, so whatever reads deletion vectors reads exactly these.
AddFile WithOnlyRows(const Log& log, const AddFile& file, const RowSet& rows);

}  // namespace mlv::delta
