#include <fmt/format.h>

#include <set>

#include "base/append.h"
#include "base/text.h"
#include "exchange/export.h"
#include "exchange/sql_text.h"
#include "lake/graph.h"
#include "lake/lake.h"
#include "statements/variables.h"

namespace mlv::exchange {
namespace {

// A view's statement is generated and not copied, since Fabric accepts only one order and one spelling of its clauses.
std::string CellSqlOf(const project::Declaration& declaration, project::Draft& draft) {
  const std::string& script = declaration.file->text;
  const ast::Statement& statement = declaration.statement;
  if (const auto* table = std::get_if<ast::CreateTable>(&statement.node))
    return HeadSql("CREATE", declaration.kind, declaration.name) + TextAfterName(script, statement, table->name);
  if (const auto* task = std::get_if<ast::CreateTask>(&statement.node))
    return HeadSql("CREATE OR REPLACE", declaration.kind, declaration.name) +
           TextAfterName(script, statement, task->name.name);
  return "CREATE OR REPLACE" + DeclarationSql(*draft.Get(declaration.name)).substr(std::string_view("CREATE").size());
}

// Tasks come last, so that Fabric has made every view by the time it refuses one.
std::vector<lake::ObjectName> OrderOfCells(project::Draft& draft) {
  std::set<lake::ObjectName> tasks;
  for (const lake::Task& task : draft.tasks()) tasks.insert(task.name);
  if (tasks.empty()) return draft.order();
  return Concatenate(draft.order(), lake::Graph(draft, draft.tasks()).InDependencyOrder(tasks));
}

std::string SchemasSqlOf(const project::Project& project) {
  std::set<std::string> schemas = project.schemas;
  for (const auto& [name, declaration] : project.declarations) schemas.insert(declaration.session.schema);
  schemas.erase(std::string(lake::kDefaultSchema));
  std::string sql;
  for (const std::string& schema : schemas)
    sql += fmt::format("CREATE SCHEMA IF NOT EXISTS {};\n", QuoteIfNeeded(schema));
  return std::string(Trim(sql));
}

}  // namespace

NewNotebook NotebookOfProject(const project::Project& project, project::Draft& draft) {
  NewNotebook notebook{.lakehouse = project.config.lakehouse,
                       .markdown = fmt::format("{} from the project {}. The next export replaces any change here.",
                                               kExportMark, Quote(project.config.name))};
  if (const std::string sql = SchemasSqlOf(project); !sql.empty()) notebook.sql_cells.push_back(sql);
  statements::SessionState session;
  for (const lake::ObjectName& name : OrderOfCells(draft)) {
    const project::Declaration& declaration = project.declarations.at(name);
    const std::string sql = SessionChangeSql(session, declaration.session) + CellSqlOf(declaration, draft);
    session = declaration.session;
    if (notebook.lakehouse.empty() && NamesLakehouse(sql, draft.lake().name()))
      notebook.lakehouse = draft.lake().name();
    notebook.sql_cells.push_back(statements::EscapeVariables(WithoutCarriageReturns(sql)) + ";");
  }
  return notebook;
}

}  // namespace mlv::exchange
