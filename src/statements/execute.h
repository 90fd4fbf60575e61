#pragma once

#include "sql/statement.h"
#include "statements/context.h"

// One function for each kind of statement, grouped by the file that defines it. A function that throws kDeltaConflict
// must have changed and shown nothing, since it is run again in a new Context.
namespace mlv::statements {

// query.cpp
void Execute(Context& context, const ast::QueryPtr& query);

// views.cpp
void Execute(Context& context, const ast::CreateLakeView& statement);
void Execute(Context& context, const ast::RefreshLakeView& statement);
void Execute(Context& context, const ast::ForgetFiles& statement);
void Execute(Context& context, const ast::CreateView& statement);

// history.cpp
void Execute(Context& context, const ast::CreateFlow& statement);
void Execute(Context& context, const ast::DropFlow& statement);
void Execute(Context& context, const ast::ForgetHistory& statement);
void Execute(Context& context, const ast::SetFrozen& statement);
void Execute(Context& context, const ast::AcceptRows& statement);
void Execute(Context& context, const ast::RestartStreams& statement);
/// Executes a REFRESH that has a WHERE clause.
void RefreshFrozenRows(Context& context, const ast::RefreshLakeView& statement);

// trace.cpp
void Execute(Context& context, const ast::Trace& statement);

// tables.cpp
void Execute(Context& context, const ast::CreateTable& statement);
void Execute(Context& context, const ast::SetProperties& statement);
void Execute(Context& context, const ast::UnsetProperties& statement);
void Execute(Context& context, const ast::SetComment& statement);
void Execute(Context& context, const ast::SetClustering& statement);

// table_columns.cpp
void Execute(Context& context, const ast::AddColumns& statement);
void Execute(Context& context, const ast::DropColumns& statement);
void Execute(Context& context, const ast::AlterColumns& statement);
void Execute(Context& context, const ast::AlterViewConstraints& statement);
void Execute(Context& context, const ast::AddConstraint& statement);
void Execute(Context& context, const ast::DropConstraint& statement);

// session_variables.cpp
void Execute(Context& context, const ast::DeclareVariable& statement);
void Execute(Context& context, const ast::SetVariables& statement);
void Execute(Context& context, const ast::DropVariable& statement);

// session.cpp
void Execute(Context& context, const ast::ExecuteImmediate& statement);

// names.cpp
void Execute(Context& context, const ast::CreateSchema& statement);
void Execute(Context& context, const ast::DropSchema& statement);
void Execute(Context& context, const ast::Drop& statement);
void Execute(Context& context, const ast::Rename& statement);

// undrop.cpp
void Execute(Context& context, const ast::Undrop& statement);
void Execute(Context& context, const ast::ShowDropped& statement);

// lakes.cpp
void Execute(Context& context, const ast::AttachLake& statement);
void Execute(Context& context, const ast::DetachLake& statement);
void Execute(Context& context, const ast::ShowLakes& statement);

// insert.cpp
void Execute(Context& context, const ast::Insert& statement);
void Execute(Context& context, const ast::Truncate& statement);

// update.cpp
void Execute(Context& context, const ast::Update& statement);
void Execute(Context& context, const ast::Delete& statement);

// merge.cpp
void Execute(Context& context, const ast::Merge& statement);

// upkeep.cpp
void Execute(Context& context, const ast::Optimize& statement);
void Execute(Context& context, const ast::Vacuum& statement);
void Execute(Context& context, const ast::Restore& statement);
void Execute(Context& context, const ast::IgnoredUpkeep& statement);

// settings.cpp
void Execute(Context& context, const ast::Use& statement);
void Execute(Context& context, const ast::Set& statement);
void Execute(Context& context, const ast::Reset& statement);

// automation.cpp
void Execute(Context& context, const ast::CreateSchedule& statement);
void Execute(Context& context, const ast::AlterSchedule& statement);
void Execute(Context& context, const ast::CreateTask& statement);
void Execute(Context& context, const ast::CreateWebhook& statement);
void Execute(Context& context, const ast::DropAutomation& statement);
void Execute(Context& context, const ast::ShowAutomation& statement);

// show.cpp
void Execute(Context& context, const ast::ShowSchemas& statement);
void Execute(Context& context, const ast::ShowTables& statement);
void Execute(Context& context, const ast::ShowViews& statement);
void Execute(Context& context, const ast::ShowLakeViews& statement);
void Execute(Context& context, const ast::ShowProperties& statement);
void Execute(Context& context, const ast::ShowFiles& statement);
void Execute(Context& context, const ast::ShowFunctions& statement);

// show_create.cpp
void Execute(Context& context, const ast::ShowCreate& statement);

// describe.cpp
void Execute(Context& context, const ast::ShowColumns& statement);
void Execute(Context& context, const ast::DescribeTable& statement);
void Execute(Context& context, const ast::DescribeQuery& statement);
void Execute(Context& context, const ast::DescribeHistory& statement);
void Execute(Context& context, const ast::DescribeDetail& statement);
void Execute(Context& context, const ast::DescribeFunction& statement);

}  // namespace mlv::statements
