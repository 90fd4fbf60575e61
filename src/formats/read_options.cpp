#include "formats/read_options.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

#include "base/datetime_pattern.h"
#include "base/error_code.h"
#include "base/text.h"
#include "base/time_zone.h"
#include "base/value_text.h"
#include "formats/files/encoding.h"

namespace mlv::formats {
namespace {

constexpr auto kReadOptionSpecs = std::to_array<ReadOptionSpec>({
    {"format", "--file-format", "NAME", "csv, tsv, json, jsonl, parquet or excel"},
    {"header", "--header", "", "Whether the first row names the columns"},
    {"sheet", "--sheet", "NAME", "Which sheet of a workbook to read"},
    {"delimiter", "--delimiter", "TEXT", "What stands between fields; \\t is a tab"},
    {"encoding", "--encoding", "NAME", "Such as UTF-8, windows-1251 or Shift_JIS"},
    {"skipRows", "--skip-rows", "N", "Lines to pass over at the top of each file"},
    {"skipLastRows", "--skip-last-rows", "N", "Lines to pass over at the end of each file, besides blank ones"},
    {"keepTotals", "--keep-totals", "", "Whether a row that adds up the others is data"},
    {"quote", "--quote", "CHARACTER", "What encloses a field; '' for nothing"},
    {"escape", "--escape", "CHARACTER", "What precedes a quote within a quoted field"},
    {"comment", "--comment", "CHARACTER", "What starts a line that is not a row"},
    {"multiLine", "--multi-line", "", "Whether a quoted field may hold line breaks"},
    {"nullValue", "--null-value", "TEXT", "What stands for NULL, besides an empty field"},
    {"decimalMark", "--decimal-mark", ".|,", "What precedes a number's fraction"},
    {"dateOrder", "--date-order", "dmy|mdy", "Whether 03/04/2024 is in April or in March"},
    {"dateFormat", "--date-format", "PATTERN", "Such as dd/MM/yy"},
    {"timestampFormat", "--timestamp-format", "PATTERN", "Such as 'dd/MM/yy HH.mm'"},
    {"timeZone", "--time-zone", "ZONE", "Of times that name none; by default UTC"},
    {"ignoreLeadingWhiteSpace", "--ignore-leading-white-space", "", "Whether to drop the blanks before values"},
    {"ignoreTrailingWhiteSpace", "--ignore-trailing-white-space", "", "Whether to drop the blanks after values"},
    {"inferSchema", "--infer-schema", "", "Otherwise columns without a given type are STRING"},
    {"columnNameOfCorruptRecord", "--column-name-of-corrupt-record", "NAME",
     "Keep malformed CSV rows, with their text in this column"},
});

/// Returns Spark's name for an option, however the user spelled it.
std::string_view FindOptionKey(const std::string& key) {
  if (EqualsIgnoreCase(key, "sep")) return "delimiter";
  if (EqualsIgnoreCase(key, "charset")) return "encoding";
  if (EqualsIgnoreCase(key, "mode")) {
    throw Error({.code = ErrorCode::kInvalidProperty,
                 .message = "the option 'mode' is not supported, since no row is ever dropped or emptied unseen",
                 .hint = "A malformed row is an error. To keep it instead, set 'columnNameOfCorruptRecord'."});
  }
  std::vector<std::string> keys;
  for (const ReadOptionSpec& spec : kReadOptionSpecs) {
    if (EqualsIgnoreCase(key, spec.key)) return spec.key;
    keys.emplace_back(spec.key);
  }
  const std::string nearest = SuggestNames(key, keys);
  throw Error({.code = ErrorCode::kInvalidProperty,
               .message = "there is no option " + QuoteString(key),
               .hint = nearest.empty() ? fmt::format("The options are {}.", QuoteAll(keys)) : nearest});
}

/// The options that were given. Each Read method leaves its target as it is if its option is not among them.
class OptionValues {
 public:
  OptionValues(const std::map<std::string, std::string>& options, OptionStyle style) : style_(style) {
    for (const auto& [key, value] : options) {
      const auto [entry, is_new] = values_.emplace(FindOptionKey(key), value);
      Require(is_new || entry->second == value, entry->first, "given once");
    }
  }

  const std::string* Find(std::string_view key) const {
    const auto found = values_.find(key);
    return found == values_.end() ? nullptr : &found->second;
  }

  void Require(bool is_valid, std::string_view key, std::string_view wanted) const {
    if (is_valid) return;
    const std::string* value = Find(key);
    throw Error(ErrorCode::kInvalidProperty,
                fmt::format("{} must be {}{}", SpellOption(style_, key), wanted,
                            value != nullptr ? ", not " + QuoteString(*value) : std::string()));
  }

  void ReadText(std::string_view key, std::string& target) const {
    if (const std::string* value = Find(key)) target = *value;
  }

  template <typename Target>
  void ReadChoice(std::string_view key, Target& target, std::string_view wanted,
                  const std::map<std::string, Target>& choices) const {
    const std::string* value = Find(key);
    if (value == nullptr) return;
    const auto found = choices.find(ToLower(*value));
    Require(found != choices.end(), key, wanted);
    target = found->second;
  }

  template <typename Target>
  void ReadSwitch(std::string_view key, Target& target) const {
    ReadChoice(key, target, "true or false", {{"true", true}, {"false", false}});
  }

