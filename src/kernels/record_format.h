#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/datetime_pattern.h"
#include "kernels/rows.h"

namespace mlv::kernels {

/// The options of a JSON, CSV or XML function, with the conversions between text and flat fields that they configure.
class RecordFormat {
 public:
  /// The values by their names, in lower case.
  using Options = std::map<std::string, std::string>;

  /// Reads the options from the map argument at `index`, if the call has one.
  static Options OptionsAt(const Arguments& arguments, size_t index);

  RecordFormat(Options options, TimeZone session_zone, PatternUse use);

  /// Returns an option's value, or nothing if it was not given. `name` must be in lower case.
  std::optional<std::string> Option(const std::string& name) const;
  bool IsOn(const std::string& name, bool by_default) const;
  TimeZone zone() const { return zone_; }

  /// Parses a field. Returns nothing if the text does not fit the type.
  std::optional<Value> Read(std::string_view text, const DataType& type) const;
  std::string Write(const Value& value, const DataType& type) const;

  /// Throws kMalformedRecord for the record if the mode is FAILFAST, and otherwise does nothing.
  void ReportMalformed(std::string_view record, const DataType& type) const;

 private:
  std::optional<Value> ReadDatetime(std::string_view text, const DataType& type) const;

  Options options_;
  /// The date and timestamp patterns. A type without one is read as CAST reads it.
  std::map<TypeId, DatetimePattern> patterns_;
  TimeZone zone_;
};

}  // namespace mlv::kernels
