#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <set>

#include "base/error_code.h"
#include "base/text.h"
#include "exchange/dbt/dialect.h"
#include "exchange/dbt/manifest.h"
#include "exchange/dbt/model.h"
#include "exchange/dbt/snapshot.h"
#include "exchange/dbt/spellings.h"
#include "exchange/dbt/test_rules.h"
#include "exchange/dbt/unit_tests.h"
#include "exchange/import.h"

namespace mlv::exchange {
namespace {

class ManifestImporter {
 public:
  ManifestImporter(const std::string& path, Import& import)
      : path_(path), manifest_(path), rules_(manifest_), import_(import) {}

  void ImportAll() {
    import_.OfferName(StringAt(manifest_.json(), {"metadata", "project_name"}));
    if (!SpeaksSparkSql(manifest_.adapter())) {
      import_.Warn(fmt::format(
          "the models are for the adapter {}; their quotes, the types in casts and AT TIME ZONE are changed to Spark's",
          Quote(manifest_.adapter())));
    }
    ForEach("model", &ManifestImporter::TakeModel);
    ForEach("source", &ManifestImporter::TakeSource);
    ForEach("seed", &ManifestImporter::TakeSeed);
    ForEach("snapshot", &ManifestImporter::TakeSnapshot);
    ForEach("operation", &ManifestImporter::TakeHook);
    ForEach("test", &ManifestImporter::TakeTest);
    for (const SortedJson& test : JsonAt(manifest_.json(), {"unit_tests"})) TakeUnitTest(test);
    NameTheRest();
    for (const auto& [id, view] : views_)
      import_.AddDeclaration(view.object.name, {}, view.Sql(), StringAt(manifest_.Node(id), {"original_file_path"}));
  }

 private:
  void ForEach(std::string_view kind, void (ManifestImporter::*take)(const SortedJson&)) {
    for (const auto& [id, node] : manifest_.nodes()) {
      try {
        if (StringAt(*node, {"resource_type"}) == kind) (this->*take)(*node);
      } catch (const Error& error) {
        import_.Fail(Error({.code = error.code(),
                            .message = fmt::format("{} is left out: {}", DescribeNode(*node), error.message()),
                            .hint = error.details().hint}));
      }
    }
  }

  void PassOver(const SortedJson& node, const std::string& reason) {
    import_.Warn(fmt::format("{} is passed over: {}", DescribeNode(node), reason));
  }

  void TakeModel(const SortedJson& model) {
    if (!IsRelation(model)) {
      import_.Warn(DescribeNode(model) + " is ephemeral, so it is a WITH clause in the views that read it");
      return;
    }
    if (const std::string reason = WhyNoView(manifest_, model); !reason.empty()) {
      PassOver(model, reason);
      return;
    }
    ModelView view = ViewOfModel(manifest_, model);
    for (const std::string& remark : view.remarks) import_.Warn(DescribeNode(model) + " " + remark);
    const std::string database = StringAt(model, {"database"});
    if (databases_.insert(ToLower(database)).second && !database.empty()) {
      import_.NoteLakehouse(database, StringAt(model, {"original_file_path"}));
      import_.OfferLakehouse(database);
    }
    views_.emplace(StringAt(model, {"unique_id"}), std::move(view));
  }

  void TakeSource(const SortedJson& source) {
    for (const char* limit : {"warn_after", "error_after"}) {
      if (JsonAt(source, {"freshness", limit, "count"}).is_null()) continue;
      import_.Warn(DescribeNode(source) + " has a freshness, which is left out; set its table's mlv.maxAge");
      break;
    }
    const std::string database = StringAt(source, {"database"});
    if (database.empty() || databases_.contains(ToLower(database))) return;
    import_.Warn(fmt::format("{} is in the database {}; the views read it from their own lake", DescribeNode(source),
                             Quote(database)));
  }

  void TakeSeed(const SortedJson& seed) {
    // The manifest is in the project's folder `target`, unless someone has moved it.
    const std::string file = StringAt(seed, {"original_file_path"});
    std::filesystem::path source = std::filesystem::absolute(path_).parent_path().parent_path() / file;
    const std::string root = StringAt(seed, {"root_path"});
    if (!root.empty() && (!std::filesystem::exists(source) || IsOfOtherPackage(seed)))
      source = std::filesystem::path(root) / file;
    const lake::ObjectName name = NameOfRelation(seed);
    if (!std::filesystem::is_regular_file(source)) {
      PassOver(seed, fmt::format("its file is not in dbt's project, so `mlv load` it into {}", name.ToString()));
      return;
    }
    std::vector<std::string> types;
    for (const auto& [column, type] : JsonAt(seed, {"config", "column_types"}).items())
      types.push_back(Quote(column) + " " + SparkTypeOf(StringAt(type, {}), manifest_.adapter()));
    import_.AddSeed({.name = name,
                     .file = source.string(),
                     .origin = file,
                     .delimiter = StringAt(seed, {"config", "delimiter"}),
                     .types = fmt::to_string(fmt::join(types, ", "))});
  }

