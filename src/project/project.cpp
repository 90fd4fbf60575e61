#include "project/project.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error_code.h"
#include "base/overloaded.h"
#include "base/text.h"
#include "base/text_file.h"
#include "lake/flows.h"
#include "lake/lake.h"
#include "lake/ledger_tables.h"
#include "project/python_views.h"
#include "project/variables.h"
#include "sql/lexer.h"
#include "sql/parser.h"
#include "statements/declarations.h"
#include "statements/execute.h"

namespace mlv::project {
namespace {

std::vector<std::filesystem::path> FindFiles(const std::filesystem::path& folder, std::string_view extension) {
  namespace fs = std::filesystem;
  std::vector<fs::path> paths;
  std::error_code failure;
  if (!fs::exists(folder, failure)) return paths;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::follow_directory_symlink, failure), end;
       !failure && entry != end; entry.increment(failure)) {
    // Editors and notebooks keep copies in hidden files and folders.
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (EqualsIgnoreCase(entry->path().extension().string(), extension) && !fs::is_directory(entry->path())) {
      paths.push_back(entry->path());
    }
  }
  if (failure) throw Error(ErrorCode::kStorage, fmt::format("cannot list {}: {}", folder.string(), failure.message()));
  std::ranges::sort(paths);
  return paths;
}

/// Finds the Python files that declare views. The others are modules for them to import.
std::vector<std::string> FindPythonViewFiles(const Config& config) {
  std::vector<std::string> files;
  for (const std::filesystem::path& path : FindFiles(config.folder / "views", ".py")) {
    std::string name = path.lexically_relative(config.folder).generic_string();
    const std::string text = ReadTextFile(path.string(), name);
    if (text.find("fmlv") != std::string::npos || IsPipelineCode(text)) files.push_back(std::move(name));
  }
  return files;
}

Position PositionOfName(const ast::Statement& statement) {
  const Overloaded find{[](const ast::CreateLakeView& view) { return view.name.position; },
                        [](const ast::CreateFlow& flow) { return flow.target.position; },
                        [](const ast::CreateView& view) { return view.name.position; },
                        [](const ast::CreateTable& table) { return table.name.position; },
                        [](const ast::CreateTask& task) { return task.name.name.position; },
                        [&](const auto& /*other*/) { return statement.position; }};
  return std::visit(find, statement.node);
}

/// Reads the statements of one file into the project.
class FileReader {
 public:
  FileReader(Project& project, lake::Lake& lake, std::shared_ptr<const SourceFile> file)
      : project_(project), catalog_(lake), file_(std::move(file)), session_(FirstSession(project.config, lake)) {}

  void ReadAll() {
    sql::Script script(file_->text, file_->path);
    for (size_t start = 0; start < file_->text.size(); start = script.offset()) {
      try {
        const std::optional<ast::Statement> statement = script.Next();
        if (!statement) return;
        statement_ = &*statement;
        statements::At(statement->position,
                       [&] { std::visit([this](const auto& node) { Take(node); }, statement->node); });
      } catch (Error& error) {
        error.Locate(file_->text, file_->path);
        project_.errors.push_back(error);
        NoteUnreadable(start);
        // A quote that is never closed leaves no next statement to find.
        if (script.offset() == start) return;
      }
    }
  }

 private:
  void Take(const ast::CreateLakeView& view) {
    Declare(view.name, lake::ObjectKind::kMaterializedView);
    if (view.schedule)
      project_.config.schedules.push_back(ScheduleOf(context(), context().NameOf(view.name), *view.schedule));
  }

  void Take(const ast::CreateFlow& statement) {
    statements::Context own = context();
    const lake::ObjectName target = TargetOf(own, statement.target);
    const lake::Flow flow = FlowOf(own, statement.name.name, statement.flow);
    if (std::ranges::any_of(project_.flows, [&](const FlowDeclaration& other) {
          return other.statement.name == target && other.flow.name == flow.name;
        }))
      Refuse(fmt::format("{} already has {}", target.Quoted(), lake::DescribeFlow(flow)),
             "Give this one another name, with CREATE FLOW name AS.");
    project_.flows.push_back(
        {.statement = Declaration{.name = target, .statement = *statement_, .file = file_}, .flow = flow});
    if (const auto table = project_.declarations.find(target); table != project_.declarations.end())
      table->second.flows.push_back(flow);
  }

