#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "base/scanning.h"
#include "formats/csv/layout.h"
#include "formats/files/encoding.h"

namespace mlv::formats {
namespace {

std::string DelimiterName(const std::string& delimiter) {
  if (delimiter == ",") return "commas";
  if (delimiter == ";") return "semicolons";
  return delimiter == "\t" ? "tabs" : QuoteString(delimiter);
}

/// Consumes a first line such as Excel's `sep=;`, and returns its delimiter. Returns "" if there is no such line.
std::string TakeSeparatorLine(std::string_view bytes, size_t& offset) {
  std::string_view line = bytes.substr(offset, 8);
  const bool is_quoted = ConsumePrefix(line, "\"");
  if ((!ConsumePrefix(line, "sep=") && !ConsumePrefix(line, "SEP=")) || line.empty()) return {};
  std::string delimiter(1, line[0]);
  line.remove_prefix(std::min<size_t>(line.size(), is_quoted ? 2 : 1));
  const bool ends = line.empty() || line[0] == '\n' || line[0] == '\r' || line[0] == delimiter[0];
  if (!ends || delimiter == "\n" || delimiter == "\r") return {};
  offset = StartOfNextLine(bytes, offset);
  return delimiter;
}

struct Candidate {
  Dialect dialect;
  CommonWidth common;
  Sample sample;
  /// Another delimiter that splits the rows equally well, if there is one.
  std::string rival;
};

/// Whether the delimiter splits more than a few rows, which in a file of one column may hold any character.
bool SplitsEnoughRows(const Candidate& candidate) {
  const auto& [width, rows] = candidate.common;
  if (rows == 0) return false;
  const Sample& sample = candidate.sample;
  const auto table = std::ranges::find(sample, width, [](const SampleRow& row) { return row.fields.size(); });
  return sample[0].fields.size() > 1 || (rows >= 2 && static_cast<std::ptrdiff_t>(rows * 2) > sample.end() - table);
}

/// Whether the commas that another delimiter leaves in the fields are those of numbers and sentences.
bool CommasBelongToValues(const Sample& sample) {
  for (const SampleRow& row : sample) {
    for (const std::string& field : row.fields) {
      for (size_t at = field.find(','); at != std::string::npos; at = field.find(',', at + 1)) {
        if (field[at + 1] != ' ' && (at == 0 || !IsDigit(field[at - 1]) || !IsDigit(field[at + 1]))) return false;
      }
    }
  }
  return true;
}

/// Whether `next` splits the rows better than `best`. Returns nothing if both are equally good.
std::optional<bool> IsBetterSplit(const Candidate& next, const Candidate& best) {
  if (!SplitsEnoughRows(next)) return false;
  if (next.common.rows != best.common.rows) return next.common.rows > best.common.rows;
  if (next.dialect.delimiter == "\t") return true;
  if (best.dialect.delimiter == "," && CommasBelongToValues(next.sample)) return true;
  if (next.common.width != best.common.width) return next.common.width > best.common.width;
  return std::nullopt;
}

bool HasFaults(const Sample& sample) { return std::ranges::any_of(sample, &SampleRow::has_fault); }

Candidate TryDialect(const CsvContext& csv, size_t offset, Dialect dialect) {
  Sample sample = ReadSample(csv.text, offset, dialect);
  if (HasFaults(sample) && !csv.options().escape) {
    Dialect escaping = dialect;
    escaping.escape = '\\';
    if (Sample escaped = ReadSample(csv.text, offset, escaping); !HasFaults(escaped)) {
      return {escaping, FindCommonWidth(escaped), std::move(escaped)};
    }
  }
  return {std::move(dialect), FindCommonWidth(sample), std::move(sample)};
}

Candidate GuessDelimiter(const CsvContext& csv, size_t offset, Dialect dialect) {
  constexpr size_t kBytesSearched = 1U << 16U;
  Candidate best = TryDialect(csv, offset, dialect);
  for (const char* delimiter : {";", "|", "\t"}) {
    if (csv.text.substr(offset, kBytesSearched).find(delimiter) == std::string_view::npos) continue;
    dialect.delimiter = delimiter;
    Candidate next = TryDialect(csv, offset, dialect);
    const std::optional<bool> is_better = IsBetterSplit(next, best);
    if (!is_better) best.rival = delimiter;
    if (is_better == true) best = std::move(next);
  }
  return best;
}

bool HasBlankAfterEachDelimiter(const Sample& sample) {
  bool has_any = false;
  for (const SampleRow& row : sample) {
    for (size_t index = 1; index < row.fields.size(); ++index) {
      const bool has_blank = row.fields[index].starts_with(' ');
      if (!has_blank && !row.fields[index].empty() && !row.has_quotes) return false;
      has_any = has_any || (has_blank && !row.has_quotes);
    }
  }
  return has_any;
}

}  // namespace

Dialect FindDialect(const CsvContext& csv, size_t& offset) {
  const ReadOptions& options = csv.options();
  const std::string_view bytes = csv.text;
  offset = StartOfText(bytes);
  for (size_t line = 0; line < options.skip_rows.value_or(0) && offset < bytes.size(); ++line) {
    offset = StartOfNextLine(bytes, offset);
  }
  const std::string announced = TakeSeparatorLine(bytes, offset);
  const std::string& given = options.delimiter.empty() ? announced : options.delimiter;
  const Dialect plain{.delimiter = given.empty() ? "," : given,
                      .quote = options.quote,
                      .escape = options.escape == options.quote ? '\0' : options.escape.value_or('\0'),
                      .comment = options.comment,
                      .multi_line = options.multi_line.value_or(true),
                      .trims_leading = options.ignore_leading_blanks.value_or(false),
                      .trims_trailing = options.ignore_trailing_blanks,
                      .pads_quotes = options.ignore_leading_blanks.value_or(true)};
  const auto guess = [&](size_t start) {
    return given.empty() ? GuessDelimiter(csv, start, plain) : TryDialect(csv, start, plain);
  };
  offset = SkipComments(csv, offset, [&](size_t start) { return guess(start).dialect; });
  auto [dialect, common, sample, rival] = guess(offset);
  if (!rival.empty()) {
    csv.bytes.RefuseAt(sample[0].start,
                       fmt::format("the fields may be separated by {} or by {}", DelimiterName(dialect.delimiter),
                                   DelimiterName(rival)),
                       fmt::format("Say which with {}.", csv.inspection.Option("delimiter")));
  }
  const bool is_expected = dialect.delimiter == (ToLower(csv.file.name).find(".tsv") != std::string::npos ? "\t" : ",");
  if (!announced.empty()) csv.Note("The sep= line is not a row.");
  if (options.delimiter.empty() && !is_expected && common.rows > 0) {
    csv.Note(fmt::format("Fields are separated by {}.", DelimiterName(dialect.delimiter)));
  }
  if (dialect.escape != plain.escape) csv.Note("A backslash was taken to escape a quote.");
  if (!options.ignore_leading_blanks && HasBlankAfterEachDelimiter(sample)) {
    dialect.trims_leading = true;
    csv.Note("The blanks after the delimiters were dropped.");
  }
  return dialect;
}

}  // namespace mlv::formats
