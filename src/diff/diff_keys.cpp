#include "diff/diff_keys.h"

#include <map>

#include "base/error_code.h"
#include "lake/catalog.h"
#include "lineage/stored_query.h"
#include "plan/likely_key.h"
#include "sql/parser.h"

namespace mlv::diff {
namespace {

std::vector<KeyCandidate> DeclaredKeys(const lake::Definition& definition) {
  std::vector<KeyCandidate> keys;
  for (const lake::Constraint& constraint : definition.constraints) {
    const ast::Rule rule = sql::ParseRule(constraint.rule);
    const auto* unique = std::get_if<ast::UniqueRule>(&rule.node);
    if (unique == nullptr) continue;
    KeyCandidate& key = keys.emplace_back(KeyCandidate{.source = KeySource::kRule});
    for (const ast::Identifier& column : unique->columns) key.columns.push_back(column.name);
  }
  for (const lake::UniqueHint& hint : definition.hints) keys.push_back({hint.columns, KeySource::kRule});
  return keys;
}

/// Finds candidate keys recursively, since a query may inherit the key of a view that it reads.
class KeySearch {
 public:
  explicit KeySearch(lake::Catalog& catalog) : catalog_(&catalog) {}

  std::vector<KeyCandidate> Candidates(const lake::Object& view) {
    if (!view.definition) return {};
    std::vector<KeyCandidate> keys = DeclaredKeys(*view.definition);
    if (std::vector<std::string> columns = KeyOfQuery(view); !columns.empty())
      keys.push_back({std::move(columns), KeySource::kQuery});
    return keys;
  }

 private:
  std::vector<std::string> KeyOfQuery(const lake::Object& view) {
    std::vector<std::string> names;
    try {
      const lineage::StoredQuery query = lineage::BindStoredQuery(*catalog_, view, lineage::PlainViews::kInlined);
      const auto key_of = [&](const plan::TablePtr& table) { return KeyOfSource(query.sources.at(table), *table); };
      for (const size_t index : plan::FindLikelyKey(query.plan, key_of))
        names.push_back(query.plan->columns[index].name);
    } catch (const Error& error) {
      // The rows of a view can be compared even when its query is no longer valid.
      if (error.code() == ErrorCode::kCancelled) throw;
    }
    return names;
  }

  plan::KeyPositions KeyOfSource(const lake::ObjectName& name, const plan::Table& table) {
    if (name.schema.empty()) return {};
    if (known_.try_emplace(name).second) known_[name] = Candidates(*catalog_->GetReadable(name));
    if (known_[name].empty()) return {};
    return PositionsOf(known_[name].front().columns, table.schema());
  }

  lake::Catalog* catalog_;
  std::map<lake::ObjectName, std::vector<KeyCandidate>> known_;
};

}  // namespace

std::vector<KeyCandidate> KeyCandidatesOf(lake::Catalog& catalog, const lake::Object& view) {
  return KeySearch(catalog).Candidates(view);
}

std::vector<size_t> PositionsOf(const std::vector<std::string>& names, const Schema& columns) {
  std::vector<size_t> positions;
  for (const std::string& name : names) {
    const auto index = FindField(columns, name);
    if (!index) return {};
    positions.push_back(*index);
  }
  return positions;
}

}  // namespace mlv::diff
