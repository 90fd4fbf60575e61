#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "source/batch_flow.h"
#include "source/folder_source.h"
#include "source/table_stream.h"
#include "view/binding.h"

namespace mlv::source {

/// The flows of a streaming table during one refresh.
class Flows {
 public:
  /// Reads logs, and no rows.
  Flows(lake::Catalog& catalog, const lake::ObjectName& name, const view::BoundFlows& flows,
        const view::StoredInputs& stored_inputs);

  /// Returns the sources that tell whether any flow has work to do.
  Sources sources() const;

  /// Takes the new rows of each stream, and adds to the table's kept rows. It substitutes the results into the view's
  /// plan, and returns the further sources that the plan then reads. The folders must have been fetched.
  Sources Run(view::BoundView& view, const std::vector<std::shared_ptr<FolderSource>>& folders,
              int64_t clock_micros) const;

 private:
  using Batches = std::map<plan::TablePtr, plan::PlanPtr>;

  /// Adds the new rows of the flow's streams to `batches`. Returns whether the flow has any work.
  bool TakeBatches(const view::BoundFlow& flow, const std::vector<std::shared_ptr<FolderSource>>& folders,
                   Batches& batches) const;

  lake::Lake& lake_;
  storage::Place folder_;
  std::vector<std::shared_ptr<TableStream>> streams_;
  /// The flows that wait for no stream, by name.
  std::map<std::string, std::shared_ptr<BatchFlow>> batch_flows_;
};

}  // namespace mlv::source
