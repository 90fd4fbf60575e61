#include "formats/csv/sample.h"

#include <algorithm>
#include <map>

#include "formats/values/value_reader.h"

namespace mlv::formats {

size_t SampleRow::Filled() const {
  return static_cast<size_t>(
      std::ranges::count_if(fields, [](const std::string& field) { return !TrimBlanks(field).empty(); }));
}

Sample ReadSample(std::string_view bytes, size_t offset, const Dialect& dialect) {
  constexpr size_t kMostRows = 100;
  // The sample is a copy, so a file of very long rows gives fewer of them.
  constexpr size_t kMostBytes = size_t{16} << 20U;
  size_t copied_bytes = 0;
  Sample sample;
  bool follows_blank_row = false;
  for (RowReader reader(bytes, offset, dialect); reader.offset() < bytes.size() && sample.size() < kMostRows;) {
    const CsvRow& row = reader.Read();
    if (row.fault == RowFault::kTooLong) {
      sample.push_back({.start = row.start, .end = reader.offset(), .fields = {""}, .has_fault = true});
    } else if (!row.IsBlank()) {
      copied_bytes += row.text.size();
      sample.push_back({.start = row.start,
                        .end = reader.offset(),
                        .fields = {row.fields.begin(), row.fields.end()},
                        .has_quotes = row.has_quotes,
                        .has_fault = row.fault != RowFault::kNone,
                        .follows_blank_row = follows_blank_row});
    }
    follows_blank_row = row.IsBlank();
    if (copied_bytes > kMostBytes && sample.size() > 1) break;
  }
  return sample;
}

CommonWidth FindCommonWidth(const Sample& sample) {
  std::map<size_t, size_t> counts;
  CommonWidth common;
  for (const SampleRow& row : sample) {
    if (row.has_fault || row.fields.size() < 2) continue;
    const size_t count = ++counts[row.fields.size()];
    if (count >= common.rows) common = {.width = row.fields.size(), .rows = count};
  }
  return common;
}

}  // namespace mlv::formats
