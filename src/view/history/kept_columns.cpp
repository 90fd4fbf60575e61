#include "view/history/kept_columns.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <map>
#include <ranges>

#include "base/error_code.h"
#include "base/json.h"
#include "base/text.h"
#include "delta/columns.h"
#include "delta/schema_json.h"
#include "plan/column_lineage.h"

namespace mlv::view {
namespace {

/// Returns a kept column's name without the table and the marks that tell it from others of that name.
std::string PlainName(const std::string& name) {
  const std::string unmarked = name.substr(0, name.find_last_not_of('\'') + 1);
  return ToLower(unmarked.substr(unmarked.rfind('.') + 1));
}

std::string NameSource(const plan::Table& table, const Field& column, bool is_stream) {
  const bool is_mapped = delta::FieldAnnotations(column).contains(delta::kPhysicalNameKey);
  const std::vector<std::string>& name = table.name();
  return ToLower(fmt::format("{}{}.{}", is_stream ? "stream " : "",
                             fmt::join(name | std::views::drop(name.size() > 2 ? 1 : 0), "."),
                             is_mapped ? delta::PhysicalName(column) : column.name));
}

/// Returns the metadata that identifies a column. A table's own column is known by the name under which it is stored,
/// which outlasts RENAME COLUMN. One that the query computes or names is also known by the name that it gets there.
std::string DescribeOrigin(const std::string& name, const plan::Origins& origins,
                           const std::set<plan::TablePtr>& streams) {
  std::set<std::string> sources;
  bool is_passed_on = false;
  for (const plan::Origin& origin : origins) {
    if (!origin.column) continue;
    const Field field = origin.table->schema()[*origin.column];
    sources.insert(NameSource(*origin.table, field, streams.contains(origin.table)));
    if (origin.influence == plan::Influence::kIdentity && PlainName(field.name) == PlainName(name)) is_passed_on = true;
  }
  Json origin = Json::object();
  origin["from"] = sources;
  if (!is_passed_on) origin["as"] = PlainName(name);
  if (origins.size() == 1 && origins.begin()->influence == plan::Influence::kIdentity) origin["copy"] = true;
  return origin.dump();
}

/// Pairs the kept columns with the coming ones, each at most once.
class ColumnPairs {
 public:
  using Test = std::function<bool(const Field& kept, const Field& coming)>;

  ColumnPairs(Schema kept, Schema coming) : kept_(std::move(kept)), coming_(std::move(coming)) {}

  void PairInOrder(const Test& test) {
    for (const auto& [kept, coming] : Candidates(test)) {
      if (!pairs_.contains(kept) && taken_.insert(coming).second) pairs_[kept] = coming;
    }
  }

  void PairUnambiguous(const Test& test) {
    const std::vector<Pair> all = Candidates(test);
    for (const auto& [kept, coming] : all) {
      if (std::ranges::count(all, kept, &Pair::first) > 1 || std::ranges::count(all, coming, &Pair::second) > 1)
        continue;
      pairs_[kept] = coming;
      taken_.insert(coming);
    }
  }

  void RefuseAny(const lake::ObjectName& table, const Test& test) const {
    const std::vector<Pair> all = Candidates(test);
    if (all.empty()) return;
    const std::string old = Quote(kept_[all[0].first].name);
    throw Error({.code = ErrorCode::kDataAtRisk,
                 .message = fmt::format("{} has kept rows with the column {}, and cannot tell whether that is now {}",
                                        table.Quoted(), old, Quote(coming_[all[0].second].name)),
                 .hint = fmt::format("Nothing was changed. Define the table once with subqueries in FROM that give "
                                     "only the earlier columns, with {} under that name. Then change it as you meant.",
                                     old)});
  }

  Schema Merged() const {
    Schema columns = kept_;
    Schema named = coming_;
    for (size_t index = 0; index < columns.size(); ++index) {
      Field& column = columns[index];
      if (const auto pair = pairs_.find(index); pair != pairs_.end()) {
        column.name = coming_[pair->second].name;
        column.metadata = coming_[pair->second].metadata;
        continue;
      }
      while (FindField(named, column.name)) column.name += "'";
      if (column.metadata.empty()) column.metadata = DescribeOrigin(column.name, {}, {});
      named.push_back(column);
    }
    for (size_t index = 0; index < coming_.size(); ++index) {
      if (!taken_.contains(index)) columns.push_back(coming_[index]);
    }
    return columns;
  }

 private:
  using Pair = std::pair<size_t, size_t>;

  std::vector<Pair> Candidates(const Test& test) const {
    std::vector<Pair> all;
    for (size_t kept = 0; kept < kept_.size(); ++kept) {
      if (pairs_.contains(kept)) continue;
      for (size_t coming = 0; coming < coming_.size(); ++coming) {
        if (!taken_.contains(coming) && test(kept_[kept], coming_[coming])) all.emplace_back(kept, coming);
      }
    }
    return all;
  }

  Schema kept_;
  Schema coming_;
  /// The position of the coming column for that of each kept one.
  std::map<size_t, size_t> pairs_;
  std::set<size_t> taken_;
};

bool HaveSameName(const Field& kept, const Field& coming) { return EqualsIgnoreCase(kept.name, coming.name); }
bool HaveSamePlainName(const Field& kept, const Field& coming) {
  return PlainName(kept.name) == PlainName(coming.name);
}
bool HaveSameOrigin(const Field& kept, const Field& coming) { return kept.metadata == coming.metadata; }

}  // namespace

Schema FollowKeptColumns(const lake::ObjectName& table, Schema kept, const plan::PlanPtr& part,
                         const std::set<plan::TablePtr>& streams) {
  const plan::ColumnLineage lineage = plan::TraceColumns(part);
  Schema coming = plan::SchemaOf(*part);
  for (size_t index = 0; index < coming.size(); ++index)
    coming[index].metadata = DescribeOrigin(coming[index].name, lineage.columns[index], streams);
  // Origins are compared as text, so the stored ones must be spelled as the new ones are.
  for (Field& column : kept) {
    if (!column.metadata.empty()) column.metadata = Json::parse(column.metadata).dump();
  }
  ColumnPairs pairs(std::move(kept), std::move(coming));
  pairs.PairInOrder(
      [](const Field& old, const Field& now) { return HaveSameOrigin(old, now) && HaveSameName(old, now); });
  pairs.PairUnambiguous(HaveSameOrigin);
  pairs.PairInOrder(HaveSameName);
  pairs.PairUnambiguous(HaveSamePlainName);
  pairs.RefuseAny(table, [](const Field& old, const Field& now) {
    // A kept column without a recorded origin may have been renamed to any new column of its type.
    return HaveSamePlainName(old, now) || HaveSameOrigin(old, now) || (old.metadata.empty() && old.type == now.type);
  });
  return pairs.Merged();
}

bool IsCopyOf(const Field& kept, const plan::Table& table, const Field& column, bool is_stream) {
  if (kept.metadata.empty()) return false;
  const Json origin = Json::parse(kept.metadata);
  return origin.contains("copy") && origin.value("from", Json()) == Json::array({NameSource(table, column, is_stream)});
}

}  // namespace mlv::view
