#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/datetime_pattern.h"
#include "kernels/rows.h"

namespace mlv::kernels {

/// The options of a function for CSV or XML, and how they have it read and write a field that is not nested.
class RecordFormat {
 public:
  /// The options are the map that follows `count` other arguments, if there is one.
  RecordFormat(const Arguments& arguments, size_t count, PatternUse use);

  /// `name` is in lower case.
  std::optional<std::string> Option(const std::string& name) const;
  bool IsOn(const std::string& name, bool by_default) const;

  /// Empty if the text does not fit the type.
  std::optional<Value> Read(std::string_view text, const DataType& type) const;
  std::string Write(const Value& value, const DataType& type) const;

  /// Throws in the mode FAILFAST.
  void ReportMisfit(std::string_view record, const DataType& type) const;

 private:
  std::map<std::string, std::string> options_;
  /// Without one, text is read as CAST reads it.
  std::map<TypeId, DatetimePattern> patterns_;
  TimeZone zone_;
};

}  // namespace mlv::kernels
