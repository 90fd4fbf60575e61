#include "notify/open_lineage_facets.h"

#include <fmt/format.h>

#include "base/text.h"
#include "delta/properties.h"
#include "lake/definition.h"

namespace mlv::notify {
namespace {

Json WithSchemaUrl(const std::string& url, const Json& content) {
  Json facet{{"_producer", kProducer}, {"_schemaURL", url}};
  facet.update(content);
  return facet;
}

Json TagsOf(const delta::Properties& properties) {
  Json tags = Json::array();
  const auto add = [&](std::string_view key, std::string_view value) {
    if (!key.empty() && !value.empty()) tags.push_back({{"key", key}, {"value", value}, {"source", "LAKEVIEWS"}});
  };
  const std::string_view listed = delta::PropertyText(properties, lake::kTagsProperty);
  for (const std::string_view tag : Split(listed, ',')) add(Trim(tag), "true");
  for (const char* key : {lake::kAreaProperty, lake::kSensitiveProperty, lake::kProjectProperty, lake::kCommitProperty})
    add(key, Trim(delta::PropertyText(properties, key)));
  return tags;
}

}  // namespace

Json Facet(std::string_view type, std::string_view version, const Json& content) {
  return WithSchemaUrl(fmt::format("https://openlineage.io/spec/facets/{0}/{1}.json#/$defs/{1}", version, type),
                       content);
}

Json OwnRunFacet(const Json& content) { return WithSchemaUrl(std::string(kEventSchema) + "RunFacet", content); }

void AddDescriptiveFacets(std::string_view holder, const std::string& comment, const delta::Properties& properties,
                          Json& facets) {
  const auto type = [&](std::string_view subject) { return fmt::format("{}{}Facet", subject, holder); };
  if (!comment.empty()) facets["documentation"] = Facet(type("Documentation"), "1-1-0", {{"description", comment}});
  if (const std::string_view owner = Trim(delta::PropertyText(properties, lake::kOwnerProperty)); !owner.empty())
    facets["ownership"] = Facet(type("Ownership"), "1-0-1", {{"owners", Json::array({{{"name", owner}}})}});
  if (const Json tags = TagsOf(properties); !tags.empty())
    facets["tags"] = Facet(type("Tags"), "1-0-0", {{"tags", tags}});
}

}  // namespace mlv::notify
