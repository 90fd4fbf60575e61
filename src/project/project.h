#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "project/target.h"
#include "refresh/new_view.h"
#include "sql/statement.h"
#include "statements/context.h"

// What the files of a project declare.
namespace mlv::project {

struct SourceFile {
  /// From the project's folder, as in "views/silver/orders.sql".
  std::string path;
  /// With the variables filled in.
  std::string text;
};

/// The .sql files in a folder of the project and below it, in order of path. One that cannot be read, or lacks the
/// value of a variable, is left out and adds to `errors`.
std::vector<std::shared_ptr<const SourceFile>> ReadSourceFiles(const Config& config, const Target& target,
                                                               std::string_view folder, std::vector<Error>& errors);

/// A CREATE statement of a table, a view of either kind, or a task.
struct Declaration {
  lake::ObjectName name;
  lake::ObjectKind kind = lake::ObjectKind::kMaterializedView;
  ast::Statement statement;
  std::shared_ptr<const SourceFile> file;
  /// As the USE and SET statements before it in its file left it.
  statements::SessionState session;
  /// For a streaming table, those that CREATE FLOW statements anywhere in the project give it.
  std::vector<lake::Flow> flows;

  /// For a materialized view: statements::DeclareLakeView.
  refresh::NewView DeclareView(const statements::Context& context) const;
  /// The error with its file and line. One without a position points at the declared name.
  Error Locate(Error error) const;

  /// Calls `action` with a context in which the statement's names mean what `catalog` has, and locates what it throws.
  template <typename Action>
  auto InContext(lake::Catalog& catalog, const Action& action) const {
    statements::SessionState state = session;
    state.lake = &catalog.lake();
    statements::NoOutput output;
    statements::Context context(state, file->text, output, catalog);
    try {
      return action(context);
    } catch (const Error& error) {
      throw Locate(error);
    }
  }
};

/// A CREATE FLOW statement. Its declaration has the name of its table.
struct FlowDeclaration {
  Declaration statement;
  lake::Flow flow;
};

struct Project {
  Config config;
  Target target;
  std::map<lake::ObjectName, Declaration> declarations;
  std::vector<FlowDeclaration> flows;
  /// Those of CREATE SCHEMA, and those that declarations are in.
  std::set<std::string> schemas;
  /// Names whose CREATE statements could not be read. What reads them cannot be judged.
  std::set<lake::ObjectName> unreadable;
  /// While Python files are read, the names whose statement or flows are still to come, once for each.
  std::multiset<lake::ObjectName> incomplete;
  /// Located. The statements without one are still read.
  std::vector<Error> errors;
};

/// Reads the .sql and .py files below views/. The lake, which need not exist, tells what names mean. PySpark views also
/// need the columns of its tables, or of those in `lake_with_tables`.
Project ReadProject(Config config, Target target, lake::Lake& lake, lake::Lake* lake_with_tables = nullptr);

/// The state in which each of a project's files starts.
statements::SessionState FirstSession(const Config& config, lake::Lake& lake);

/// In a project, the lakehouse's name stands for the default schema.
std::string SchemaOfUse(const Config& config, const statements::Context& context, const ast::Use& use);

}  // namespace mlv::project
