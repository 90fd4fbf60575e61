// Comments above the header. A line that starts with # may also be a header (`#id,name`) or a row (`#fff,white`), so
// what counts is whether it has as many fields as the rows below.

#include <fmt/format.h>

#include <optional>

#include "formats/csv/layout.h"
#include "formats/limits.h"
#include "formats/values/value_reader.h"

namespace mlv::formats {
namespace {

/// Returns the comment marker that `text` starts with, or an empty view.
std::string_view CommentMarkOf(std::string_view text) {
  for (const std::string_view mark : {"#", "%", "//"}) {
    if (text.starts_with(mark)) return mark;
  }
  return {};
}

/// The lines at the top of a file that start with one mark. Blank lines may stand between them.
struct MarkedLines {
  std::string_view text;
  std::string_view mark;
  size_t count = 0;
  /// The offsets of the first line, of the last line, and of whatever follows it.
  size_t first = 0;
  size_t last = 0;
  size_t end;

  MarkedLines(std::string_view all, size_t start) : text(all), end(start) {
    for (size_t offset = start; offset < text.size();) {
      const std::string_view line = LineAt(offset);
      if (line.size() > kLongestRow) break;
      if (!TrimBlanks(line).empty()) {
        if (mark.empty()) mark = CommentMarkOf(line);
        if (mark.empty() || !line.starts_with(mark)) break;
        if (count++ == 0) first = offset;
        last = offset;
        end = offset + line.size();
      }
      offset += line.size();
    }
  }

  /// Whether the line starts like a sentence or a separator: `# Source`, `##`, or the mark alone.
  bool IsProse(size_t offset) const {
    const std::string_view rest = LineAt(offset).substr(mark.size());
    return TrimBlanks(rest).empty() || rest.starts_with(' ') || rest.starts_with(mark);
  }

  bool HasWidth(size_t offset, const Dialect& dialect, size_t width) const {
    RowReader reader(text, offset, dialect);
    const CsvRow& row = reader.Read();
    return row.fault == RowFault::kNone && row.fields.size() == width;
  }

  /// Returns the offset of the first line that is not prose and has `width` fields, or else `end`.
  size_t FindRow(const Dialect& dialect, size_t width) const {
    for (size_t offset = first; offset < end; offset += LineAt(offset).size()) {
      if (LineAt(offset).starts_with(mark) && !IsProse(offset) && HasWidth(offset, dialect, width)) return offset;
    }
    return end;
  }

  /// The result includes the line end.
  std::string_view LineAt(size_t offset) const {
    const std::string_view rest = text.substr(offset, kLongestRow + 1);
    return rest.substr(0, StartOfNextLine(rest, 0));
  }
};

[[noreturn]] void RefuseAmbiguousComment(const CsvContext& csv, const MarkedLines& lines, size_t offset) {
  const auto skip_to = [&](size_t start) {
    return csv.inspection.Option("skipRows", std::to_string(csv.bytes.LineAt(start) - 1));
  };
  csv.bytes.RefuseAt(
      offset, "this line may be a comment, or the first of the table",
      fmt::format("If it is a comment, give {}. If it is not, give {}.",
                  lines.mark.size() == 1 ? csv.inspection.Option("comment", lines.mark) : skip_to(lines.end),
                  skip_to(offset)));
}

/// Returns the offset at which the table starts, among the marked lines or after them. `below` has the rows after them.
size_t FindStartOfTable(const CsvContext& csv, const MarkedLines& lines, const Dialect& dialect, const Sample& below) {
  const std::optional<bool> has_header = csv.options().header;
  const size_t width = FindCommonWidth(below).width;
  const FirstRow next = ClassifyFirstRow(csv, below);
  if (const size_t row = lines.FindRow(dialect, width); row < lines.end) {
    if (next == FirstRow::kNames) RefuseAmbiguousComment(csv, lines, row);
    return row;
  }
  if (lines.HasWidth(lines.last, dialect, width) && next != FirstRow::kNames) {
    // Some programs write their header as a comment.
    if (next == FirstRow::kValues && has_header != false) return lines.last;
    RefuseAmbiguousComment(csv, lines, lines.last);
  }
  // If the marked lines are rows, the fault is that the one below them has another width, and the survey will say so.
  if (!lines.IsProse(lines.last) && (below.size() == 1 || width == 1) && next != FirstRow::kNames) return lines.first;
  // A row of values would be lost if it were taken for the header.
  if (next == FirstRow::kValues && has_header == true) RefuseAmbiguousComment(csv, lines, lines.last);
  return lines.end;
}

}  // namespace

size_t SkipComments(const CsvContext& csv, size_t offset, const std::function<Dialect(size_t)>& guess_dialect) {
  const ReadOptions& options = csv.options();
  if (options.skip_rows || options.comment != '\0') return offset;
  const MarkedLines lines(csv.text, offset);
  if (lines.count == 0) return offset;
  const Dialect dialect = guess_dialect(lines.end);
  const Sample below = ReadSample(csv.text, lines.end, dialect);
  if (below.empty()) return offset;
  const size_t start = FindStartOfTable(csv, lines, dialect, below);
  if (start > lines.first) {
    csv.Note(fmt::format("The lines at the top that start with {} were taken for comments.", lines.mark));
  }
  return start;
}

}  // namespace mlv::formats
