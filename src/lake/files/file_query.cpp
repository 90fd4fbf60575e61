#include "lake/files/file_query.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/datetime_text.h"
#include "base/error_code.h"
#include "base/text.h"
#include "formats/declared_columns.h"
#include "formats/input_files.h"
#include "lake/files/queried_rows.h"

namespace mlv::lake {
namespace {

using engine::FileFormat;

constexpr std::array<const char*, 3> kFormatNames{"csv", "json", "parquet"};

// These options say how Databricks finds, paces and remembers files. They change no row, so they are ignored.
constexpr std::array kOptionsWithoutEffect{"backfillinterval",     "ignoremissingfiles", "maxbytespertrigger",
                                           "maxfileage",           "maxfilespertrigger", "mergeschema",
                                           "recursivefilelookup",  "schemalocation",     "useincrementallisting",
                                           "usemanagedfileevents", "usenotifications",   "usestrictglobber",
                                           "validateoptions"};

/// Consumes the options that only `read_files` has. The rest are for the file readers.
class QueryOptions {
 public:
  explicit QueryOptions(std::map<std::string, std::string> options) : rest_(std::move(options)) {
    for (const char* key : kOptionsWithoutEffect) rest_.erase(key);
  }

  std::optional<std::string> Take(std::string_view key) {
    auto option = rest_.extract(ToLower(key));
    return option ? std::optional(std::move(option.mapped())) : std::nullopt;
  }

  template <typename Result>
  std::optional<Result> TakeChoice(std::string_view key, const std::vector<std::pair<std::string, Result>>& choices) {
    const std::optional<std::string> value = Take(key);
    if (!value) return std::nullopt;
    std::vector<std::string> names;
    for (const auto& [name, result] : choices) {
      if (EqualsIgnoreCase(name, *value)) return result;
      names.push_back(name);
    }
    throw Error(ErrorCode::kInvalidProperty,
                fmt::format("the option {} must be one of {}, not {}", key, QuoteAll(names), QuoteString(*value)));
  }

  std::optional<bool> TakeSwitch(std::string_view key) {
    return TakeChoice<bool>(key, {{"true", true}, {"false", false}});
  }

  std::optional<int64_t> TakeInstant(std::string_view key, const std::string& zone) {
    const std::optional<std::string> text = Take(key);
    if (!text) return std::nullopt;
    if (const std::optional<int64_t> micros = ParseTimestamp(*text, TimeZone::Get(zone))) return micros;
    throw Error(ErrorCode::kInvalidProperty,
                fmt::format("the option {} must be a timestamp, not {}", key, QuoteString(*text)));
  }

  std::map<std::string, std::string>& rest() { return rest_; }

