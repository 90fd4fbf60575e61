#include <fmt/format.h>

#include <map>
#include <set>

#include "base/text.h"
#include "exchange/dbt/dialect.h"
#include "exchange/dbt/manifest.h"
#include "exchange/dbt/model.h"
#include "exchange/dbt/snapshot.h"
#include "exchange/dbt/test_rules.h"
#include "exchange/import.h"

namespace mlv::exchange {
namespace {

class ManifestImporter {
 public:
  ManifestImporter(const std::string& path, Import& import) : manifest_(path), rules_(manifest_), import_(import) {}

  void ImportAll() {
    import_.OfferName(StringAt(manifest_.json(), {"metadata", "project_name"}));
    if (!SpeaksSparkSql(manifest_.adapter())) {
      import_.Warn(fmt::format("the models are for the adapter {}; only their quotes are changed to Spark's",
                               Quote(manifest_.adapter())));
    }
    ForEach("model", &ManifestImporter::TakeModel);
    ForEach("source", &ManifestImporter::TakeSource);
    ForEach("seed", &ManifestImporter::TakeSeed);
    ForEach("snapshot", &ManifestImporter::TakeSnapshot);
    ForEach("operation", &ManifestImporter::TakeHook);
    ForEach("test", &ManifestImporter::TakeTest);
    for (const SortedJson& test : JsonAt(manifest_.json(), {"unit_tests"}))
      import_.Warn(DescribeNode(test) + " is passed over");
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
      import_.NoteHome(database, StringAt(model, {"original_file_path"}));
      import_.OfferLakehouse(database);
    }
    views_.emplace(StringAt(model, {"unique_id"}), std::move(view));
  }

  void TakeSource(const SortedJson& source) {
    const std::string database = StringAt(source, {"database"});
    if (database.empty() || databases_.contains(ToLower(database))) return;
    import_.Warn(fmt::format("{} is in the database {}; the views read it from their own lake", DescribeNode(source),
                             Quote(database)));
  }

  void TakeSeed(const SortedJson& seed) {
    PassOver(seed, fmt::format("`mlv load` its file into {}", NameOfRelation(seed).ToString()));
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
      AddDataTest(test);
    }
  }

  void AddDataTest(const SortedJson& test) {
    constexpr size_t kLongestName = 120;
    std::string name = ToValidUtf8(ToLower(StringAt(test, {"name"})).substr(0, kLongestName));
    for (char& byte : name) byte = lake::IsValidNamePart({&byte, 1}) ? byte : '_';
    std::string path = fmt::format("tests/dbt/{}.sql", name);
    for (int number = 2; !test_paths_.insert(path).second; ++number)
      path = fmt::format("tests/dbt/{}_{}.sql", name, number);
    import_.AddFile(path, manifest_.Translate(Trim(CompiledSqlOf(test))), StringAt(test, {"original_file_path"}));
  }

  Manifest manifest_;
  TestRules rules_;
  Import& import_;
  /// By the model's id.
  std::map<std::string, ModelView> views_;
  /// The databases that the models are in, in lower case.
  std::set<std::string> databases_;
  std::set<std::string> test_paths_;
};

}  // namespace

void ImportManifest(const std::string& path, Import& import) { ManifestImporter(path, import).ImportAll(); }

}  // namespace mlv::exchange
