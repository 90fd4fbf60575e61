#include "formats/csv/layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/text.h"
#include "formats/files/encoding.h"
#include "formats/limits.h"

namespace mlv::formats {
namespace {

/// Returns the number of fields if every row has as many and those from `first` on are blank, and otherwise 0.
size_t WidthWithBlankEnd(std::span<const SampleRow> rows, size_t first) {
  for (const SampleRow& row : rows) {
    if (row.fields.size() != rows[0].fields.size() || row.fields.size() <= first) return 0;
    const auto is_filled = [](const std::string& field) { return !Trim(field).empty(); };
    if (std::ranges::any_of(std::span(row.fields).subspan(first), is_filled)) return 0;
  }
  return rows.empty() ? 0 : rows[0].fields.size();
}

void NameFromHeader(Layout& layout, const Sample& sample) {
  layout.header = sample[0].fields;
  layout.start = sample[0].end;
  for (const std::string& cell : layout.header) {
    layout.names.emplace_back(Trim(cell));
    if (!layout.names.back().empty()) layout.least_fields = layout.names.size();
  }
  // One longer row among others more likely has a delimiter within a value.
  layout.most_fields =
      std::max(layout.names.size(), WidthWithBlankEnd(std::span(sample).subspan(1), layout.names.size()));
}

void NameByPosition(Layout& layout, const Sample& sample, const CsvContext& csv) {
  const InputRequest& request = csv.inspection.request();
  const auto is_sound = [](const SampleRow& row) { return !row.has_fault; };
  const auto first = std::ranges::find_if(sample, is_sound);
  const size_t width = first == sample.end() ? 1 : first->fields.size();
  for (const Field& field : request.declared) {
    if (!EqualsIgnoreCase(field.name, request.options.corrupt_record_column)) layout.names.push_back(field.name);
  }
  const bool are_numbered = layout.names.empty() || std::ranges::any_of(layout.names, [](const std::string& name) {
                              return name.starts_with("_c") && name.size() > 2 && IsDigit(name[2]);
                            });
  const size_t count = layout.names.size();
  const bool names_all =
      count == width || count == FindCommonWidth(sample).width || WidthWithBlankEnd(sample, count) > 0;
  if (!are_numbered && !names_all && request.options.corrupt_record_column.empty()) {
    csv.bytes.RefuseAt(sample[0].start,
                       Cause::WithoutValues(fmt::format("the row has {}, but {} names {}",
                                                        Counted(static_cast<int64_t>(width), "field"),
                                                        csv.inspection.SchemaOption(), count)),
                       "For a file without a header, name all columns, or type some as _c0, _c1 and so on.");
  }
  if (are_numbered) {
    layout.names.clear();
    for (size_t index = 0; index < width; ++index) layout.names.push_back(fmt::format("_c{}", index));
  }
  layout.start = sample[0].start;
  layout.least_fields = layout.names.size();
  layout.most_fields = std::max(layout.names.size(), WidthWithBlankEnd(sample, layout.names.size()));
}

std::string HintForFieldCount(const CsvRow& row, const Layout& layout, OptionStyle style) {
  if (row.text.starts_with('#')) {
    return fmt::format("If such lines are comments, give {}.", SpellOption(style, "comment", "#"));
  }
  return fmt::format(
      "A field that holds {} needs quotes. For another layout, give {}, {} or {}; to keep such rows, {}.",
      QuoteString(layout.dialect.delimiter), SpellOption(style, "delimiter"), SpellOption(style, "skipRows"),
      SpellOption(style, "skipLastRows"), SpellOption(style, "columnNameOfCorruptRecord"));
}

}  // namespace

RowFault Layout::FaultOf(const CsvRow& row) const {
  if (row.fault != RowFault::kNone) return row.fault;
  const std::span fields(row.fields);
  if (fields.size() < least_fields || fields.size() > most_fields) return RowFault::kFieldCount;
  for (size_t index = names.size(); index < fields.size(); ++index) {
    if (!Trim(fields[index]).empty()) return RowFault::kFieldCount;
  }
  if (header.size() < 2 || fields.size() != header.size() || fields[1] != header[1]) return RowFault::kNone;
  const bool repeats = fields[0].substr(StartOfText(fields[0])) == header[0] &&
                       std::ranges::equal(fields.subspan(1), std::span(header).subspan(1));
  return repeats ? RowFault::kRepeatedHeader : RowFault::kNone;
}

Layout FindLayout(const CsvContext& csv) {
  Layout layout{.end = csv.text.size()};
  layout.dialect = FindDialect(csv, layout.start);
  Sample sample = ReadSample(csv.text, layout.start, layout.dialect);
  if (sample.empty()) return {.start = layout.end, .end = layout.end};
  DropTitle(csv, sample);
  const InputRequest& request = csv.inspection.request();
  RowReader reader(csv.text, sample[0].start, layout.dialect);
  const CsvRow& first = reader.Read();
  const bool is_over_limit = first.fault == RowFault::kTooManyFields || first.fault == RowFault::kTooLong;
  if (is_over_limit || (sample[0].has_fault && request.options.header != false)) {
    RefuseRow(csv.bytes, first.start, layout, request.option_style);
  }
  if (!request.options.multi_line.has_value() && HasStrayQuotes(first, layout.dialect)) {
    RefuseStrayQuotes(csv, first.start);
  }
  if (HasHeader(csv, sample)) {
    NameFromHeader(layout, sample);
  } else {
    NameByPosition(layout, sample, csv);
  }
  return layout;
}

void RefuseRow(const FileBytes& bytes, size_t offset, const Layout& layout, OptionStyle style) {
  RowReader reader(bytes.view().substr(0, layout.end), offset, layout.dialect);
  const CsvRow& row = reader.Read();
  const RowFault fault = layout.FaultOf(row);
  if (fault == RowFault::kTooLong) {
    RefuseOverLimit(bytes.NameLineAt(offset),
                    fmt::format("the row is longer than the limit of {} MB", kLongestRowMegabytes));
  }
  if (fault == RowFault::kTooManyFields) {
    RefuseOverLimit(bytes.NameLineAt(offset),
                    "the row has more fields than the limit of " + WithThousands(kMostColumns));
  }
  if (fault == RowFault::kRepeatedHeader) bytes.RefuseAt(offset, "the header is repeated", "Remove this line.");
  if (fault == RowFault::kNulByte) {
    bytes.RefuseAt(offset, "the text holds a NUL byte",
                   fmt::format("The file may be damaged or not text, or may need {}.", SpellOption(style, "encoding")));
  }
  if (fault == RowFault::kFieldCount) {
    bytes.RefuseAt(
        offset,
        Cause::WithoutValues(fmt::format("the row has {}, but the {} has {}", Counted(std::ssize(row.fields), "field"),
                                         layout.header.empty() ? "first row" : "header", layout.names.size())),
        HintForFieldCount(row, layout, style));
  }
  const std::string hint = fmt::format("Double each quote inside a quoted field, or give {} or an empty value for {}.",
                                       SpellOption(style, "escape"), SpellOption(style, "quote"));
  if (fault == RowFault::kTextAfterQuote) bytes.RefuseAt(offset, "a quoted field is followed by more text", hint);
  if (layout.dialect.multi_line && layout.end - offset > kLongestRow) {
    bytes.RefuseAt(
        offset, fmt::format("a quote opens a field and is not closed within the limit of {} MB", kLongestRowMegabytes),
        hint);
  }
  if (layout.dialect.multi_line) bytes.RefuseAt(offset, "a quote opens a field and is never closed", hint);
  bytes.RefuseAt(offset, "a quote opens a field and is not closed on its line",
                 fmt::format("If fields hold line breaks, give {}.", SpellOption(style, "multiLine", "true")));
}

}  // namespace mlv::formats
