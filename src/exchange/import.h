#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "exchange/notebook/notebook.h"
#include "lake/lake.h"
#include "project/config.h"
#include "schedule/schedule.h"
#include "statements/context.h"

// Makes the files of a project from notebooks, pipelines, a lake or a dbt manifest.
namespace mlv::exchange {

struct WrittenFile {
  /// From the project's folder.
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
  /// Those of some columns, as `mlv load --schema` takes them.
  std::string types;
};

/// Gathers files in memory, so that nothing is written before all is read.
class Import {
 public:
  /// The folder need not exist, nor have an mlv.toml.
  explicit Import(std::filesystem::path folder);

  const std::filesystem::path& folder() const { return folder_; }

  /// `sql` holds no variables, whatever it looks like. Of two different texts for one file, neither is kept.
  void AddFile(const std::string& path, const std::string& sql, const std::string& origin);
  /// A file that is taken as it is, with its variables.
  void CopyFile(const std::string& path, const std::string& text, const std::string& origin);
  /// The file also gets the statements that bring about `session`.
  void AddDeclaration(const lake::ObjectName& name, statements::SessionState session, const std::string& sql,
                      const std::string& origin);

  void AddSeed(Seed seed) { seeds_.push_back(std::move(seed)); }
  const std::vector<Seed>& seeds() const { return seeds_; }

  // The first of each goes into a new mlv.toml.
  void OfferName(const std::string& name);
  void OfferLake(const std::string& location);
  /// Whether the project calls its lake this.
  bool OfferLakehouse(const std::string& lakehouse);
  /// The schema of short names, settings and variables. Warns if they cannot go into a new mlv.toml.
  void OfferDefaults(const project::Config& defaults, const std::string& origin);
  /// Whether it goes into a new mlv.toml.
  bool OfferSchedule(const schedule::Schedule& schedule);
  /// Warns if what was imported before had another.
  void NoteHome(const std::string& lakehouse, const std::string& origin);

  void Warn(std::string text) { warnings_.push_back(std::move(text)); }
  /// For a view that was meant to be imported, and could not be.
  void Fail(Error error) { errors_.push_back(std::move(error)); }
  /// For code of which it is unknown whether it declares anything. A warning gives its place.
  void NoteOmission() { omits_code_ = true; }
  bool omits_code() const { return omits_code_; }
  const std::vector<std::string>& warnings() const { return warnings_; }
  const std::vector<Error>& errors() const { return errors_; }
  bool empty() const { return files_.empty(); }

  /// Without `may_replace`, throws kInvalidProject and writes nothing if a file is there with another text. An mlv.toml
  /// that is there is never changed.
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
  std::string home_;
  std::optional<project::Config> defaults_;
  std::map<std::string, schedule::Schedule> schedules_;
  std::map<std::string, File> files_;
  std::map<std::string, File> disputed_;
  std::vector<Seed> seeds_;
  std::vector<std::string> warnings_;
  std::vector<Error> errors_;
};

/// A notebook, a script, a lake, a manifest, a dbt project, a pipeline, or a folder with notebooks and scripts at any
/// depth.
void ImportPath(const std::string& path, Import& import);

void ImportNotebook(const std::string& name, Notebook notebook, Import& import);
void ImportLake(lake::Lake& lake, Import& import);
void ImportManifest(const std::string& path, Import& import);

}  // namespace mlv::exchange
