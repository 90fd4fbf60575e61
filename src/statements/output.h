#pragma once

#include <string_view>

#include "base/data_type.h"
#include "base/time_zone.h"
#include "base/value.h"

namespace mlv::statements {

/// Receives the results, notes and warnings of statements, on the thread that runs them.
class Output {
 public:
  virtual ~Output() = default;

  /// Starts the result of a statement that returns rows. Timestamps are to be shown in `zone`. A statement that fails
  /// before its first row never calls this; one that fails later never calls EndResult.
  virtual void BeginResult(const Schema& schema, TimeZone zone) = 0;
  virtual void AddRow(const Row& row) = 0;
  virtual void EndResult() = 0;

  /// Reports what a statement did, such as "inserted 3 rows into dbo.sales". Starts in lower case, with no full stop.
  virtual void Note(std::string_view text) = 0;
  /// Reports something that the user may not have meant. The text has the same form as a note.
  virtual void Warn(std::string_view text) = 0;
};

/// Discards everything.
class NoOutput final : public Output {
 public:
  void BeginResult(const Schema& /*schema*/, TimeZone /*zone*/) override {}
  void AddRow(const Row& /*row*/) override {}
  void EndResult() override {}
  void Note(std::string_view /*text*/) override {}
  void Warn(std::string_view /*text*/) override {}
};

}  // namespace mlv::statements
