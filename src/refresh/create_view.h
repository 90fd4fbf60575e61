#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ingest/folder/intake.h"
#include "lake/catalog.h"
#include "lake/live_run.h"
#include "lake/publication.h"
#include "lake/run.h"
#include "lake/view_binding.h"

namespace mlv::refresh {

struct NewView {
  lake::ObjectName name;
  lake::BoundView bound;
  /// As the view's schema spells them.
  std::vector<std::string> partition_columns;
  std::string comment;
  delta::Properties properties;
  /// For a view of files. `bound` is over the intake's rows.
  std::optional<ingest::FolderChange> folder;
  std::unique_ptr<ingest::Intake> intake;
};

/// Reads the files of a new view, which has its name and properties, and fills in its folder and intake. It inherits
/// the rows that the view of that name has taken from files which are gone.
void TakeFirstFiles(lake::Catalog& catalog, const lake::Definition& definition, NewView& view);

/// A table without rows that has the columns which a new view would take from its files, in place of `old` if that is
/// not null. It writes nothing.
plan::TablePtr SampleFiles(lake::Lake& lake, const lake::Definition& definition, const NewView& view,
                           const lake::ObjectPtr& old);

delta::Metadata MetadataOf(const NewView& view);

/// Creates and fills a materialized view in one commit, in place of the one that the catalog has of that name, if any.
/// A failure leaves the view as it was. One that comes after rows were checked is part of the result, and any other is
/// thrown; after a kDeltaConflict the view must be bound again.
lake::RunResult CreateView(lake::Catalog& catalog, const NewView& view);

/// The same as one view of a run: the commit goes to a publication, and the catalog on to the view as that will leave
/// it. Every failure is thrown.
void StageView(lake::Catalog& catalog, const lake::LiveRun& run, const NewView& view, lake::Publication& publication,
               lake::ViewResult& result);

/// For a new definition that means what the old one does: stages its text, descriptions and properties, and no rows.
void StageDescription(const lake::Object& old, const NewView& view, lake::Publication& publication,
                      lake::ViewResult& result);

}  // namespace mlv::refresh
