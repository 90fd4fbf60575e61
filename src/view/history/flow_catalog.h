#pragma once

#include <set>

#include "lake/catalog.h"
#include "view/history/bound_flows.h"
#include "view/stored_inputs.h"

namespace mlv::view {

/// The catalog in which one flow is bound. It gives stand-ins for streams, and notes in the flow what is read.
class FlowCatalog final : public plan::Catalog {
 public:
  /// Tables are looked up in `tables`, and the objects that they belong to in `lake`. All must outlive it.
  FlowCatalog(lake::Catalog& lake, plan::Catalog& tables, const StoredInputs& stored_inputs, BoundFlow& flow)
      : lake_(lake), tables_(tables), stored_inputs_(stored_inputs), flow_(flow) {}

  std::variant<plan::TablePtr, plan::InlineView> Resolve(const plan::TableRequest& request) override;
  plan::PlanPtr ResolveFiles(const plan::FileRequest& request) override;
  plan::TablePtr ResolveSnapshotVersion(const std::string& function) override;

  std::set<plan::TablePtr> streams() const;

 private:
  /// Throws kInvalidQuery unless the query of the plain view itself reads a stream.
  void RequireStreamIn(const lake::ObjectName& name, const plan::InlineView& view) const;
  /// Returns the flow's stand-in for this stream. If it has none yet, this makes one with the columns of `rows`.
  plan::TablePtr StandInFor(BoundStream stream, const plan::Table& rows);

  lake::Catalog& lake_;
  plan::Catalog& tables_;
  const StoredInputs& stored_inputs_;
  BoundFlow& flow_;
};

}  // namespace mlv::view