 private:
  std::map<std::string, std::string> rest_;
};

std::string DetectFormat(const Lake& lake, const std::string& location) {
  std::vector<std::string> found;
  for (size_t index = 0; index < kFormatNames.size(); ++index) {
    const auto format = static_cast<FileFormat>(index);
    if (formats::FormatOfName(location) == format) return kFormatNames.at(index);
  }
  for (size_t index = 0; index < kFormatNames.size(); ++index) {
    const auto format = static_cast<FileFormat>(index);
    const auto has_format = [&](const FoundFile& file) { return formats::FormatOfName(file.path) == format; };
    if (std::ranges::any_of(ListLocation(lake, location, format).files, has_format))
      found.emplace_back(kFormatNames.at(index));
  }
  if (found.size() == 1) return found[0];
  throw Error({.code = ErrorCode::kInvalidProperty,
               .message = fmt::format(
                   "{} has {}", location,
                   found.empty() ? "no file whose name tells its format" : "files of the formats " + QuoteAll(found)),
               .hint = "Name the format, as in format => 'csv'."});
}

void ReadColumnOptions(QueryOptions& options, FileQuery& query) {
  const std::optional<std::string> schema = options.Take("schema");
  const std::optional<std::string> hints = options.Take("schemaHints");
  query.is_complete = schema.has_value();
  if (schema || hints) query.declared = formats::ParseDeclaredColumns(schema ? *schema : *hints);
  using enum NewColumns;
  const auto mode = options.TakeChoice<NewColumns>("schemaEvolutionMode", {{"addNewColumns", kAdd},
                                                                           {"addNewColumnsWithTypeWidening", kAdd},
                                                                           {"rescue", kRescue},
                                                                           {"failOnNewColumns", kFail},
                                                                           {"none", kIgnore}});
  query.new_columns = mode.value_or(schema ? kIgnore : kAdd);
  query.rescued_column =
      options.Take("rescuedDataColumn").value_or(query.new_columns == kIgnore ? "" : "_rescued_data");
  // If there is a column for rescued values, no value is ignored.
  if (query.new_columns == kIgnore && !query.rescued_column.empty()) query.new_columns = kRescue;
  if (const std::optional<std::string> names = options.Take("partitionColumns")) {
    query.partition_columns.emplace();
    for (const std::string_view name : Split(*names, ',')) {
      if (!Trim(name).empty()) query.partition_columns->emplace_back(Trim(name));
    }
  }
}

void ReadFileOptions(QueryOptions& options, const std::string& zone, FileQuery& query) {
  query.name_pattern = options.Take("pathGlobFilter").value_or(options.Take("fileNamePattern").value_or(""));
  query.modified_after = options.TakeInstant("modifiedAfter", zone);
  query.modified_before = options.TakeInstant("modifiedBefore", zone);
  query.skips_existing_files = options.TakeSwitch("includeExistingFiles") == false;
  query.allows_overwrites = options.TakeSwitch("allowOverwrites") == true;
  const bool has_bad_records_path = options.Take("badRecordsPath").has_value();
  query.sets_bad_files_aside = options.TakeSwitch("ignoreCorruptFiles").value_or(has_bad_records_path);
  if (!EqualsIgnoreCase(options.Take("cleanSource").value_or("OFF"), "OFF")) ThrowUnsupported("the option cleanSource");
  // In either of these modes, a malformed row is an error that names its file and line.
  options.TakeChoice<bool>("mode", {{"PERMISSIVE", true}, {"FAILFAST", true}});
}

}  // namespace

FileQuery ParseFileQuery(const Lake& lake, const plan::FileRequest& request, const std::string& known_format) {
  if (Trim(request.files.path).empty()) throw Error(ErrorCode::kPathNotFound, "the path of the files is empty");
  FileQuery query{.location = NormalizeLocation(lake, request.files.path)};
  QueryOptions options(request.files.options);
  ReadColumnOptions(options, query);
  ReadFileOptions(options, request.time_zone, query);
  const std::optional<bool> infers_types = options.TakeSwitch("inferColumnTypes");

  std::map<std::string, std::string>& rest = options.rest();
  if (!rest.contains("format"))
    rest["format"] = known_format.empty() ? DetectFormat(lake, query.location) : known_format;
  for (const char* format : {"text", "binaryFile", "xml", "avro", "orc", "delta"}) {
    if (EqualsIgnoreCase(rest["format"], format))
      ThrowUnsupported(fmt::format("reading files of the format {} in FROM", format));
  }
  rest.emplace("timezone", request.time_zone);
  if (infers_types) rest.emplace("inferschema", *infers_types ? "true" : "false");
  query.options = formats::ParseReadOptions(rest);
  query.options.infers_as_spark = true;
  if (!query.options.header && query.options.format == FileFormat::kCsv) query.options.header = !query.is_complete;
  if (!query.rescued_column.empty()) query.options.rescued_column = kRescuedColumn;
  return query;
}

std::string RescuedColumnOf(const ast::FileRead& files) {
  QueryOptions options(files.options);
  FileQuery query;
  ReadColumnOptions(options, query);
  return query.rescued_column;
}

std::string FormatNameOf(const FileQuery& query) {
  // Workbooks are not among the formats that are detected.
  if (query.options.format == FileFormat::kExcel) return "excel";
  return kFormatNames.at(static_cast<size_t>(query.options.format.value()));
}

void ChooseFiles(const FileQuery& query, FolderListing& listing) {
  const auto is_unwanted = [&](const std::string& path) {
    return !query.name_pattern.empty() && !formats::MatchesGlob(query.name_pattern, path.substr(path.rfind('/') + 1));
  };
  std::erase_if(listing.passed_over, is_unwanted);
  std::erase_if(listing.files, [&](const FoundFile& file) {
    const int64_t modified = file.status.modified_micros;
    return is_unwanted(file.path) || (query.modified_after && modified <= *query.modified_after) ||
           (query.modified_before && modified >= *query.modified_before);
  });
}

}  // namespace mlv::lake
