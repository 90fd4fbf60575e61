#include "exchange/import.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <sstream>
#include <utility>

#include "base/error_code.h"
#include "base/text.h"
#include "base/text_file.h"
#include "exchange/sql_text.h"
#include "project/config.h"
#include "schedule/timetable.h"
#include "sql/parser.h"
#include "statements/variables.h"
#include "storage/place.h"

namespace mlv::exchange {
namespace {

std::string TomlText(const toml::node& node) {
  std::ostringstream text;
  text << toml::toml_formatter(node, toml::format_flags::allow_unicode_strings);
  return text.str();
}

std::string TomlLine(std::string_view key, const std::string& text) {
  return fmt::format("{} = {}\n", key, TomlText(toml::value(ToValidUtf8(text))));
}

toml::table TomlOfSchedule(const schedule::Schedule& schedule) {
  toml::table table{{"when", schedule::TriggerSql(schedule.trigger)}, {"time_zone", schedule.time_zone}};
  toml::array selectors;
  selectors.insert(selectors.cend(), schedule.selectors.begin(), schedule.selectors.end());
  if (!selectors.empty()) table.insert("select", selectors);
  if (schedule.is_full) table.insert("full", true);
  if (schedule.is_atomic) table.insert("atomic", true);
  if (!schedule.is_enabled) table.insert("enabled", false);
  return table;
}

std::string TomlSection(std::string_view name, const project::Variables& entries) {
  toml::table table;
  for (const auto& [key, value] : entries) table.insert(key, value);
  return entries.empty() ? "" : fmt::format("\n{}\n", TomlText(toml::table{{name, table}}));
}

std::string DefaultsText(const project::Config& defaults) {
  return (defaults.schema == lake::kDefaultSchema ? "" : TomlLine("schema", defaults.schema)) +
         TomlSection("settings", defaults.settings) + TomlSection("variables", defaults.common.variables);
}

std::string OutcomeOfWriting(const std::filesystem::path& file, const std::string& text) {
  if (!storage::Place::Parse(file.string()).Exists()) return "created";
  try {
    return ReadTextFile(file.string(), file.string()) == text ? "unchanged" : "replaced";
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kInvalidFile) throw;
    return "replaced";
  }
}

}  // namespace

Import::Import(std::filesystem::path folder) : folder_(std::move(folder)) {
  const std::filesystem::path file = folder_ / project::kConfigFile;
  has_config_ = storage::Place::Parse(file.string()).Exists();
  if (has_config_) lakehouse_ = project::ReadConfigFile(file).lakehouse;
}

void Import::AddFile(const std::string& path, const std::string& sql, const std::string& origin) {
  Add(path, {.text = sql, .origin = origin});
}

void Import::CopyFile(const std::string& path, const std::string& text, const std::string& origin) {
  Add(path, {.text = text, .origin = origin, .is_copy = true});
}

void Import::Add(const std::string& path, File file) {
  if (!file.is_copy) file.text = WithoutCarriageReturns(file.text) + "\n";
  if (!disputed_.contains(path)) {
    const auto [first, is_new] = files_.try_emplace(path, file);
    if (is_new) return;
    const File& other = first->second;
    if (file.is_copy ? other.text == file.text
                     : other.schema == file.schema && sql::CanonicalSql(other.text) == sql::CanonicalSql(file.text))
      return;
    disputed_.insert(files_.extract(first));
  }
  Fail(Error({.code = ErrorCode::kTableExists,
              .message = fmt::format("{} is left out, since it has one definition in {} and another in {}", path,
                                     disputed_.at(path).origin, file.origin),
              .hint = "Import only the one that counts."}));
}

void Import::AddDeclaration(const lake::ObjectName& name, statements::SessionState session, const std::string& sql,
                            const std::string& origin) {
  const std::string schema = std::exchange(session.schema, lake::kDefaultSchema);
  Add(fmt::format("views/{}/{}.sql", name.schema, name.name),
      {.text = SessionChangeSql({}, session) + sql, .origin = origin, .schema = schema});
}

