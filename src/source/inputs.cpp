#include "source/inputs.h"

#include "base/append.h"
#include "ingest/folder/folder_change.h"
#include "ingest/folder/forgetting.h"
#include "ingest/folder/new_rows.h"
#include "source/folder_source.h"
#include "source/table_source.h"
#include "state/ingested_rows.h"

namespace mlv::source {
namespace {

Inputs OverTables(lake::Catalog& catalog, view::BoundView bound, const std::optional<lake::Record>& record,
                  const Sources& others) {
  Sources sources = Concatenate(TableSourcesOf(catalog, bound, record), others);
  return {.bound = std::move(bound), .sources = std::move(sources)};
}

/// The view's stored columns that have the name and type of one of `columns`.
Schema StoredAmong(const Schema& columns, const lake::Object& view) {
  Schema stored = view.RequireSnapshot()->schema();
  std::erase_if(stored, [&](const Field& column) {
    const std::optional<size_t> index = FindField(columns, column.name);
    return !index || columns[*index].type != column.type;
  });
  return stored;
}

// The new definition inherits what the old one has ingested, also if that one is damaged.
ingest::FolderChange CompareForNewView(lake::Lake& lake, const lake::Object& view, const lake::ObjectPtr& old) {
  const bool had_files =
      old && old->snapshot &&
      (old->definition ? old->definition->files.has_value() : state::FolderOfIngested(view.place).Exists());
  return ingest::CompareFolder(lake, ingest::SettingsOf(view.RequireDefinition(), view.properties), view.place,
                               had_files ? old.get() : nullptr, ingest::Reread::kAnew);
}

/// Nothing upstream bears on a view's own files, so its properties decide whether an error in them may show values.
/// Until it is replaced, a sensitive view stays so.
Error Disclosable(const Error& error, const lake::Object& view, const lake::ObjectPtr& old) {
  const bool is_sensitive =
      lake::IsMarkedSensitive(view.properties) || (old && lake::IsMarkedSensitive(old->properties));
  return is_sensitive ? lake::WithholdValues(error) : error;
}

}  // namespace

Inputs OpenInputs(lake::Catalog& catalog, const lake::ObjectPtr& view, const std::optional<lake::Record>& record,
                  Reading reading) {
  const lake::Definition& definition = view->RequireDefinition();
  Sources folder;
  if (definition.files) {
    ingest::FolderChange files =
        ingest::CompareFolder(catalog.lake(), ingest::SettingsOf(definition, view->properties), view->place, view.get(),
                              reading == Reading::kEverything ? ingest::Reread::kAlways : ingest::Reread::kIfNeeded);
    const bool knows_columns = record && record->ingested && !files.has_new_options;
    folder = {MakeFolderSource(catalog.lake(), view, std::move(files))};
    if (!knows_columns) return {.sources = folder};
  }
  return OverTables(catalog, view::BindStoredView(catalog, *view), record, folder);
}

Inputs OpenInputsToForget(lake::Lake& lake, const lake::ObjectPtr& view, const ast::ForgetFiles& statement) {
  if (!view->RequireDefinition().files)
    throw Error(ErrorCode::kWrongObjectType, view->name.Quoted() + " reads no files");
  ingest::FolderChange files = ingest::PlanForgetting(lake, *view, statement);
  // A view that has lost its bookkeeping cannot be replaced until this has succeeded, so its columns must not stop it.
  Schema provisional = files.before ? Schema() : view->snapshot->schema();
  return {.sources = {MakeFolderSource(lake, view, std::move(files))}, .provisional_columns = std::move(provisional)};
}

std::optional<Inputs> FetchInputs(lake::Catalog& catalog, const lake::Object& view,
                                  const std::optional<lake::Record>& record, const Inputs& inputs) {
  if (inputs.bound.definition.is_spark_only) return OverTables(catalog, view::BindWithSpark(catalog, view), record, {});
  for (const SourcePtr& source : inputs.sources) {
    const std::optional<Fetched> fetched = source->Fetch();
    if (!fetched) continue;
    Inputs result = OverTables(catalog, view::BindStoredView(catalog, view, fetched->rows), record, {source});
    result.provisional_columns =
        Concatenate(inputs.provisional_columns, StoredAmong(fetched->provisional_columns, view));
    result.column_changes = fetched->column_changes;
    result.files_read = fetched->files_read;
    // Only files need fetching, and a view has one folder at most.
    return result;
  }
  return std::nullopt;
}

void RecordPositions(const Inputs& inputs, const lake::Record& earlier, lake::Record& record,
                     write::StagedCommit& commit) {
  // Ingested rows are data, so they stay on record unless a source has newer ones.
  if (inputs.bound.definition.files) record.ingested = earlier.ingested;
  for (const SourcePtr& source : inputs.sources) source->RecordPosition(record, commit);
}

Inputs FetchFirstFiles(lake::Lake& lake, const lake::ObjectPtr& view, const lake::ObjectPtr& replaced) try {
  const SourcePtr folder = MakeFolderSource(lake, view, CompareForNewView(lake, *view, replaced));
  return {.sources = {folder}, .files_read = folder->Fetch().value().files_read};
} catch (const Error& error) {
  throw Disclosable(error, *view, replaced);
}

plan::TablePtr SampleFirstFiles(lake::Lake& lake, const lake::Object& view, const lake::ObjectPtr& replaced) try {
  const Schema columns = ingest::InspectNewRows(lake, CompareForNewView(lake, view, replaced)).schema;
  return state::StoreOfIngested(lake, view.place, columns).Read({});
} catch (const Error& error) {
  throw Disclosable(error, view, replaced);
}

void RefuseLossOfData(lake::Lake& lake, const lake::Object& replaced, const lake::Definition& definition) {
  if (!definition.files) ingest::RequireNoSoleCopies(lake, replaced, "a definition without files");
}

}  // namespace mlv::source
