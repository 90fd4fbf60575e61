#include "statements/details.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"
#include "statements/materialized_tables.h"
#include "write/clustering.h"

namespace mlv::statements {
namespace {

const char* TypeLabel(const lake::Object& object) {
  const lake::ObjectKind kind = object.kind;
  if (object.shortcut) return "EXTERNAL";
  if (IsMaterializedTable(object)) return "MANAGED";
  if (object.definition && object.definition->is_streaming) return "STREAMING_TABLE";
  if (kind == lake::ObjectKind::kMaterializedView) return "MATERIALIZED_LAKE_VIEW";
  return kind == lake::ObjectKind::kPlainView ? "VIEW" : "MANAGED";
}

}  // namespace

delta::Properties UserProperties(const lake::Object& object) {
  delta::Properties properties = object.properties;
  properties.erase(lake::kFormatProperty);
  properties.erase(lake::kDefinitionProperty);
  properties.erase(write::kClusterByProperty);
  std::erase_if(properties,
                [](const auto& property) { return property.first.starts_with("delta.rowTracking.materialized"); });
  return properties;
}

std::string NameList(std::vector<std::string> names) {
  for (std::string& name : names) name = QuoteIfNeeded(name);
  return fmt::format("({})", fmt::join(names, ", "));
}

std::string FullNameOf(const lake::Lake& lake, const lake::Object& object) {
  return fmt::to_string(fmt::join(object.Qualifier(lake), "."));
}

std::vector<std::pair<std::string, std::string>> DetailsOf(const lake::Lake& lake, const lake::Object& object) {
  std::vector<std::pair<std::string, std::string>> details{{"Name", FullNameOf(lake, object)},
                                                           {"Type", TypeLabel(object)}};
  if (!object.comment.empty()) details.emplace_back("Comment", object.comment);
  if (object.kind != lake::ObjectKind::kPlainView) {
    details.emplace_back("Location", object.place.path());
    details.emplace_back("Provider", "delta");
  }
  if (object.definition) details.emplace_back("View Text", object.definition->query);
  if (object.definition && object.definition->files) details.emplace_back("Files", object.definition->files->location);
  std::vector<std::string> pairs;
  for (const auto& [key, value] : UserProperties(object)) pairs.push_back(fmt::format("{}={}", key, value));
  details.emplace_back("Table Properties", fmt::format("[{}]", fmt::join(pairs, ",")));
  return details;
}

}  // namespace mlv::statements
