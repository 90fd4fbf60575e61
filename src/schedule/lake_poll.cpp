#include "schedule/lake_poll.h"

#include <fmt/format.h>

#include <algorithm>

#include "ingest/folder/location.h"
#include "ingest/folder/settings.h"
#include "lake/documents.h"
#include "lake/hashes.h"
#include "lake/ledger_tables.h"
#include "refresh/listing.h"
#include "runs/ledger.h"

namespace mlv::schedule {
namespace {

// Fabric's table of the same name is a source like any other.
bool IsWrittenAsLedger(lake::Catalog& catalog, const lake::ObjectName& name) {
  if (!lake::IsLedger(name)) return false;
  const lake::ObjectPtr table = catalog.Find(name);
  return !table || !table->snapshot || lake::IsOwnLedger(name, *table->snapshot);
}

}  // namespace

const lake::Graph& LakePoll::graph() {
  if (!graph_) graph_.emplace(catalog_);
  return *graph_;
}

std::set<lake::ObjectName> LakePoll::Select(const std::vector<std::string>& selectors) {
  return lake::SelectSteps(catalog_.lake(), graph(), selectors);
}

std::string LakePoll::Fingerprint(const std::set<lake::ObjectName>& steps) {
  // Were what a run writes a part of it, each run would set off the next.
  const auto is_written_by_run = [&](const lake::ObjectName& name) {
    const lake::GraphNode& node = graph().Get(name);
    const auto is_step = [&](const lake::ObjectName& source) { return steps.contains(source); };
    const bool has_writers = !lake::IsStep(node.kind) && node.kind != lake::ObjectKind::kPlainView;
    return is_step(name) || IsWrittenAsLedger(catalog_, name) ||
           (has_writers && std::ranges::any_of(node.sources, is_step));
  };
  std::string text;
  std::set<lake::ObjectName> inputs;
  for (const lake::ObjectName& step : steps) {
    inputs.merge(graph().Inputs(step));
    const lake::ObjectPtr view = catalog_.Find(step);
    if (!view || !view->definition) continue;
    text += lake::EncodeDefinition(*view->definition);
    const auto& files = view->definition->files;
    if (files && !is_written_by_run({.name = files->location})) text += FingerprintOfFiles(*view);
  }
  for (const lake::ObjectName& name : inputs) {
    const lake::ObjectPtr input =
        name.schema.empty() || is_written_by_run(name) ? nullptr : catalog_.FindReadable(name);
    if (input && input->snapshot)
      text += fmt::format("{}{} {} {}\n", input->OutsideLocation(), input->snapshot->metadata().id,
                          input->snapshot->version(), lake::HashVersion(*input->snapshot));
    if (input && input->definition) text += lake::EncodeDefinition(*input->definition);
  }
  return lake::HashText(text);
}

std::string LakePoll::FingerprintOfFiles(const lake::Object& view) {
  try {
    const ingest::FolderSettings settings = ingest::SettingsOf(view.RequireDefinition(), view.properties);
    std::string text;
    for (const ingest::FoundFile& file :
         ingest::ListLocation(catalog_.lake(), settings.location, settings.options.format.value()).files) {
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
