#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/value.h"
#include "lake/fwd.h"
#include "lake/record.h"

namespace mlv::refresh {

enum class Verdict : uint8_t {
  kEqual,
  kDifferent,
  kSkipped,  // The view's query gives different rows each time.
  kFailed,   // The view cannot be computed again, as after a VACUUM of a source.
};

/// "Equal", "Different", "Skipped" or "Failed".
std::string_view VerdictName(Verdict verdict);

/// The rows that only one side of the comparison has.
struct UnmatchedRows {
  int64_t count = 0;
  /// The first few of the rows.
  std::vector<Row> examples;
};

/// The outcome of comparing one view with its query.
struct Verification {
  lake::ObjectName view;
  Verdict verdict = Verdict::kEqual;
  Schema columns;
  /// Rows that the query gives and the view lacks.
  UnmatchedRows missing;
  /// Rows that the view has and the query does not give.
  UnmatchedRows extra;
  std::optional<Error> error;
  /// Whether Spark ran the view's own SQL text, so that the check did not depend on our plan.
  bool is_second_opinion = false;
};

/// Computes each selected view at the source versions and the clock of its last refresh, and compares the rows as bags.
/// Floating-point numbers may differ by one part in 10^9. Writes nothing. If the default engine is Spark, it is given
/// the SQL text of each view that it can compute unaided.
std::vector<Verification> Verify(lake::Lake& lake, std::span<const std::string> selectors);

/// Moves each source in the catalog to the version that the record's refresh read. Throws kDeltaVersionNotFound.
void PinRecordedSources(lake::Catalog& catalog, const lake::Record& record);

}  // namespace mlv::refresh
