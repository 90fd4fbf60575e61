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
  /// The path relative to the project's folder, such as "views/silver/orders.sql".
  std::string path;
  /// The file's text, with its variables expanded.
  std::string text;
};

/// Reads the .sql files at any depth in one of the project's folders, sorted by path. A file that cannot be read, or
/// uses a variable that has no value, is left out and adds to `errors`.
std::vector<std::shared_ptr<const SourceFile>> ReadSourceFiles(const Config& config, const Target& target,
                                                               std::string_view folder, std::vector<Error>& errors);

/// A CREATE statement of a table, a view of either kind, or a task.
struct Declaration {
  lake::ObjectName name;
  lake::ObjectKind kind = lake::ObjectKind::kMaterializedView;
  ast::Statement statement;
  std::shared_ptr<const SourceFile> file;
  /// The session as the file's earlier USE and SET statements left it.
  statements::SessionState session;
  /// The flows that CREATE FLOW statements anywhere in the project give this streaming table.
  std::vector<lake::Flow> flows;

  /// Calls statements::DeclareLakeView with the statement and its flows. The declaration must be a materialized view.
  refresh::NewView DeclareView(const statements::Context& context) const;
  /// Adds the file and line to an error. An error without a position is pointed at the declared name.
  Error Locate(Error error) const;

  /// Calls `action` with a context that resolves names in `catalog`. Adds the file and line to any Error that it
  /// throws.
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

/// A CREATE FLOW statement. `statement.name` is the name of the flow's streaming table.
struct FlowDeclaration {
  Declaration statement;
  lake::Flow flow;
};

struct Project {
  Config config;
  Target target;
  std::map<lake::ObjectName, Declaration> declarations;
  std::vector<FlowDeclaration> flows;
  /// The schemas that CREATE SCHEMA names, and those that hold a declaration.
  std::set<std::string> schemas;
  /// The names whose CREATE statements could not be read. Views that read them cannot be checked.
  std::set<lake::ObjectName> unreadable;
  /// While Python files are read, each name appears here once for each of its statements or flows that has no SQL yet.
  std::multiset<lake::ObjectName> incomplete;
  /// The errors of files and statements, with file and line. The other statements are still read.
  std::vector<Error> errors;

  /// Whether the properties of a stored object, or the labels of a schedule, say that this project applied it.
  bool Owns(const std::map<std::string, std::string>& properties) const;
};

/// Reads the .sql and .py files below views/. `lake` resolves names, and need not exist. PySpark views also need the
/// columns of tables, which come from `lake_with_tables` if it is given, and otherwise from `lake`.
Project ReadProject(Config config, Target target, lake::Lake& lake, lake::Lake* lake_with_tables = nullptr);

/// The state in which each of a project's files starts.
statements::SessionState FirstSession(const Config& config, lake::Lake& lake);

/// The schema that a USE statement selects. In a project, the lakehouse's name stands for the default schema.
std::string SchemaOfUse(const Config& config, const statements::Context& context, const ast::Use& use);

}  // namespace mlv::project