  template <typename Target>
  void ReadCharacter(std::string_view key, Target& target) const {
    const std::string* value = Find(key);
    if (value == nullptr) return;
    Require(value->size() <= 1 && *value != "\n" && *value != "\r", key, "one ASCII character, or empty");
    target = value->empty() ? '\0' : value->front();
  }

  void ReadCount(std::string_view key, std::optional<size_t>& target) const {
    const std::string* value = Find(key);
    if (value == nullptr) return;
    Require(ParseInteger(*value).value_or(-1) >= 0, key, "a whole number");
    target = ParseInteger(*value);
  }

  void ReadPattern(std::string_view key, std::string& target) const {
    ReadText(key, target);
    try {
      CompileDatetimePattern(target, PatternUse::kParse);
    } catch (const Error& error) {
      throw Error({.code = ErrorCode::kInvalidProperty,
                   .message = fmt::format("{}: {}", SpellOption(style_, key), error.message()),
                   .hint = error.details().hint});
    }
  }

 private:
  OptionStyle style_;
  std::map<std::string_view, std::string> values_;
};

std::string UnescapeDelimiter(std::string_view text) {
  std::string delimiter;
  for (size_t index = 0; index < text.size(); ++index) {
    const bool is_tab = text.substr(index).starts_with("\\t");
    delimiter += is_tab ? '\t' : text[index];
    if (is_tab || text.substr(index).starts_with("\\\\")) ++index;
  }
  return delimiter;
}

void ReadLayoutOptions(const OptionValues& values, ReadOptions& options) {
  values.ReadSwitch("header", options.header);
  values.ReadSwitch("multiLine", options.multi_line);
  values.ReadSwitch("ignoreLeadingWhiteSpace", options.ignore_leading_blanks);
  values.ReadSwitch("ignoreTrailingWhiteSpace", options.ignore_trailing_blanks);
  values.ReadCharacter("quote", options.quote);
  values.ReadCharacter("escape", options.escape);
  values.ReadCharacter("comment", options.comment);
  values.ReadText("columnNameOfCorruptRecord", options.corrupt_record_column);
  if (const std::string* delimiter = values.Find("delimiter")) {
    options.delimiter = UnescapeDelimiter(*delimiter);
    const std::string forbidden{'\n', '\r', options.quote};
    values.Require(!delimiter->empty() && delimiter->find_first_of(forbidden) == std::string::npos, "delimiter",
                   "some text without quotes or line breaks");
  }
  values.ReadCount("skipRows", options.skip_rows);
  values.ReadCount("skipLastRows", options.skip_last_rows);
  values.ReadSwitch("keepTotals", options.keep_totals);
}

void ReadValueOptions(const OptionValues& values, ReadOptions& options) {
  values.ReadSwitch("inferSchema", options.infer_schema);
  values.ReadText("nullValue", options.null_value);
  values.ReadPattern("dateFormat", options.date_format);
  values.ReadPattern("timestampFormat", options.timestamp_format);
  values.ReadChoice("decimalMark", options.decimal_mark, "a point or a comma", {{".", '.'}, {",", ','}});
  values.ReadChoice("dateOrder", options.date_order, "dmy or mdy",
                    {{"dmy", DateOrder::kDayFirst}, {"mdy", DateOrder::kMonthFirst}});
  values.ReadText("timeZone", options.time_zone);
  values.Require(TimeZone::Find(options.time_zone).has_value(), "timeZone", "a zone such as Europe/Paris or +01:00");
}

}  // namespace

ReadOptions ParseReadOptions(const std::map<std::string, std::string>& options, OptionStyle style) {
  using enum engine::FileFormat;
  const OptionValues values(options, style);
  ReadOptions result;
  values.ReadChoice("format", result.format, "csv, tsv, json, jsonl, parquet or excel",
                    {{"csv", kCsv},
                     {"tsv", kCsv},
                     {"json", kJson},
                     {"jsonl", kJson},
                     {"parquet", kParquet},
                     {"excel", kExcel},
                     {"xlsx", kExcel}});
  if (result.format && EqualsIgnoreCase(*values.Find("format"), "tsv")) result.delimiter = "\t";
  values.ReadText("sheet", result.sheet);
  values.ReadText("encoding", result.encoding);
  values.Require(result.encoding.empty() || IsKnownEncoding(result.encoding), "encoding",
                 "an encoding such as UTF-8 or windows-1252");
  ReadLayoutOptions(values, result);
  ReadValueOptions(values, result);
  return result;
}

std::span<const ReadOptionSpec> ReadOptionSpecs() { return kReadOptionSpecs; }

std::string SpellOption(OptionStyle style, std::string_view key, std::string_view value) {
  if (style == OptionStyle::kSql) {
    return fmt::format("the option '{}'{}", key, value.empty() ? "" : " = " + QuoteString(value));
  }
  const ReadOptionSpec& spec = *std::ranges::find(kReadOptionSpecs, key, &ReadOptionSpec::key);
  if (value.empty() || value == "true") return std::string(spec.flag);
  if (value == "false") return fmt::format("--no-{}", spec.flag.substr(2));
  const bool is_word = std::ranges::all_of(value, [](unsigned char byte) { return std::isalnum(byte) != 0; });
  return fmt::format("{0} {1}{2}{1}", spec.flag, is_word ? "" : "'", value);
}

}  // namespace mlv::formats
