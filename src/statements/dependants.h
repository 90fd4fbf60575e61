#pragma once

#include <set>

#include "lake/graph.h"
#include "statements/context.h"

// What a statement says about the views that read what it changed.
namespace mlv::statements {

/// After `name` was dropped or renamed. `graph` is the lake before that, and `gone` what was dropped with it.
void ReportGone(const Context& context, const lake::Graph& graph, const lake::ObjectName& name,
                const std::set<lake::ObjectName>& gone = {});

/// After the columns of `name` were changed: warns of the views that are no longer valid, and returns the materialized
/// ones that still are.
std::vector<lake::ObjectName> ReportBroken(const Context& context, const lake::ObjectName& name);

/// After `name` was replaced: notes the views that are stale now, and warns of those that are no longer valid.
void ReportReplaced(const Context& context, const lake::ObjectName& name);

}  // namespace mlv::statements
