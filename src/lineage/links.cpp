#include "lineage/links.h"

#include <map>

#include "base/text.h"

namespace mlv::lineage {
namespace {

void AddLinks(const SourceNames& names, const plan::Origins& origins, const ColumnName& target,
              std::vector<Link>& links) {
  std::map<ColumnName, std::set<plan::Influence>> sources;
  for (const plan::Origin& origin : origins) {
    ColumnName source{.table = names.at(origin.table)};
    if (origin.column) source.column = origin.table->schema()[*origin.column].name;
    sources[source].insert(origin.influence);
  }
  for (const auto& [source, influences] : sources) links.push_back({source, target, influences});
}

}  // namespace

std::string ColumnName::ToString() const { return table.ToString() + "." + (column ? QuoteIfNeeded(*column) : "*"); }

std::string Link::Describe() const {
  std::string text;
  for (const plan::Influence influence : influences)
    text.append(text.empty() ? "" : ", ").append(plan::InfluenceName(influence));
  return text;
}

std::vector<Link> LinksInto(lake::Catalog& catalog, const lake::Object& view, PlainViews plain_views) {
  const StoredQuery query = BindStoredQuery(catalog, view, plain_views);
  const plan::ColumnLineage lineage = plan::TraceColumns(query.plan, query.filters);
  const Schema computed = plan::SchemaOf(*query.plan);
  std::vector<Link> links;
  // Until its next refresh, a view with `*` may store other columns than its query gives.
  for (const Field& column : view.snapshot ? view.snapshot->schema() : computed) {
    if (const auto index = FindField(computed, column.name))
      AddLinks(query.sources, lineage.columns[*index], {.table = view.name, .column = column.name}, links);
  }
  AddLinks(query.sources, lineage.rows, {.table = view.name}, links);
  return links;
}

}  // namespace mlv::lineage
