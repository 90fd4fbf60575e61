#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/arguments.h"
#include "statements/output.h"

namespace mlv::cli {

/// Prints results in one format, and notes and warnings on standard error. Each format is a subclass.
class Printer : public statements::Output {
 public:
  void BeginResult(const Schema& schema, TimeZone zone) final;
  void Note(std::string_view text) override;
  void Warn(std::string_view text) override;

  /// Prints a whole result, with timestamps in UTC.
  void Print(const Schema& schema, const std::vector<Row>& rows);

 protected:
  /// Starts a result, whose columns schema() already gives.
  virtual void Begin() = 0;
  const Schema& schema() const { return schema_; }
  TimeZone zone() const { return zone_; }
  std::string Text(const Row& row, size_t column) const;

 private:
  Schema schema_;
  TimeZone zone_;
};

/// Makes a printer for the program's own listings, where a table shows NULL as a blank.
std::unique_ptr<Printer> MakePrinter(Format format);
/// Makes a printer for the results of statements. A table on a terminal shows at most `most_rows`, and counts the rest.
std::unique_ptr<Printer> MakeQueryPrinter(Format format, std::optional<int64_t> most_rows = {});

/// Prints one of the program's own listings. `columns` is a schema in SQL, such as "name STRING, files BIGINT".
void PrintListing(Format format, std::string_view columns, const std::vector<Row>& rows);

/// A timestamp for a listing, where fractions of a second are noise.
inline Value WholeSeconds(int64_t micros) { return Value(micros - (micros % 1'000'000)); }

}  // namespace mlv::cli