// A schema that is named like the lakehouse must be qualified, since that name alone would mean the default schema.
std::string Import::UseSql(const std::string& schema) const {
  if (schema == (defaults_ ? defaults_->schema : lake::kDefaultSchema)) return "";
  return fmt::format("USE {}{};\n", EqualsIgnoreCase(schema, lakehouse_) ? QuoteIfNeeded(lakehouse_) + "." : "",
                     QuoteIfNeeded(schema));
}

void Import::OfferName(const std::string& name) {
  if (name_.empty()) name_ = name;
}

void Import::OfferLake(const std::string& location) {
  if (!lake_.empty()) return;
  lake_ = location;
  if (!location.starts_with('/')) return;
  const std::filesystem::path relative = std::filesystem::proximate(location, std::filesystem::absolute(folder_));
  // Use a relative path only for a lake near the project, since a distant one does not move with it.
  if (!relative.generic_string().starts_with("../../")) lake_ = relative.generic_string();
}

bool Import::OfferLakehouse(const std::string& lakehouse) {
  if (!has_config_ && lakehouse_.empty()) lakehouse_ = lakehouse;
  return EqualsIgnoreCase(lakehouse_, lakehouse);
}

void Import::OfferDefaults(const project::Config& defaults, const std::string& origin) {
  if (!has_config_ && !defaults_) {
    defaults_ = defaults;
    return;
  }
  Warn(fmt::format("{}: passed over its schema and configuration, since {} has others; compare them", origin,
                   project::kConfigFile));
}

bool Import::OfferSchedule(const schedule::Schedule& schedule) {
  return !has_config_ && schedules_.try_emplace(schedule.name, schedule).second;
}

void Import::NoteLakehouse(const std::string& lakehouse, const std::string& origin) {
  if (first_lakehouse_.empty()) first_lakehouse_ = lakehouse_.empty() ? lakehouse : lakehouse_;
  if (EqualsIgnoreCase(first_lakehouse_, lakehouse)) return;
  Warn(fmt::format("{}: its lakehouse {} and {} become one lake, where tables of the same name are the same table",
                   origin, Quote(lakehouse), Quote(first_lakehouse_)));
}

std::string Import::ConfigText() const {
  const std::string folder_name = storage::Place::Parse(folder_.string()).name();
  std::string text = TomlLine("name", name_.empty() && !folder_name.empty() ? folder_name : name_);
  if (!lakehouse_.empty()) text += TomlLine("lakehouse", lakehouse_);
  text += TomlLine("lake", lake_.empty() ? "lake" : statements::EscapeVariables(lake_));
  if (defaults_) text += DefaultsText(*defaults_);
  toml::table schedules;
  for (const auto& [name, schedule] : schedules_) schedules.insert(name, TomlOfSchedule(schedule));
  return schedules.empty() ? text : fmt::format("{}\n{}\n", text, TomlText(toml::table{{"schedules", schedules}}));
}

std::vector<WrittenFile> Import::Write(bool may_replace) const {
  std::map<std::string, File> files = files_;
  for (auto& [path, file] : files) {
    if (!file.is_copy) file.text = statements::EscapeVariables(UseSql(file.schema) + file.text);
  }
  if (!has_config_) files[project::kConfigFile] = {.text = ConfigText()};
  std::vector<WrittenFile> written;
  std::vector<std::string> differing;
  for (const auto& [path, file] : files) {
    written.push_back({.path = path, .outcome = OutcomeOfWriting(folder_ / path, file.text), .origin = file.origin});
    if (written.back().outcome == "replaced") differing.push_back(path);
  }
  if (!differing.empty() && !may_replace) {
    throw Error({.code = ErrorCode::kInvalidProject,
                 .message = fmt::format("nothing was written, since the project has another text in {}",
                                        fmt::join(differing, ", ")),
                 .hint = "Add --force to replace it, or import --into another folder and compare."});
  }
  for (const WrittenFile& file : written) {
    if (file.outcome != "unchanged")
      storage::Place::Parse((folder_ / file.path).string()).Replace(files.at(file.path).text);
  }
  return written;
}

}  // namespace mlv::exchange
