#include "source/flows.h"

#include <algorithm>

#include "lake/catalog.h"
#include "lake/lake.h"
#include "plan/transform.h"

namespace mlv::source {

Flows::Flows(lake::Catalog& catalog, const lake::ObjectName& name, const view::BoundFlows& flows,
             const view::StoredInputs& stored_inputs)
    : lake_(catalog.lake()), folder_(stored_inputs.folder) {
  for (const view::BoundFlow& flow : flows.flows) {
    const lake::FlowProgress& progress = stored_inputs.record.value().history.value().flows.at(flow.name);
    if (flow.is_once || flow.snapshots) batch_flows_[flow.name] = std::make_shared<BatchFlow>(flow, progress);
    for (const view::BoundStream& stream : flow.streams) {
      if (stream.table) streams_.push_back(std::make_shared<TableStream>(catalog, name, flow.name, stream, progress));
    }
  }
}

Sources Flows::sources() const {
  Sources sources(streams_.begin(), streams_.end());
  for (const auto& [name, flow] : batch_flows_) sources.push_back(flow);
  return sources;
}

bool Flows::TakeBatches(const view::BoundFlow& flow, const std::vector<std::shared_ptr<FolderSource>>& folders,
                        Batches& batches) const {
  bool has_work = flow.is_once;
  for (const view::BoundStream& stream : flow.streams) {
    const plan::PlanPtr rows = stream.table
                                   ? (*std::ranges::find(streams_, stream.stand_in, &TableStream::rows))->TakeRows()
                                   : (*std::ranges::find(folders, stream.slot, &FolderSource::slot))->RowsOfStream();
    has_work = has_work || rows;
    batches[stream.stand_in] = rows ? rows : plan::MakeValues(stream.stand_in->schema(), {});
  }
  return has_work;
}

Sources Flows::Run(view::BoundView& view, const std::vector<std::shared_ptr<FolderSource>>& folders,
                   int64_t clock_micros) const {
  const view::BoundFlows& flows = view.flows.value();
  std::vector<std::shared_ptr<KeptSource>> kept;
  kept.reserve(flows.kept.size());
  for (const view::BoundKept& rows : flows.kept) kept.push_back(std::make_shared<KeptSource>(lake_, folder_, rows));
  Batches batches;
  // Snapshots come first, since each is compared with the events that are there, and a stream may have later ones.
  for (const view::BoundFlow& flow : flows.flows) {
    if (flow.snapshots) batch_flows_.at(flow.name)->TakeSnapshots(lake_.engine(), *kept.at(0), clock_micros);
  }
  for (const view::BoundFlow& flow : flows.flows) {
    if (flow.snapshots || !TakeBatches(flow, folders, batches)) continue;
    for (const view::Capture& capture : flow.captures)
      kept.at(capture.kept)->Add({.plan = plan::ReplaceTables(capture.rows, batches), .clock_micros = clock_micros});
  }
  for (const std::shared_ptr<KeptSource>& rows : kept) {
    rows->Merge();
    batches[rows->before()] = plan::MakeScan(rows->rows());
  }
  view.plan = plan::ReplaceTables(view.plan, batches);
  return {kept.begin(), kept.end()};
}

}  // namespace mlv::source
