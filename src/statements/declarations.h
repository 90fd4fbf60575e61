#pragma once

#include <vector>

#include "lake/documents.h"
#include "lake/task.h"
#include "refresh/new_view.h"
#include "statements/context.h"

// What CREATE statements declare, apart from carrying them out. Errors have positions in the context's script.
namespace mlv::statements {

/// Without its sources, which binding finds.
lake::Definition DefinitionOf(const Context& context, const ast::CreateLakeView& statement);
lake::Definition DefinitionOf(const Context& context, const ast::CreateView& statement);

/// With its name, comment and properties, and of `bound` only the definition.
refresh::NewView DeclareLakeView(const Context& context, const ast::CreateLakeView& statement);
/// Fills in the rest. A view of files reads them now, unless `ingested` stands in for their rows.
void BindLakeView(Context& context, const ast::CreateLakeView& statement, refresh::NewView& view,
                  plan::TablePtr ingested = nullptr);

lake::PlainView BindPlainView(Context& context, const ast::CreateView& statement);

Schema FieldsOf(const std::vector<ast::ColumnDefinition>& columns);

/// It may read what the `others` are called or write.
lake::Task BindTask(Context& context, const ast::CreateTask& statement, std::vector<lake::Task> others);

}  // namespace mlv::statements