  void Take(const ast::CreateTask& task) { Declare(task.name.name, lake::ObjectKind::kTask); }
  void Take(const ast::CreateSchema& schema) { project_.schemas.insert(context().SchemaOf(schema.name)); }
  void Take(const ast::Set& setting) { Run(setting); }
  void Take(const ast::Reset& setting) { Run(setting); }

  /// A temporary view is visible to the whole project, as it is to a whole pipeline, so it is stored as a private view.
  void Take(const ast::CreateView& view) { Declare(view.name, lake::ObjectKind::kPlainView); }

  void Take(const ast::CreateTable& table) {
    if (table.query)
      Refuse("a project declares only the columns of a table", "For the rows of a query, make a materialized view.");
    Declare(table.name, lake::ObjectKind::kTable);
  }

  void Take(const ast::Use& use) { session_.schema = SchemaOfUse(project_.config, context(), use); }

  static void Take(const ast::CreateSchedule& /*schedule*/) {
    Refuse("a project's schedules are not in its SQL", fmt::format("Put it under [schedules] in {}.", kConfigFile));
  }

  static void Take(const auto& /*other*/) {
    Refuse("this statement declares nothing",
           "A project's files hold CREATE statements of views, tables, tasks and schemas, and USE and SET. To drop a "
           "view, delete its statement.");
  }

  [[noreturn]] static void Refuse(std::string message, std::string hint) {
    throw Error({.code = ErrorCode::kInvalidProject, .message = std::move(message), .hint = std::move(hint)});
  }

  statements::Context context() { return {session_, file_->text, output_, catalog_}; }

  void Run(const auto& statement) {
    statements::Context own = context();
    statements::Execute(own, statement);
  }

  void Declare(const ast::QualifiedName& written, lake::ObjectKind kind) {
    const lake::ObjectName name = context().NameOf(written);
    lake::RefuseLedger(name);
    const auto [first, is_new] = project_.declarations.try_emplace(
        name, Declaration{.name = name, .kind = kind, .statement = *statement_, .file = file_, .session = session_});
    project_.schemas.insert(name.schema);
    if (is_new) {
      for (const FlowDeclaration& flow : project_.flows) {
        if (flow.statement.name == name) first->second.flows.push_back(flow.flow);
      }
      return;
    }
    const Location place = first->second.Locate({ErrorCode::kInvalidProject, ""}).details().location.value();
    throw Error({.code = ErrorCode::kTableExists,
                 .message = fmt::format("{} is also declared in {}, line {}", name.Quoted(), place.origin, place.line),
                 .position = written.position});
  }

  // Records the name in a statement that failed, so that the views which read it do not each report an error too.
  void NoteUnreadable(size_t start) {
    try {
      sql::Lexer lexer(file_->text, start);
      sql::Token token = lexer.Next();
      while (token.IsAny({";", "CREATE", "OR", "REPLACE", "REFRESH", "PRIVATE", "TEMPORARY", "STREAMING", "LIVE",
                          "MATERIALIZED", "LAKE", "VIEW", "TABLE", "IF", "NOT", "EXISTS"}))
        token = lexer.Next();
      if (!token.IsName()) return;
      std::vector<std::string> parts{sql::Unquote(token)};
      while (lexer.Next().Is(".") && (token = lexer.Next()).IsName()) parts.push_back(sql::Unquote(token));
      project_.unreadable.insert(session_.lake->ResolveName(parts, session_.schema));
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the statement's own error is on record
    }
  }

  Project& project_;
  lake::Catalog catalog_;
  std::shared_ptr<const SourceFile> file_;
  statements::SessionState session_;
  statements::NoOutput output_;
  const ast::Statement* statement_ = nullptr;
};

