#include "view/stored_inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/error_code.h"
#include "lake/attached_lakes.h"
#include "lake/catalog.h"
#include "lake/files/file_query.h"
#include "lake/files/queried_rows.h"
#include "lake/flows.h"
#include "lake/layout.h"
#include "plan/binder.h"
#include "sql/parser.h"
#include "state/ingested_rows.h"
#include "view/history/guards.h"

namespace mlv::view {
namespace {

std::vector<lake::ObjectName> NamedSources(lake::Catalog& catalog, const lake::Definition& definition) {
  std::set<lake::ObjectName> names;
  const auto add = [&](const ast::QueryPtr& query, const std::string& schema) {
    if (!query) return;
    const std::string scope = lake::ScopeOf({.default_schema = schema, .lake_name = definition.lake_name});
    for (const ast::QualifiedName& name : plan::ObjectsNamedIn(*query)) {
      try {
        const lake::ObjectName source = catalog.NameOf({.name = name, .default_schema = scope});
        // Spark may have a function that is not known here.
        if (!source.is_of_function() || catalog.FindReadable(source)) names.insert(source);
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the binder says what is wrong with the name, and where
      }
    }
  };
  if (!definition.query.empty()) add(sql::ParseViewQuery(definition.query), definition.default_schema);
  for (const lake::Flow& flow : definition.flows) {
    const ast::Flow syntax = lake::ParseFlow(flow);
    add(syntax.query, flow.default_schema);
    add(syntax.next_version, flow.default_schema);
  }
  return {names.begin(), names.end()};
}

/// Most views have no stored inputs, and this finds that out without reading their record.
bool HasStoredInputs(lake::Catalog& catalog, const lake::Definition& definition) {
  return definition.keeps_history() || !lake::FindFolderReads(catalog, definition, std::nullopt).empty();
}

void FindFolders(lake::Catalog& catalog, const lake::Definition& definition, StoredInputs& stored_inputs) {
  if (definition.takes_flows())
    lake::RegisterFlows(definition, stored_inputs.record ? *stored_inputs.record : stored_inputs.record.emplace());
  stored_inputs.folders = lake::FindFolderReads(catalog, definition, stored_inputs.record);
}

StoredInputs StoredInputsOnRecord(lake::Catalog& catalog, const lake::Object& view,
                                  const std::optional<lake::Record>& record) {
  const lake::Definition& definition = view.RequireDefinition();
  StoredInputs stored_inputs{.folder = view.place,
                             .stored = std::make_shared<const lake::Object>(view),
                             .keeps_rows = definition.keeps_history(),
                             .record = record};
  FindFolders(catalog, definition, stored_inputs);
  for (const lake::FolderRead& read : stored_inputs.folders) {
    if (!record || !record->ingested.contains(read.slot)) continue;
    const lake::IngestedRows& rows = record->ingested.at(read.slot);
    stored_inputs.ingested[read.slot] =
        state::StoreOfIngested(catalog.lake(), state::FolderOfIngested(view.place, read.slot), rows.schema)
            .Read(rows.files);
  }
  return stored_inputs;
}

}  // namespace

const lake::FolderRead& StoredInputs::RequireFolder(const plan::FileRequest& request,
                                                    const std::optional<std::string>& reader) const {
  if (request.files.is_stream && !reader) RefuseStreamOutsideFlow();
  const auto found = std::ranges::find_if(
      folders, [&](const lake::FolderRead& read) { return read.Answers(request, reader.value_or("")); });
  if (found == folders.end())
    ThrowUnsupported("reading files here, in a view of files or through a view of another lake,");
  return *found;
}

plan::TablePtr StoredInputs::RequireIngested(const std::string& slot) const {
  if (const auto found = ingested.find(slot); found != ingested.end()) return found->second;
  throw Error(
      {.code = ErrorCode::kSchemaMismatch,
       .message = fmt::format("what {} has taken from its files is not on record", lake::NameOfFolder(folder).Quoted()),
       .hint = "Refresh the view, which recovers that or says what to do."});
}

StoredInputs StoredInputsOf(lake::Catalog& catalog, const lake::Object& view) {
  if (!HasStoredInputs(catalog, view.RequireDefinition())) return {.folder = view.place};
  return StoredInputsOnRecord(catalog, view, lake::ReadRecord(*view.RequireSnapshot()));
}

StoredInputs StoredInputsOf(lake::Catalog& catalog, const lake::Object& view,
                            const std::optional<lake::Record>& record) {
  if (!HasStoredInputs(catalog, view.RequireDefinition())) return {.folder = view.place};
  return StoredInputsOnRecord(catalog, view, record);
}

StoredInputs StoredInputsOfNew(lake::Catalog& catalog, lake::Definition& definition, const storage::Place& folder,
                               const lake::ObjectPtr& replaced, Inheritance inheritance) {
  definition.folders = lake::FoldersNamedIn(catalog.lake(), definition);
  definition.sources = NamedSources(catalog, definition);
  StoredInputs stored_inputs{.folder = folder, .is_for_new_definition = true};
  if (replaced && replaced->snapshot) {
    stored_inputs.stored = replaced;
    stored_inputs.record = lake::ReadRecord(*replaced->snapshot);
    if (inheritance != Inheritance::kNothing) RequireIntactHistory(catalog.lake(), *replaced, stored_inputs.record);
    stored_inputs.keeps_rows =
        inheritance == Inheritance::kAllRows ||
        (inheritance == Inheritance::kHistory && replaced->definition && replaced->definition->keeps_history());
    if (stored_inputs.keeps_rows && replaced->RequireDefinition().takes_flows() && !definition.takes_flows() &&
        HasTakenRows(*replaced))
      RefuseOtherHistory(replaced->name, "have no flows that add to it");
  }
  if (stored_inputs.record && (!stored_inputs.keeps_rows || !definition.takes_flows())) {
    stored_inputs.record->history.reset();
    std::erase_if(stored_inputs.record->ingested, [](const auto& slot) { return slot.second.flow.has_value(); });
  }
  FindFolders(catalog, definition, stored_inputs);
  return stored_inputs;
}

plan::PlanPtr ShowFolder(const lake::FolderRead& read, const plan::TablePtr& rows) {
  return lake::ShowQueriedFiles(plan::MakeScan(rows), lake::RescuedColumnOf(read.request.files));
}

}  // namespace mlv::view
