#pragma once

#include <set>

#include "lake/graph.h"
#include "statements/context.h"

// Tells the user how a statement affects the views that read the object which it changed.
namespace mlv::statements {

/// Warns of the views that still read `name` after it was dropped or renamed. `graph` is the lake before the change,
/// and `gone` has the objects that were dropped with it.
void ReportGone(const Context& context, const lake::Graph& graph, const lake::ObjectName& name,
                const std::set<lake::ObjectName>& gone = {});

/// Warns of the views that are no longer valid after the columns of `name` changed. Returns the materialized views that
/// read it and are still valid.
std::vector<lake::ObjectName> ReportBroken(const Context& context, const lake::ObjectName& name);

/// Notes the views that are stale after `name` was replaced, and warns of those that are no longer valid.
void ReportReplaced(const Context& context, const lake::ObjectName& name);

}  // namespace mlv::statements
