#include "exchange/dbt/manifest.h"

#include <fmt/format.h>

#include <filesystem>

#include "base/error_code.h"
#include "base/text.h"
#include "base/text_file.h"
#include "exchange/dbt/dialect.h"
#include "exchange/dbt/spellings.h"
#include "exchange/sql_text.h"
#include "sql/parser.h"

namespace mlv::exchange {
namespace {

/// Reads another of dbt's files from the manifest's folder. Returns JSON's null if the file does not exist.
SortedJson ReadBeside(const std::string& manifest_path, const char* name) {
  const std::string path = std::filesystem::path(manifest_path).replace_filename(name).string();
  return std::filesystem::exists(path) ? ParseJson(ReadTextFile(path, path), path) : SortedJson();
}

bool RanWithFullRefresh(const SortedJson& results, const SortedJson& manifest) {
  return IsTrueAt(results, {"args", "full_refresh"}) &&
         StringAt(results, {"metadata", "invocation_id"}) == StringAt(manifest, {"metadata", "invocation_id"});
}

std::string IdentifierOf(const SortedJson& node) {
  return StringAt(node, {node.contains("identifier") ? "identifier" : "alias"});
}

}  // namespace

Manifest::Manifest(const std::string& path)
    : json_(ParseJson(ReadTextFile(path, path), path)), adapter_(StringAt(json_, {"metadata", "adapter_type"})) {
  if (StringAt(json_, {"metadata", "dbt_schema_version"}).find("/manifest/") == std::string::npos) {
    throw Error({.code = ErrorCode::kInvalidFile,
                 .message = path + " is not a manifest of dbt",
                 .hint = "`dbt compile` writes one to target/manifest.json."});
  }
  bool has_compiled_model = false;
  for (const char* section : {"nodes", "sources"}) {
    for (const auto& [id, node] : JsonAt(json_, {section}).items()) {
      if (JsonAt(node, {"config", "enabled"}) != SortedJson(false)) nodes_[id] = &node;
      has_compiled_model = has_compiled_model || (id.starts_with("model.") && !CompiledSqlOf(node).empty());
    }
  }
  if (!has_compiled_model) {
    throw Error({.code = ErrorCode::kInvalidFile,
                 .message = path + " has no compiled model",
                 .hint = "Run `dbt compile --full-refresh`. Commands such as `dbt parse` leave the Jinja as it is."});
  }
  is_full_refresh_ = RanWithFullRefresh(ReadBeside(path, "run_results.json"), json_);
  ListRelations(path);
  catalog_ = ReadBeside(path, "catalog.json");
}

Schema Manifest::KnownColumns(const SortedJson& node) const {
  std::map<std::string, std::string> types;
  for (const auto& [name, column] : JsonAt(node, {"columns"}).items())
    types[ToLower(name)] = StringAt(column, {"data_type"});
  for (const auto& [name, type] : JsonAt(node, {"config", "column_types"}).items())
    types[ToLower(name)] = StringAt(type, {});
  const std::string id = StringAt(node, {"unique_id"});
  for (const auto& [name, column] :
       JsonAt(catalog_, {id.starts_with("source.") ? "sources" : "nodes", id, "columns"}).items())
    types[ToLower(name)] = StringAt(column, {"type"});
  Schema columns;
  for (const auto& [name, type] : types) {
    try {
      columns.push_back({.name = name, .type = sql::ParseDataType(SparkTypeOf(type, adapter_)).WithPlainText()});
    } catch (const Error&) {
      columns.push_back({.name = name});
    }
  }
  return columns;
}

// A lake has no databases, so two relations must differ in their schema or name.
void Manifest::ListRelations(const std::string& path) {
  std::map<lake::ObjectName, std::string> databases;
  for (const auto& [id, node] : nodes_) {
    if (!IsRelation(*node)) continue;
    const lake::ObjectName name{ToLower(StringAt(*node, {"schema"})), ToLower(IdentifierOf(*node))};
    const std::string database = ToLower(StringAt(*node, {"database"}));
    relations_[{database, name.schema, name.name}] = name;
    const std::string& first = databases.try_emplace(name, database).first->second;
    if (first == database) continue;
    throw Error({.code = ErrorCode::kInvalidFile,
                 .message = fmt::format("{} has {} in the databases {} and {}, which would be one table in a lake",
                                        path, name.Quoted(), Quote(first), Quote(database)),
                 .hint = "Give one of them another schema in dbt, and compile again."});
  }
}

const SortedJson& Manifest::Node(const std::string& id) const {
  return JsonAt(json_, {id.starts_with("source.") ? "sources" : "nodes", id});
}

std::string Manifest::Translate(std::string_view sql) const {
  const std::string quoted = WithSparkSpellings(WithSparkQuotes(sql, adapter_), adapter_);
  std::string result;
  size_t copied = 0;
  for (const DottedName& name : DottedNamesIn(quoted)) {
    // A workspace may come before the three parts, and a column after them.
    for (size_t first = 0; first < 2 && first + 3 <= name.parts.size(); ++first) {
      const auto relation =
          relations_.find({ToLower(name.parts[first]), ToLower(name.parts[first + 1]), ToLower(name.parts[first + 2])});
      if (relation == relations_.end()) continue;
      result += quoted.substr(copied, name.positions[0].offset - copied) + relation->second.ToSql();
      copied = name.positions[first + 2].offset + name.positions[first + 2].length;
      break;
    }
  }
  return result + quoted.substr(copied);
}

bool IsRelation(const SortedJson& node) {
  const std::string kind = StringAt(node, {"resource_type"});
  if (kind == "model") return StringAt(node, {"config", "materialized"}) != "ephemeral";
  return kind == "source" || kind == "seed" || kind == "snapshot";
}

lake::ObjectName NameOfRelation(const SortedJson& node) {
  return {.schema = lake::FoldNamePart(StringAt(node, {"schema"})), .name = lake::FoldNamePart(IdentifierOf(node))};
}

std::string CompiledSqlOf(const SortedJson& node) {
  return StringAt(node, {node.contains("compiled_sql") ? "compiled_sql" : "compiled_code"});
}

std::vector<std::string> ParentsOf(const SortedJson& node) { return StringsAt(node, {"depends_on", "nodes"}); }

std::string DescribeNode(const SortedJson& node) {
  return fmt::format("{}: the {} {}", StringAt(node, {"original_file_path"}), StringAt(node, {"resource_type"}),
                     StringAt(node, {"name"}));
}

}  // namespace mlv::exchange
