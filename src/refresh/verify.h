#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/value.h"
#include "lake/catalog.h"
#include "lake/record.h"

namespace mlv::refresh {

enum class Verdict : uint8_t {
  kEqual,
  kDifferent,
  kSkipped,  // Its query gives other rows each time.
  kFailed,   // It cannot be computed again, as after a VACUUM of a source.
};

/// "Equal", "Different", "Skipped" or "Failed".
std::string_view VerdictName(Verdict verdict);

/// Rows on one side only.
struct UnmatchedRows {
  int64_t count = 0;
  /// A few of them.
  std::vector<Row> examples;
};

struct Verification {
  lake::ObjectName view;
  Verdict verdict = Verdict::kEqual;
  Schema columns;
  /// The query gives these, and the view lacks them.
  UnmatchedRows missing;
  /// The view has these, and the query does not give them.
  UnmatchedRows extra;
  std::optional<Error> error;
  /// Whether Spark was given the view's own text, and so none of our plan.
  bool is_second_opinion = false;
};

/// Computes each selected view at the source versions and the clock of its last refresh, and compares the rows as bags.
/// Floating-point numbers may differ by one part in 10^9. Writes nothing. Where the default engine is Spark, that is
/// given the text of each view that it can compute alone.
std::vector<Verification> Verify(lake::Lake& lake, std::span<const std::string> selectors);

/// Moves each source in the catalog to the version that the record's refresh read. Throws kDeltaVersionNotFound.
void PinRecordedSources(lake::Catalog& catalog, const lake::Record& record);

}  // namespace mlv::refresh
