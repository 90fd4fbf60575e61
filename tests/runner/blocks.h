#pragma once

#include "lake/lake.h"
#include "runner/report.h"
#include "runner/test_file.h"
#include "statements/session.h"

// Each runs one kind of block, and adds its entries to the report. They throw MalformedBlock.
namespace mlv::runner {

void RunStatement(const Block& block, const lake::Lake& lake, statements::Session& session, Report& report);
void RunQuery(const Block& block, statements::Session& session, Report& report);
void RunExpressions(const Block& block, statements::Session& session, Report& report);
void RunRefresh(const Block& block, lake::Lake& lake, Report& report);

}  // namespace mlv::runner