  bool IsOfOtherPackage(const SortedJson& node) const {
    return StringAt(node, {"package_name"}) != StringAt(manifest_.json(), {"metadata", "project_name"});
  }

  void TakeUnitTest(const SortedJson& test) try {
    if (ParentsOf(test).empty() || !views_.contains(ParentsOf(test).front()))
      throw Error(ErrorCode::kUnsupported, "its model is no view here");
    const std::string sql = UnitTestSql(manifest_, test);
    import_.AddFile(NewTestPath(test), sql, StringAt(test, {"original_file_path"}));
  } catch (const Error& error) {
    PassOver(test, error.message());
  }

  void NameTheRest() {
    const std::set<std::string> taken{"model", "source", "seed", "snapshot", "operation", "test"};
    const auto name = [&](const SortedJson& node) { PassOver(node, "LakeViews has nothing of that kind"); };
    for (const auto& [id, node] : manifest_.nodes()) {
      if (!taken.contains(StringAt(*node, {"resource_type"}))) name(*node);
    }
    for (const char* section : {"metrics", "semantic_models", "saved_queries", "exposures"})
      std::ranges::for_each(JsonAt(manifest_.json(), {section}), name);
    for (const SortedJson& function : JsonAt(manifest_.json(), {"functions"}))
      PassOver(function, "declare it with CREATE FUNCTION");
    for (const SortedJson& versions : JsonAt(manifest_.json(), {"disabled"})) {
      for (const SortedJson& node : versions) {
        if (!IsOfOtherPackage(node)) PassOver(node, "it is disabled");
      }
    }
  }

  void TakeSnapshot(const SortedJson& snapshot) {
    const SnapshotViews views = ViewsOfSnapshot(manifest_, snapshot);
    for (const std::string& remark : views.remarks) import_.Warn(DescribeNode(snapshot) + " " + remark);
    import_.AddDeclaration(NameOfRelation(snapshot), {}, views.sql, StringAt(snapshot, {"original_file_path"}));
  }

  void TakeHook(const SortedJson& hook) { PassOver(hook, "it is a hook of a run"); }

  void TakeTest(const SortedJson& test) {
    if (const auto view = views_.find(SubjectOfTest(test)); view != views_.end()) {
      const std::vector<lake::Constraint> rules = rules_.Convert(test);
      for (const lake::Constraint& rule : rules) view->second.AddRule(rule);
      if (!rules.empty()) return;
    }
    if (CompiledSqlOf(test).empty()) {
      PassOver(test, "no rule has its meaning, and it is not compiled");
    } else if (OnlyWarns(test) || !HasNoThreshold(test)) {
      PassOver(test, "no rule has its meaning, and a data test can neither warn nor allow some rows");
    } else {
      import_.AddFile(NewTestPath(test), manifest_.Translate(Trim(CompiledSqlOf(test))),
                      StringAt(test, {"original_file_path"}));
    }
  }

  std::string NewTestPath(const SortedJson& test) {
    constexpr size_t kLongestName = 120;
    std::string name = ToValidUtf8(ToLower(StringAt(test, {"name"})).substr(0, kLongestName));
    for (char& byte : name) byte = lake::IsValidNamePart({&byte, 1}) ? byte : '_';
    std::string path = fmt::format("tests/dbt/{}.sql", name);
    for (int number = 2; !test_paths_.insert(path).second; ++number)
      path = fmt::format("tests/dbt/{}_{}.sql", name, number);
    return path;
  }

  std::filesystem::path path_;
  Manifest manifest_;
  TestRules rules_;
  Import& import_;
  /// The views made so far, by the model's id.
  std::map<std::string, ModelView> views_;
  /// The databases that the models are in, in lower case.
  std::set<std::string> databases_;
  std::set<std::string> test_paths_;
};

}  // namespace

void ImportManifest(const std::string& path, Import& import) { ManifestImporter(path, import).ImportAll(); }

}  // namespace mlv::exchange
