#pragma once

#include "ingest/folder/intake.h"
#include "lake/publication.h"
#include "lake/run.h"
#include "refresh/decision.h"

// The steps that only a view of files has. What its files hold is known only once they are read.
namespace mlv::refresh {

/// Binds the plan's view to the rows as the intake leaves them, and decides on a rebuild if their columns are others.
/// Throws as RefuseRenamedColumns does.
void PlanOverIntake(lake::Lake& lake, const ingest::Intake& intake, RefreshPlan& plan);

/// After the view is up to date, or staged in `publication`. `intake` is null if no file was taken.
void FinishFolder(const ingest::FolderChange& folder, const ingest::Intake* intake, const delta::Properties& view,
                  lake::Publication* publication, lake::ViewResult& result);

}  // namespace mlv::refresh
