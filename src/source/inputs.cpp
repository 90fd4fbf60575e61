#include "source/inputs.h"

#include <algorithm>

#include "base/append.h"
#include "base/error_code.h"
#include "ingest/folder/bad_files.h"
#include "ingest/folder/folder_change.h"
#include "ingest/folder/forgetting.h"
#include "ingest/folder/new_rows.h"
#include "lake/catalog.h"
#include "source/flows.h"
#include "source/table_source.h"
#include "state/ingested_rows.h"
#include "view/column_changes.h"
#include "view/history/frozen_rows.h"
#include "view/history/guards.h"

namespace mlv::source {
namespace {

/// Completes inputs that have their stored inputs and folders.
Inputs WithBinding(lake::Catalog& catalog, const lake::ObjectName& name, view::BoundView bound,
                   const std::optional<lake::Record>& record, Inputs inputs) {
  inputs.bound = std::move(bound);
  inputs.sources = TableSourcesOf(catalog, inputs.bound, record);
  inputs.sources.insert(inputs.sources.end(), inputs.folders.begin(), inputs.folders.end());
  if (inputs.bound.flows) {
    inputs.flows = std::make_shared<Flows>(catalog, name, *inputs.bound.flows, inputs.stored_inputs);
    Append(inputs.sources, inputs.flows->sources());
  }
  return inputs;
}

void AddFolder(lake::Lake& lake, const lake::ObjectPtr& view, ingest::FolderChange files, Inputs& inputs) {
  inputs.sources.push_back(inputs.folders.emplace_back(std::make_shared<FolderSource>(lake, view, std::move(files))));
}

/// Returns the stored view whose ingested rows a refresh of this read continues, or null.
const lake::Object* FindPredecessor(const lake::FolderRead& read, const view::StoredInputs& stored_inputs) {
  const lake::ObjectPtr& stored = stored_inputs.stored;
  if (!stored) return nullptr;
  if (!read.slot.empty())
    return stored_inputs.record && stored_inputs.record->ingested.contains(read.slot) ? stored.get() : nullptr;
  // A refresh also continues the ingested rows of a view whose definition is damaged.
  const bool reads_files =
      stored->definition ? stored->definition->files.has_value() : state::FolderOfIngested(stored->place).Exists();
  return reads_files ? stored.get() : nullptr;
}

/// Compares a folder with what was ingested. A stream ignores `reread`, and reads files again only if it must.
ingest::FolderChange Compare(lake::Lake& lake, const lake::Object& view, const lake::FolderRead& read,
                             const view::StoredInputs& stored_inputs, ingest::Reread reread) {
  return ingest::CompareFolder(lake, ingest::SettingsOf(lake, view, read), view.place,
                               FindPredecessor(read, stored_inputs), read.flow ? ingest::Reread::kIfNeeded : reread);
}

/// The options of `read_files` are part of its slot's name, so a new definition need not read the files again.
ingest::FolderChange CompareForNewView(lake::Lake& lake, const lake::Object& view, const lake::FolderRead& read,
                                       const view::StoredInputs& stored_inputs) {
  return Compare(lake, view, read, stored_inputs,
                 read.slot.empty() ? ingest::Reread::kAnew : ingest::Reread::kIfNeeded);
}

plan::TablePtr ReadIngestedRows(lake::Lake& lake, const ingest::FolderChange& files) {
  const lake::IngestedRows& rows = files.before.value().ingested;
  return state::StoreOfIngested(lake, files.folder, rows.schema).Read(rows.files);
}

Schema SampleColumns(lake::Lake& lake, const ingest::FolderChange& files) try {
  return files.empty() ? files.before.value().ingested.schema : ingest::InspectNewRows(lake, files).schema;
} catch (const Error& error) {
  const std::optional<ingest::FolderChange> rest = ingest::SetAsideBadFiles(lake, error, files);
  if (!rest) throw;
  return ingest::InspectNewRows(lake, *rest).schema;
}

/// Returns the view's stored columns that have the name and type of one of `columns`.
Schema StoredAmong(const Schema& columns, const lake::Object& view) {
  Schema stored = view.RequireSnapshot()->schema();
  std::erase_if(stored, [&](const Field& column) {
    const std::optional<size_t> index = FindField(columns, column.name);
    return !index || columns[*index].type != column.type;
  });
  return stored;
}

/// Removes the values from an error in a view's files if the view, or the one that it replaces, is marked sensitive.
/// Files have nothing upstream from which they could inherit that.
Error WithholdIfSensitive(const Error& error, const lake::Object& view, const lake::ObjectPtr& old) {
  const bool is_sensitive =
      lake::IsMarkedSensitive(view.properties) || (old && lake::IsMarkedSensitive(old->properties));
  return is_sensitive ? lake::WithholdValues(error) : error;
}

}  // namespace

Inputs OpenInputs(lake::Catalog& catalog, const lake::ObjectPtr& view, const std::optional<lake::Record>& record,
                  Reading reading) {
  view::RequireIntactHistory(catalog.lake(), *view, record);
  Inputs inputs{.stored_inputs = view::StoredInputsOf(catalog, *view, record)};
  bool knows_columns = true;
  for (const lake::FolderRead& read : inputs.stored_inputs.folders) {
    ingest::FolderChange files =
        Compare(catalog.lake(), *view, read, inputs.stored_inputs,
                reading == Reading::kEverything ? ingest::Reread::kAlways : ingest::Reread::kIfNeeded);
    knows_columns = knows_columns && inputs.stored_inputs.ingested.contains(read.slot) && !files.HasNewOptions();
    AddFolder(catalog.lake(), view, std::move(files), inputs);
  }
  if (!knows_columns) return inputs;
  view::BoundView bound = view::BindStoredView(catalog, *view, inputs.stored_inputs);
  return WithBinding(catalog, view->name, std::move(bound), record, std::move(inputs));
}

Inputs OpenInputsToForget(lake::Catalog& catalog, const lake::ObjectPtr& view, const ast::ForgetFiles& statement) {
  lake::Lake& lake = catalog.lake();
  Inputs inputs{.stored_inputs = view::StoredInputsOf(catalog, *view)};
  if (inputs.stored_inputs.folders.empty())
    throw Error(ErrorCode::kWrongObjectType, view->name.Quoted() + " reads no files");
  view::RequireIntactHistory(lake, *view, lake::ReadRecord(*view->snapshot));
  std::vector<ingest::FolderSettings> folders;
  folders.reserve(inputs.stored_inputs.folders.size());
  for (const lake::FolderRead& read : inputs.stored_inputs.folders)
    folders.push_back(ingest::SettingsOf(lake, *view, read));
  for (ingest::FolderChange& files : ingest::PlanForgetting(lake, *view, folders, statement)) {
    // A view that has lost its bookkeeping cannot be replaced until this succeeds, so a change of columns must not stop
    // it.
    if (!files.before) inputs.provisional_columns = view->snapshot->schema();
    AddFolder(lake, view, std::move(files), inputs);
  }
  return inputs;
}

std::optional<Inputs> FetchInputs(lake::Catalog& catalog, const lake::Object& view,
                                  const std::optional<lake::Record>& record, const Inputs& inputs) {
  if (inputs.bound.definition.is_spark_only)
    return WithBinding(catalog, view.name, view::BindWithSpark(catalog, view), record, inputs);
  std::optional<Inputs> result;
  for (const std::shared_ptr<FolderSource>& folder : inputs.folders) {
    const std::optional<Fetched> fetched = folder->Fetch();
    if (!fetched) continue;
    if (!result) result = inputs;
    result->stored_inputs.ingested[folder->slot()] = fetched->rows;
    Append(result->provisional_columns, StoredAmong(fetched->provisional_columns, view));
    if (fetched->column_changes) result->column_changes = fetched->column_changes;
    result->files_read += fetched->files_read;
  }
  if (!result) return std::nullopt;
  return WithBinding(catalog, view.name, view::BindStoredView(catalog, view, result->stored_inputs), record, *result);
}

void RunFlows(Inputs& inputs, int64_t clock_micros) {
  if (inputs.flows) Append(inputs.sources, inputs.flows->Run(inputs.bound, inputs.folders, clock_micros));
}

void RecordPositions(const Inputs& inputs, lake::Record& record, write::StagedCommit& commit) {
  const view::StoredInputs& stored_inputs = inputs.stored_inputs;
  if (stored_inputs.record) {
    // Ingested rows and history are data, so they stay in the record unless a source has something newer.
    for (const auto& [slot, ingested] : stored_inputs.record->ingested) {
      if (ingested.flow || std::ranges::count(stored_inputs.folders, slot, &lake::FolderRead::slot) > 0)
        record.ingested[slot] = ingested;
    }
    record.history = stored_inputs.record->history;
  }
  // Binding has made sure that the kept rows which no flow uses any more are empty.
  if (record.history) {
    std::erase_if(record.history->kept, [&](const lake::KeptRows& rows) {
      return std::ranges::none_of(inputs.bound.flows.value().kept,
                                  [&](const view::BoundKept& kept) { return kept.stored.name == rows.name; });
    });
  }
  for (const SourcePtr& source : inputs.sources) source->RecordPosition(record, commit);
}

void FetchFirstFiles(lake::Lake& lake, const lake::ObjectPtr& view, Inputs& inputs) try {
  for (const lake::FolderRead& read : inputs.stored_inputs.folders) {
    if (inputs.stored_inputs.ingested.contains(read.slot)) continue;
    const ingest::FolderChange files = CompareForNewView(lake, *view, read, inputs.stored_inputs);
    AddFolder(lake, view, files, inputs);
    const std::optional<Fetched> fetched = inputs.folders.back()->Fetch();
    inputs.stored_inputs.ingested[read.slot] = fetched ? fetched->rows : ReadIngestedRows(lake, files);
    inputs.files_read += fetched ? fetched->files_read : 0;
  }
} catch (const Error& error) {
  throw WithholdIfSensitive(error, *view, inputs.stored_inputs.stored);
}

void SampleFirstFiles(lake::Lake& lake, const lake::Object& view, Inputs& inputs) try {
  for (const lake::FolderRead& read : inputs.stored_inputs.folders) {
    if (inputs.stored_inputs.ingested.contains(read.slot)) continue;
    const ingest::FolderChange files = CompareForNewView(lake, view, read, inputs.stored_inputs);
    inputs.stored_inputs.ingested[read.slot] =
        state::StoreOfIngested(lake, files.folder, SampleColumns(lake, files)).Read({});
  }
} catch (const Error& error) {
  throw WithholdIfSensitive(error, view, inputs.stored_inputs.stored);
}

Inputs InputsOfNew(lake::Catalog& catalog, const lake::ObjectName& name, view::BoundView bound, Inputs fetched) {
  return WithBinding(catalog, name, std::move(bound), std::nullopt, std::move(fetched));
}

void RefuseLossOfData(lake::Lake& lake, const lake::Object& replaced, const Inputs& inputs, int64_t clock_micros) {
  const view::BoundView& wanted = inputs.bound;
  if (!wanted.definition.files) ingest::RequireNoSoleCopies(lake, replaced, "a definition without files");
  if (!inputs.stored_inputs.keeps_rows || !inputs.stored_inputs.reopened.empty()) return;
  const lake::Definition& old = replaced.RequireDefinition();
  if (old.freeze == wanted.definition.freeze && old.settings == wanted.definition.settings &&
      !view::LosesColumns(replaced.snapshot->schema(), wanted.schema))
    return;
  const plan::PlanPtr successor =
      wanted.flows ? nullptr
                   : plan::MakeSelection(plan::MakeFilter(wanted.plan, wanted.rules.IsKept()), wanted.columns());
  view::RequireFrozenRows(replaced, successor, wanted.EngineIn(lake), clock_micros, "this definition");
}

}  // namespace mlv::source