void RequireTablesOfFlows(Project& project) {
  for (const FlowDeclaration& flow : project.flows) {
    const lake::ObjectName& name = flow.statement.name;
    const auto table = project.declarations.find(name);
    const auto* view =
        table == project.declarations.end() ? nullptr : std::get_if<ast::CreateLakeView>(&table->second.statement.node);
    if ((view != nullptr && view->is_streaming) || project.unreadable.contains(name)) continue;
    if (table != project.declarations.end()) table->second.flows.clear();
    project.errors.push_back(
        flow.statement.Locate(Error({.code = ErrorCode::kViewNotFound,
                                     .message = "the project declares no streaming table " + name.Quoted(),
                                     .hint = fmt::format("Add CREATE STREAMING TABLE {};", name.ToSql())})));
  }
}

}  // namespace

bool Project::Owns(const std::map<std::string, std::string>& properties) const {
  const auto owner = properties.find(lake::kProjectProperty);
  return owner != properties.end() && owner->second == config.name;
}

refresh::NewView Declaration::DeclareView(const statements::Context& context) const {
  return DeclareLakeView(context, std::get<ast::CreateLakeView>(statement.node), flows);
}

std::vector<std::shared_ptr<const SourceFile>> ReadSourceFiles(const Config& config, const Target& target,
                                                               std::string_view folder, std::vector<Error>& errors) {
  std::vector<std::shared_ptr<const SourceFile>> files;
  for (const std::filesystem::path& path : FindFiles(config.folder / folder, ".sql")) {
    SourceFile file{.path = path.lexically_relative(config.folder).generic_string()};
    std::string written;
    std::vector<Error> faults;
    try {
      written = ReadTextFile(path.string(), file.path);
      file.text = ExpandSql(written, target.variables, faults);
    } catch (const Error& error) {
      faults.push_back(error);
    }
    for (Error& fault : faults) {
      fault.Locate(written, file.path);
      errors.push_back(fault);
    }
    if (faults.empty()) files.push_back(std::make_shared<const SourceFile>(std::move(file)));
  }
  return files;
}

Error Declaration::Locate(Error error) const {
  // An error within a stored view's own text has no line in this file.
  if (const auto& place = error.details().location; place && !place->origin.empty() && place->origin != file->path) {
    error = Error({.code = error.code(),
                   .message = fmt::format("in {}: {}", place->origin, error.message()),
                   .hint = error.details().hint});
  }
  error.PointAt(PositionOfName(statement));
  error.Locate(file->text, file->path);
  return error;
}

statements::SessionState FirstSession(const Config& config, lake::Lake& lake) try {
  statements::SessionState session{.lake = &lake, .schema = config.schema};
  lake::Catalog catalog(lake);
  statements::NoOutput output;
  statements::Context context(session, "", output, catalog);
  for (const auto& [key, value] : config.settings) statements::Execute(context, ast::Set{.key = key, .value = value});
  return session;
} catch (const Error& error) {
  throw Error(error.code(), fmt::format("{}: {}", kConfigFile, error.message()));
}

std::string SchemaOfUse(const Config& config, const statements::Context& context, const ast::Use& use) {
  const bool names_lake = use.schema.parts.size() == 1 && EqualsIgnoreCase(use.schema.parts[0], config.lakehouse);
  return names_lake ? std::string(lake::kDefaultSchema) : context.SchemaOf(use.schema);
}

Project ReadProject(Config config, Target target, lake::Lake& lake, lake::Lake* lake_with_tables) {
  Project project{.config = std::move(config), .target = std::move(target)};
  for (const auto& file : ReadSourceFiles(project.config, project.target, "views", project.errors))
    FileReader(project, lake, file).ReadAll();
  ReadPythonViews(
      project, lake_with_tables != nullptr ? *lake_with_tables : lake, FindPythonViewFiles(project.config),
      [&](std::shared_ptr<const SourceFile> file) { FileReader(project, lake, std::move(file)).ReadAll(); });
  RequireTablesOfFlows(project);
  return project;
}

}  // namespace mlv::project
