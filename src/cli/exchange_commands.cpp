// The commands that make a project of notebooks, a lake or dbt models, and write one back.

#include <fmt/format.h>

#include <memory>

#include "base/append.h"
#include "base/error_code.h"
#include "base/text.h"
#include "cli/command_list.h"
#include "cli/printer.h"
#include "cli/terminal.h"
#include "exchange/export.h"
#include "exchange/import.h"
#include "ingest/load.h"
#include "lake/lake.h"

namespace mlv::cli {
namespace {

constexpr auto kImportExamples = R"(A PATH is a Fabric notebook, a script, a folder of them, a lake, or a dbt project or
its manifest.json. With none, it is the current lake.

Examples:
  mlv import Sales.Notebook
  mlv import workspace/ --into sales
  mlv import --lake /data/lake
  mlv import target/manifest.json)";

constexpr auto kExportExamples = R"(The end of PATH says what to write. With none, a notebook goes to standard output.

Examples:
  mlv export Sales.Notebook
  mlv export sales.ipynb --target production --strict
  mlv export ../dbt/models/sources.yml)";

struct ImportOptions {
  std::vector<std::string> paths;
  std::optional<std::string> folder;
  bool may_replace = false;
  bool may_skip_code = false;
};

struct ExportOptions {
  exchange::ExportRequest request;
  bool is_strict = false;
};

std::filesystem::path FolderOfImport(const ImportOptions& options) {
  if (options.folder == "") throw Error(ErrorCode::kUsage, "--into is empty");
  if (options.folder) return *options.folder;
  const std::optional<project::Config> config = project::FindConfig();
  return config ? config->folder : std::filesystem::current_path();
}

/// Loads the seeds into the lake of the imported project, and adds a row for each. Returns false if a load failed.
bool LoadSeeds(const exchange::Import& import, bool may_replace, const Invocation& invocation, std::vector<Row>& rows) {
  if (import.seeds().empty()) return true;
  const project::Config config = project::ReadConfigFile(std::filesystem::absolute(import.folder()) / "mlv.toml");
  const std::shared_ptr<lake::Lake> lake = OpenLake(project::ChooseTarget(config, invocation.place), invocation);
  bool are_loaded = true;
  for (const exchange::Seed& seed : import.seeds()) {
    const bool exists = lake::ReadObject(*lake, seed.name) != nullptr;
    if (exists && !may_replace) {
      ShowWarning(Printable(
          fmt::format("{} is there already, and --force would load {} again", seed.name.ToString(), seed.origin)));
      continue;
    }
    try {
      ingest::Load(*lake,
                   {.paths = {seed.file},
                    .table = seed.name.ToSql(),
                    .mode = exists ? ingest::LoadMode::kReplace : ingest::LoadMode::kCreate,
                    .options = {.header = true, .delimiter = seed.delimiter, .null_value = "null", .keep_totals = true},
                    .schema = seed.types});
      rows.push_back({Value(seed.name.ToString()), Value("loaded"), Value(seed.origin)});
    } catch (const Error& error) {
      ShowError(error);
      are_loaded = false;
    }
  }
  return are_loaded;
}

bool RunImport(const ImportOptions& options, const Invocation& invocation) {
  exchange::Import import(FolderOfImport(options));
  if (options.paths.empty()) exchange::ImportLake(*OpenLake(invocation), import);
  for (const std::string& path : options.paths) exchange::ImportPath(path, import);
  for (const std::string& warning : import.warnings()) ShowWarning(Printable(warning));
  for (const Error& error : import.errors()) ShowError(error);
  if (import.empty()) throw Error(ErrorCode::kInvalidFile, "there is no view to import");
  std::vector<Row> rows;
  for (const exchange::WrittenFile& file : import.Write(options.may_replace))
    rows.push_back({Value(file.path), Value(file.outcome), TextOrNull(file.origin)});
  const bool has_seeds = LoadSeeds(import, options.may_replace, invocation, rows);
  PrintListing(invocation.format, "file STRING, outcome STRING, from STRING", rows);
  if (import.omits_code() && !options.may_skip_code) {
    FlushResults();
    throw Error({.code = ErrorCode::kUnsupported,
                 .message = "code was passed over, as the warnings say, so the project may lack views",
                 .hint = "If that is wanted, add --skip-code."});
  }
  return has_seeds && import.errors().empty();
}

bool RunExport(const ExportOptions& options, const Invocation& invocation) {
  const exchange::ExportRequest request = exchange::ResolveExport(options.request);
  const project::Config config = project::RequireConfig();
  const project::Target target = project::ChooseTarget(config, invocation.place);
  const std::unique_ptr<lake::Lake> lake = OpenLake(target, invocation);
  const project::Project project = project::ReadProject(config, target, *lake);
  project::Draft draft(project, *lake);
  draft.BindAll();
  const std::vector<Error> errors = Concatenate(project.errors, draft.errors());
  for (const Error& error : errors) ShowError(error);
  if (!errors.empty()) return false;

  const std::vector<std::string> faults = request.form == exchange::ExportForm::kDbt
                                              ? std::vector<std::string>()
                                              : exchange::FindFabricFaults(project, draft);
  for (const std::string& fault : faults) ShowWarning(Printable(fault));
  if (options.is_strict && !faults.empty()) {
    throw Error(ErrorCode::kUnsupported,
                fmt::format("nothing was written, because of {}", Counted(std::ssize(faults), "warning")));
  }
  const std::string text = exchange::Export(request, project, draft);
  request.path.empty() ? WriteResults(text) : ShowNote(Printable("wrote " + request.path));
  return true;
}

}  // namespace

void AddImportCommand(CommandList& commands) {
  auto [app, options] =
      commands.Add("import", "Make a project of notebooks, a lake's views or dbt models", kImportExamples, RunImport);
  app.add_option("PATH", options.paths, "What to import")->type_name("");
  AddText(app, "--into", options.folder, "By default the nearest project, or else this folder")->option_text("FOLDER");
  app.add_flag("--force", options.may_replace, "Replace files that have another text");
  app.add_flag("--skip-code", options.may_skip_code, "Succeed even if a notebook's code is passed over");
}

void AddExportCommand(CommandList& commands) {
  auto [app, options] =
      commands.Add("export", "Write the project as a Fabric notebook, or as dbt sources", kExportExamples, RunExport);
  app.add_option("PATH", options.request.path, "NAME.Notebook, .sql, .py, .ipynb or .yml")->type_name("");
  AddChoice(app, "--as", options.request.form, {"auto", "sql", "py", "ipynb", "dbt"}, "What to write");
  app.add_flag("--strict", options.is_strict, "Fail if Fabric would refuse or ignore anything");
  app.add_flag("--force", options.request.may_replace, "Replace a file that no export wrote");
}

}  // namespace mlv::cli
