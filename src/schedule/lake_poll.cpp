#include "schedule/lake_poll.h"

#include <fmt/format.h>

#include <algorithm>

#include "ingest/folder/settings.h"
#include "lake/documents.h"
#include "lake/files/location.h"
#include "lake/hashes.h"
#include "lake/ledger_tables.h"
#include "refresh/listing.h"
#include "view/stored_inputs.h"

namespace mlv::schedule {
namespace {

// A table of the ledger's name that Fabric writes is a source like any other.
bool IsWrittenAsLedger(lake::Catalog& catalog, const lake::ObjectName& name) {
  if (!lake::IsLedger(name)) return false;
  const lake::ObjectPtr table = catalog.Find(name);
  return !table || !table->snapshot || lake::IsOwnLedger(name, *table->snapshot);
}

}  // namespace

const lake::Graph& LakePoll::graph() {
  if (!graph_) graph_ = std::make_shared<const lake::Graph>(catalog_);
  return *graph_;
}

std::set<lake::ObjectName> LakePoll::Select(const std::vector<std::string>& selectors) {
  return lake::SelectSteps(catalog_.lake(), graph(), selectors);
}

// If what a run writes counted among its inputs, each run would trigger the next.
bool LakePoll::IsWrittenByRun(const lake::ObjectName& name, const std::set<lake::ObjectName>& steps) {
  const lake::GraphNode& node = graph().Get(name);
  const auto is_step = [&](const lake::ObjectName& source) { return steps.contains(source); };
  const bool has_writers = !lake::IsStep(node.kind) && node.kind != lake::ObjectKind::kPlainView;
  return is_step(name) || IsWrittenAsLedger(catalog_, name) ||
         (has_writers && std::ranges::any_of(node.sources, is_step));
}

std::vector<lake::ObjectPtr> LakePoll::WatchInputs(const std::set<lake::ObjectName>& steps) {
  std::set<lake::ObjectName> names;
  for (const lake::ObjectName& step : steps) names.merge(graph().Inputs(step));
  std::vector<lake::ObjectPtr> inputs;
  for (const lake::ObjectName& name : names) {
    lake::ObjectPtr input = name.schema.empty() || IsWrittenByRun(name, steps) ? nullptr : catalog_.FindReadable(name);
    if (input && input->snapshot) watched_[name] = input->snapshot;
    if (input) inputs.push_back(std::move(input));
  }
  return inputs;
}

std::string LakePoll::Fingerprint(const std::set<lake::ObjectName>& steps) {
  std::string text;
  for (const lake::ObjectName& step : steps) {
    const lake::ObjectPtr view = catalog_.Find(step);
    if (!view || !view->definition) continue;
    text += lake::EncodeDefinition(*view->definition);
    text += FingerprintOfFiles(*view, steps);
  }
  for (const lake::ObjectPtr& input : WatchInputs(steps)) {
    if (input->snapshot)
      text += fmt::format("{}{} {} {}\n", input->OutsideLocation(), input->snapshot->metadata().id,
                          input->snapshot->version(), lake::HashVersion(*input->snapshot));
    if (input->definition) text += lake::EncodeDefinition(*input->definition);
  }
  return lake::HashText(text);
}

std::string LakePoll::FingerprintOfFiles(const lake::Object& view, const std::set<lake::ObjectName>& steps) {
  try {
    std::string text;
    for (const lake::FolderRead& read : view::StoredInputsOf(catalog_, view).folders) {
      const ingest::FolderSettings settings = ingest::SettingsOf(catalog_.lake(), view, read);
      if (IsWrittenByRun({.name = settings.location}, steps)) continue;
      for (const lake::FoundFile& file : ingest::ListFiles(catalog_.lake(), settings).files)
        text += fmt::format("{} {} {}{}\n", file.path, file.status.size, file.status.changed_micros, file.status.tag);
    }
    return text;
  } catch (const Error& error) {
    // A folder that goes missing is a change too, which a run will report.
    return error.message();
  }
}

bool LakePoll::AreUpToDate(const std::set<lake::ObjectName>& steps, int64_t now_micros) {
  return std::ranges::all_of(steps, [&](const lake::ObjectName& step) {
    const auto [known, is_new] = is_up_to_date_.try_emplace(step, false);
    if (is_new && graph().Get(step).kind != lake::ObjectKind::kTask)
      known->second = refresh::IsUpToDate(catalog_, step, now_micros);
    return known->second;
  });
}

}  // namespace mlv::schedule
