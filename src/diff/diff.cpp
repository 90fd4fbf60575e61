#include "diff/diff.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/append.h"
#include "base/error_code.h"
#include "base/text.h"
#include "delta/log.h"
#include "diff/diff_keys.h"
#include "diff/diff_rows.h"
#include "engine/engine.h"
#include "lake/catalog.h"
#include "lake/columns.h"
#include "lake/lake.h"
#include "view/sensitivity.h"

namespace mlv::diff {
namespace {

std::vector<std::string> NamesAlsoIn(const Schema& schema, const Schema& other) {
  std::vector<std::string> names;
  for (const Field& field : schema) {
    if (FindField(other, field.name)) names.push_back(ToLower(field.name));
  }
  return names;
}

std::vector<ColumnChange> CompareColumns(const Schema& before, const Schema& after) {
  std::vector<ColumnChange> changes;
  // A column has not moved just because another came or went before it.
  const std::vector<std::string> old_order = NamesAlsoIn(before, after);
  auto expected = old_order.begin();
  for (const Field& field : after) {
    const auto index = FindField(before, field.name);
    if (!index) {
      changes.push_back({.kind = "added", .after = field});
      continue;
    }
    const Field& old = before[*index];
    if (old.type != field.type) changes.push_back({"retyped", old, field});
    if (old.name != field.name) changes.push_back({"renamed", old, field});
    if (*expected++ != ToLower(field.name)) changes.push_back({"moved", old, field});
  }
  for (const Field& field : before) {
    if (!FindField(after, field.name)) changes.push_back({.kind = "removed", .before = field});
  }
  return changes;
}

/// One side of a comparison. `latest` is the table as it is now, and `table` is the version to compare. Both are null
/// if the side lacks the table.
struct DiffOperand {
  DiffOperand(const DiffSide& side, const lake::ObjectName& usual_name)
      : name(side.name.value_or(usual_name)), catalog(*side.lake), latest(catalog.FindReadable(name)) {
    if (latest) latest->RequireSnapshot();
    table = latest;
  }

  void GoTo(int64_t version) {
    const delta::Log log(catalog.GetReadable(name)->place, catalog.lake().database());
    table = lake::MakeObject(catalog.lake(), name, log.AtVersion(version));
  }

  /// A table that is sensitive now is treated so at older versions too, from before it was marked.
  bool IsMarkedSensitive() {
    return (latest && view::IsSensitive(catalog, *latest)) || (table && view::IsSensitive(catalog, *table));
  }

  lake::ObjectName name;
  lake::Catalog catalog;
  lake::ObjectPtr latest;
  lake::ObjectPtr table;
};

class TableComparison {
 public:
  TableComparison(const DiffRequest& request, const lake::ObjectName& name)
      : request_(&request), from_(request.from, name), to_(request.to, name), diff_{.name = name} {
    if (!to_.table && (!from_.table || request.from.name)) lake::ThrowNotFound(*request.to.lake, name);
    if (!from_.table && request.from.name) lake::ThrowNotFound(*request.from.lake, from_.name);
    if (request.to.version) to_.GoTo(*request.to.version);
    if (request.from.version) {
      from_.GoTo(*request.from.version);
    } else if (request.from.lake == request.to.lake && from_.name == to_.name) {
      const int64_t version = to_.table->snapshot->version();
      if (version > 0) from_.GoTo(version - 1);
      if (version == 0) from_.table = nullptr;
    }
  }

  TableDiff Compare() && {
    diff_.is_sensitive = from_.IsMarkedSensitive() || to_.IsMarkedSensitive();
    diff_.before = StateOf(from_.table);
    diff_.after = StateOf(to_.table);
    diff_.columns = CompareColumns(from_.table ? from_.table->rows->schema() : Schema(),
                                   to_.table ? to_.table->rows->schema() : Schema());
    diff_.rows = {.added = diff_.after.value_or(TableState()).rows,
                  .removed = diff_.before.value_or(TableState()).rows};
    if (from_.table && to_.table) CompareRows(RowComparison(engine(), from_.table->rows, to_.table->rows));
    return std::move(diff_);
  }

 private:
  engine::Engine& engine() const { return request_->to.lake->engine(); }

