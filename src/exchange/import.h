#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "exchange/notebook/notebook.h"
#include "lake/fwd.h"
#include "project/config.h"
#include "schedule/schedule.h"
#include "statements/context.h"

// Makes the files of a project from notebooks, pipelines, a lake or a dbt manifest.
namespace mlv::exchange {

struct WrittenFile {
  /// The path relative to the project's folder.
  std::string path;
  /// "created", "replaced" or "unchanged".
  std::string outcome;
  std::string origin;
};

/// A CSV file whose rows belong to the project.
struct Seed {
  lake::ObjectName name;
  std::string file;
  std::string origin;
  std::string delimiter;
  /// The types of some columns, in the form that `mlv load --schema` takes.
  std::string types;
};

/// Collects the files, settings, warnings and errors of an import in memory, so that nothing is written before all
/// input is read.
class Import {
 public:
  /// The folder need not exist, nor have an mlv.toml.
  explicit Import(std::filesystem::path folder);

  const std::filesystem::path& folder() const { return folder_; }

  /// Adds a file of SQL, in which anything that looks like a variable is escaped. If two different texts are added for
  /// one path, neither is kept.
  void AddFile(const std::string& path, const std::string& sql, const std::string& origin);
  /// Adds a file verbatim, so that its variables remain variables.
  void CopyFile(const std::string& path, const std::string& text, const std::string& origin);
  /// Adds views/<schema>/<name>.sql, which starts with the USE and SET statements that recreate `session`.
  void AddDeclaration(const lake::ObjectName& name, statements::SessionState session, const std::string& sql,
                      const std::string& origin);

  void AddSeed(Seed seed) { seeds_.push_back(std::move(seed)); }
  const std::vector<Seed>& seeds() const { return seeds_; }

  // The Offer methods propose values for a new mlv.toml. The first offer of each value wins.
  void OfferName(const std::string& name);
  void OfferLake(const std::string& location);
  /// Returns whether `lakehouse` is now the project's name for its lake.
  bool OfferLakehouse(const std::string& lakehouse);
  /// Offers the default schema, settings and variables. Warns if they cannot go into a new mlv.toml.
  void OfferDefaults(const project::Config& defaults, const std::string& origin);
  /// Returns whether the schedule goes into a new mlv.toml.
  bool OfferSchedule(const schedule::Schedule& schedule);
  /// Notes the lakehouse that an input belongs to, and warns if the project or an earlier input has a different one.
  void NoteLakehouse(const std::string& lakehouse, const std::string& origin);

  void Warn(std::string text) { warnings_.push_back(std::move(text)); }
  /// Records that a view could not be imported.
  void Fail(Error error) { errors_.push_back(std::move(error)); }
  /// Records that code was skipped which may declare something. The caller adds a warning with its place.
  void NoteOmission() { omits_code_ = true; }
  bool omits_code() const { return omits_code_; }
  const std::vector<std::string>& warnings() const { return warnings_; }
  const std::vector<Error>& errors() const { return errors_; }
  bool empty() const { return files_.empty(); }

  /// Writes the files. If one exists with a different text and `may_replace` is false, throws kInvalidProject and
  /// writes nothing. An existing mlv.toml is never changed.
  std::vector<WrittenFile> Write(bool may_replace) const;

 private:
  struct File {
    std::string text;
    std::string origin;
    /// The schema in which a one-part name is looked up.
    std::string schema{lake::kDefaultSchema};
    bool is_copy = false;
  };

  void Add(const std::string& path, File file);
  std::string UseSql(const std::string& schema) const;
  std::string ConfigText() const;

  std::filesystem::path folder_;
  bool has_config_ = false;
  bool omits_code_ = false;
  std::string name_;
  std::string lake_;
  std::string lakehouse_;
  std::string first_lakehouse_;
  std::optional<project::Config> defaults_;
  std::map<std::string, schedule::Schedule> schedules_;
  std::map<std::string, File> files_;
  std::map<std::string, File> disputed_;
  std::vector<Seed> seeds_;
  std::vector<std::string> warnings_;
  std::vector<Error> errors_;
};

/// Imports a notebook, a script, a lake, a manifest, a dbt project, a pipeline, or a folder with notebooks and scripts
/// at any depth.
void ImportPath(const std::string& path, Import& import);

void ImportNotebook(const std::string& name, Notebook notebook, Import& import);
void ImportLake(lake::Lake& lake, Import& import);
void ImportManifest(const std::string& path, Import& import);

}  // namespace mlv::exchange
