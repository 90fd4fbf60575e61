// The file spark-pipeline.yml of Apache Spark's declarative pipelines.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/error_code.h"
#include "base/text.h"
#include "base/text_file.h"
#include "exchange/pipeline_sources.h"

namespace mlv::exchange {
namespace {

namespace fs = std::filesystem;

constexpr auto kSpecKeys =
    std::to_array<std::string_view>({"name", "storage", "libraries", "catalog", "database", "schema", "configuration"});

class SpecReader {
 public:
  SpecReader(fs::path file, Import& import)
      : file_(std::move(file)), root_(file_.has_parent_path() ? file_.parent_path() : "."), import_(import) {}

  void Read() try {
    const YAML::Node spec = YAML::Load(ReadTextFile(file_.string(), file_.string()));
    if (!spec.IsMap()) Refuse(spec.Mark(), "this must be a list of keys and values");
    for (const auto& entry : spec) {
      const std::string key = TextOf(entry.first);
      if (std::ranges::count(kSpecKeys, key) == 0)
        Refuse(entry.first.Mark(),
               fmt::format("there is no key {}; the keys are {}", Quote(key), fmt::join(kSpecKeys, ", ")));
    }
    if (!spec["libraries"] || !spec["libraries"].IsSequence())
      Refuse(spec.Mark(), "`libraries` must list the pipeline's sources");
    if (spec["name"]) import_.OfferName(TextOf(spec["name"]));
    import_.OfferLakehouse(spec["catalog"] ? TextOf(spec["catalog"]) : "spark_catalog");
    import_.OfferDefaults(DefaultsOf(spec), file_.string());
    for (const YAML::Node& library : spec["libraries"]) TakeLibrary(library);
    for (const fs::path& source : sources_) CopyPipelineSource(SourceFile(source), root_, import_);
    CopyModules();
  } catch (const YAML::Exception& fault) {
    Refuse(fault.mark, fault.msg);
  }

 private:
  [[noreturn]] void Refuse(const YAML::Mark& place, std::string_view cause) const {
    throw Error(ErrorCode::kInvalidFile,
                fmt::format("{}, line {}: {}", file_.string(), std::max(place.line, 0) + 1, cause));
  }

  std::string TextOf(const YAML::Node& node) const {
    if (!node.IsScalar()) Refuse(node.Mark(), "this must be some text");
    return node.Scalar();
  }

  project::Config DefaultsOf(const YAML::Node& spec) const {
    // Unlike Fabric, Spark 4 starts in ANSI mode.
    project::Config defaults{.settings = {{"spark.sql.ansi.enabled", "true"}}};
    for (const char* key : {"schema", "database"}) {
      if (spec[key]) defaults.schema = lake::FoldNamePart(TextOf(spec[key]));
    }
    if (!spec["configuration"]) return defaults;
    for (const auto& entry : spec["configuration"]) {
      const std::string key = TextOf(entry.first);
      (key.starts_with("spark.") ? defaults.settings : defaults.common.variables)[key] = TextOf(entry.second);
    }
    return defaults;
  }

  static bool IsHidden(const fs::path& path) { return path.filename().string().starts_with('.'); }

  void TakeLibrary(const YAML::Node& library) {
    if (!library.IsMap() || !library["glob"] || !library["glob"].IsMap() || !library["glob"]["include"])
      Refuse(library.Mark(), "a library is written as `glob: {include: path}`");
    std::string pattern = TextOf(library["glob"]["include"]);
    const bool is_folder = pattern.ends_with("/**");
    if (is_folder) pattern.resize(pattern.size() - 3);
    const fs::path path = (root_ / pattern).lexically_normal();
    if (path.lexically_relative(root_).string().starts_with(".."))
      Refuse(library.Mark(), Quote(pattern) + " is outside the pipeline's folder");
    if (is_folder ? !fs::is_directory(path) : !fs::is_regular_file(path))
      Refuse(library.Mark(), fmt::format("there is no {} {}; a library is a file, or a folder followed by /**",
                                         is_folder ? "folder" : "file", Quote(pattern)));
    if (!is_folder) {
      sources_.insert(path);
      return;
    }
    ForEachScript(path, [&](const fs::path& script) { sources_.insert(script); });
  }

  template <typename Action>
  void ForEachScript(const fs::path& folder, const Action& action) const {
    for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
      const fs::path path = entry->path().lexically_normal();
      std::error_code ignored;
      if (IsHidden(path) || fs::exists(path / "pyvenv.cfg") || fs::exists(path / project::kConfigFile) ||
          fs::equivalent(path, import_.folder() / "views", ignored)) {
        entry.disable_recursion_pending();
      } else if (entry->is_regular_file() && (path.extension() == ".sql" || path.extension() == ".py")) {
        action(path);
      }
    }
  }

  /// Copies the other Python files, which the sources may import. A file that declares datasets is left out, since it
  /// would become part of the pipeline.
  void CopyModules() const {
    if (std::ranges::none_of(sources_, [](const fs::path& source) { return source.extension() == ".py"; })) return;
    ForEachScript(root_, [&](const fs::path& script) {
      if (script.extension() != ".py" || sources_.contains(script)) return;
      if (const SourceFile module(script); !IsPipelineSource(module.notebook))
        CopyPipelineSource(module, root_, import_);
    });
  }

  fs::path file_;
  fs::path root_;
  Import& import_;
  std::set<fs::path> sources_;
};

}  // namespace

fs::path FindPipelineSpec(const fs::path& path) {
  if (!fs::is_directory(path)) return path.extension() == ".yml" || path.extension() == ".yaml" ? path : fs::path();
  for (const char* name : {"spark-pipeline.yml", "spark-pipeline.yaml"}) {
    if (fs::exists(path / name)) return path / name;
  }
  return {};
}

void ImportPipelineSpec(const fs::path& file, Import& import) { SpecReader(file.lexically_normal(), import).Read(); }

}  // namespace mlv::exchange