  /// Runs work whose errors may quote a value, and withholds those values if the view is sensitive.
  template <typename Work>
  auto OnValues(const Work& work) const {
    try {
      return work();
    } catch (const Error& error) {
      throw diff_.is_sensitive ? lake::WithholdValues(error) : error;
    }
  }

  std::optional<TableState> StateOf(const lake::ObjectPtr& table) const {
    if (!table) return std::nullopt;
    const std::optional<int64_t> rows = table->snapshot->CountRows();
    return TableState{.version = table->snapshot->version(), .rows = rows ? *rows : CountRowsOf(engine(), table->rows)};
  }

  void CompareRows(const RowComparison& rows) {
    const Schema columns = rows.columns();
    const KeyCandidate key = request_->key.empty() ? FindKey(rows) : RequireGivenKey(rows);
    if (columns.empty()) return;
    const int64_t most_rows = diff_.is_sensitive ? 0 : request_->most_rows;
    diff_.rows = OnValues([&] {
      return key.columns.empty() ? rows.AsBags(most_rows) : rows.ByKey(PositionsOf(key.columns, columns), most_rows);
    });
    diff_.rows.key_source = key.source;
  }

  KeyCandidate RequireGivenKey(const RowComparison& rows) const {
    const std::vector<std::string>& key = request_->key;
    lake::RequireColumns(to_.table->rows->schema(), key, diff_.name.Quoted());
    lake::RequireColumns(from_.table->rows->schema(), key, "the other side's " + from_.name.Quoted());
    if (OnValues([&] { return rows.IsUnique(PositionsOf(key, rows.columns())); })) return {key, KeySource::kGiven};
    throw Error({.code = ErrorCode::kInvalidParameter,
                 .message = fmt::format("{} has several rows with the same {}", diff_.name.Quoted(), QuoteAll(key)),
                 .hint = "Add columns to the key, or give none."});
  }

  KeyCandidate FindKey(const RowComparison& rows) {
    std::set<std::vector<size_t>> tried;
    for (const KeyCandidate& key :
         Concatenate(KeyCandidatesOf(to_.catalog, *to_.table), KeyCandidatesOf(from_.catalog, *from_.table))) {
      const std::vector<size_t> positions = PositionsOf(key.columns, rows.columns());
      if (positions.empty() || !tried.insert(positions).second) continue;
      if (OnValues([&] { return rows.IsUnique(positions); })) return key;
      diff_.notes.push_back(fmt::format("{} has several rows with the same {}, so that is not used as its key",
                                        diff_.name.ToString(), QuoteAll(key.columns)));
    }
    return {};
  }

  const DiffRequest* request_;
  DiffOperand from_;
  DiffOperand to_;
  TableDiff diff_;
};

void AddOwnViews(lake::Lake& lake, const lake::Lake& other, std::set<lake::ObjectName>& names) {
  if (other.base() && other.base()->path() == lake.root().path()) return;
  for (const lake::ObjectPtr& object : lake::Catalog(lake).List()) {
    if (object->kind == lake::ObjectKind::kMaterializedView) names.insert(object->name);
  }
}

}  // namespace

bool TableDiff::Differs() const { return !columns.empty() || rows.added + rows.removed + rows.changed > 0; }

std::string_view TableDiff::Verdict() const {
  if (error) return "Failed";
  if (!before || !after) return after ? "Added" : "Removed";
  return Differs() ? "Different" : "Equal";
}

TableDiff DiffTable(const DiffRequest& request, const lake::ObjectName& name) {
  return TableComparison(request, name).Compare();
}

std::vector<TableDiff> DiffViews(const DiffRequest& request) {
  std::set<lake::ObjectName> names;
  AddOwnViews(*request.from.lake, *request.to.lake, names);
  AddOwnViews(*request.to.lake, *request.from.lake, names);
  std::vector<TableDiff> diffs;
  for (const lake::ObjectName& name : names) {
    try {
      diffs.push_back(DiffTable(request, name));
    } catch (const Error& error) {
      if (error.code() == ErrorCode::kCancelled) throw;
      diffs.push_back({.name = name, .error = error});
    }
  }
  return diffs;
}

}  // namespace mlv::diff
