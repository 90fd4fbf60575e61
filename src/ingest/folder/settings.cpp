#include "ingest/folder/settings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error_code.h"
#include "base/text.h"
#include "formats/declared_columns.h"
#include "lake/files/location.h"
#include "lake/hashes.h"

namespace mlv::ingest {
namespace {

using OptionMap = std::map<std::string, std::string>;

/// `names` stand in the order of the enumerators.
template <typename Enum>
std::optional<Enum> ChoiceOf(const delta::Properties& properties, std::string_view key,
                             const std::vector<std::string>& names) {
  for (const auto& [name, value] : properties) {
    if (!EqualsIgnoreCase(name, key)) continue;
    const auto found = std::ranges::find(names, ToUpper(value));
    if (found != names.end()) return static_cast<Enum>(found - names.begin());
    throw Error(ErrorCode::kInvalidProperty,
                fmt::format("{} must be one of {}, not {}", key, fmt::join(names, ", "), QuoteString(value)));
  }
  return std::nullopt;
}

bool HasOption(const OptionMap& options, std::string_view key) {
  return std::ranges::any_of(options, [&](const auto& pair) { return EqualsIgnoreCase(pair.first, key); });
}

std::string ExtractOption(OptionMap& options, std::string_view key) {
  const auto found = std::ranges::find_if(options, [&](const auto& pair) { return EqualsIgnoreCase(pair.first, key); });
  return found == options.end() ? "" : options.extract(found).mapped();
}

[[noreturn]] void ThrowMissingOption(std::string_view key) {
  throw Error({.code = ErrorCode::kInvalidProperty,
               .message = fmt::format("a view of files needs the option '{}'", key),
               .hint = "Write OPTIONS ('format' = 'csv', 'path' = 'Files/orders/', 'header' = 'true')."});
}

FolderSettings SettingsOfOptions(OptionMap options) {
  FolderSettings settings{.location = ExtractOption(options, "path")};
  if (settings.location.empty()) ThrowMissingOption("path");
  if (const std::string schema = ExtractOption(options, "schema"); !schema.empty())
    settings.declared = formats::ParseDeclaredColumns(schema);
  settings.options = formats::ParseReadOptions(options);
  if (!settings.options.format) ThrowMissingOption("format");
  // These are Fabric's defaults. Without the second, one stray quote would put the lines after it in a corrupt record.
  if (!settings.options.header && settings.options.format == engine::FileFormat::kCsv) settings.options.header = false;
  if (!settings.options.corrupt_record_column.empty() && !HasOption(options, "multiLine"))
    settings.options.multi_line = false;
  return settings;
}

}  // namespace

FolderModes ModesOf(const delta::Properties& view) {
  return {
      .refresh = ChoiceOf<FolderMode>(view, "refresh_mode", {"APPEND_ONLY", "FULL", "MIRROR"}),
      .schema = ChoiceOf<SchemaMode>(view, "schema_mode", {"DYNAMIC", "FIXED"}).value_or(SchemaMode::kDynamic),
      .changed_files = ChoiceOf<ChangedFiles>(view, lake::kChangedFilesProperty, {"FAIL", "REPLACE", "IGNORE"})
                           .value_or(ChangedFiles::kFail),
      .repeated_files = ChoiceOf<RepeatedFiles>(view, lake::kRepeatedFilesProperty, {"FAIL", "MOVED", "NEW"})
                            .value_or(RepeatedFiles::kFail),
      .bad_files = ChoiceOf<BadFiles>(view, lake::kBadFilesProperty, {"FAIL", "SET_ASIDE"}).value_or(BadFiles::kFail)};
}

lake::FileClause MakeFileClause(const lake::Lake& lake, OptionMap options) {
  std::string location = lake::NormalizeLocation(lake, SettingsOfOptions(options).location);
  return {.location = std::move(location), .options = std::move(options)};
}

FolderSettings SettingsOf(const lake::Definition& view, const delta::Properties& properties) {
  const lake::FileClause& files = view.files.value();
  FolderSettings settings = SettingsOfOptions(files.options);
  settings.location = files.location;
  if (!HasOption(files.options, "timeZone")) settings.options.time_zone = view.settings.time_zone;
  settings.modes = ModesOf(properties);
  OptionMap reading{{"timezone", settings.options.time_zone}};
  for (const auto& [key, value] : files.options) reading[ToLower(key)] = value;
  reading.erase("path");
  std::string text;
  for (const auto& [key, value] : reading) text += key + QuoteString(value);
  settings.options_hash = lake::HashText(text);
  return settings;
}

FolderSettings SettingsOf(const lake::Lake& lake, const lake::Object& view, const lake::FolderRead& read) {
  if (read.slot.empty()) return SettingsOf(view.RequireDefinition(), view.properties);
  const lake::FileQuery query = lake::ParseFileQuery(lake, read.request, read.known_format);
  FolderModes modes = ModesOf(view.properties);
  modes.refresh = read.flow ? FolderMode::kAppendOnly : FolderMode::kMirror;
  if (query.allows_overwrites) modes.changed_files = ChangedFiles::kReplace;
  if (query.sets_bad_files_aside) modes.bad_files = BadFiles::kSetAside;
  return {.location = query.location,
          .options = query.options,
          .declared = query.declared,
          .modes = modes,
          .options_hash = lake::HashText(fmt::format("{} {}", read.request.files.options, read.request.time_zone)),
          .slot = read.slot,
          .query = query,
          .flow = read.flow};
}

lake::FolderListing ListFiles(const lake::Lake& lake, const FolderSettings& settings) {
  lake::FolderListing listing = lake::ListLocation(lake, settings.location, settings.options.format.value());
  if (settings.query) lake::ChooseFiles(*settings.query, listing);
  return listing;
}

}  // namespace mlv::ingest
