#include "statements/dependants.h"

#include <fmt/format.h>

#include "view/binding.h"

namespace mlv::statements {

void ReportGone(const Context& context, const lake::Graph& graph, const lake::ObjectName& name,
                const std::set<lake::ObjectName>& gone) {
  std::vector<lake::ObjectName> readers;
  for (const lake::ObjectName& reader : graph.Readers(name)) {
    if (!gone.contains(reader)) readers.push_back(reader);
  }
  if (readers.empty()) return;
  context.output().Warn(fmt::format("{} is read by {}, which cannot be refreshed until that name exists again",
                                    name.ToString(), lake::JoinNames(readers)));
}

std::vector<lake::ObjectName> ReportBroken(const Context& context, const lake::ObjectName& name) {
  lake::Catalog now(context.lake());
  const lake::Graph graph(now, {});
  std::vector<lake::ObjectName> valid;
  for (const lake::ObjectName& reader : graph.Readers(name)) {
    const lake::ObjectPtr view = now.Get(reader);
    if (const std::optional<Error> fault = view::FindFault(now, *view)) {
      context.output().Warn(
          fmt::format("{} reads {} and is not valid now: {}", reader.ToString(), name.ToString(), fault->message()));
    } else if (view->kind == lake::ObjectKind::kMaterializedView) {
      valid.push_back(reader);
    }
  }
  return valid;
}

void ReportReplaced(const Context& context, const lake::ObjectName& name) {
  const std::vector<lake::ObjectName> stale = ReportBroken(context, name);
  if (!stale.empty()) context.output().Note("stale until the next refresh: " + lake::JoinNames(stale));
}

}  // namespace mlv::statements
