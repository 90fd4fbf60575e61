#include "refresh/verify.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error_code.h"
#include "delta/changes.h"
#include "delta/deletion_vectors.h"
#include "engine/engine.h"
#include "incremental/change.h"
#include "lake/catalog.h"
#include "lake/graph.h"
#include "lake/lake.h"
#include "lake/record.h"
#include "plan/conform.h"
#include "source/table_source.h"
#include "view/binding.h"
#include "view/sensitivity.h"

namespace mlv::refresh {
namespace {

constexpr double kVerifyTolerance = 1e-9;
constexpr size_t kDifferencesShown = 10;

bool AreClose(const Value& left, const Value& right, const DataType& type) {
  if (!type.IsFloating() || left.is_null() || right.is_null() || !std::isfinite(left.floating())) return left == right;
  // A different sign of zero is no rounding error.
  if (left.floating() == 0 && right.floating() == 0)
    return std::signbit(left.floating()) == std::signbit(right.floating());
  return std::fabs(left.floating() - right.floating()) <= kVerifyTolerance * std::fabs(left.floating());
}

/// Counts differing rows, and lets those cancel that differ only by rounding. Each row ends with its weight, and the
/// rows must be sorted so that close ones are neighbours.
class DifferenceCounter {
 public:
  explicit DifferenceCounter(Verification& result) : result_(result) {}

  void Add(Row row) {
    const int64_t weight = row.back().integer();
    row.pop_back();
    if (!IsCloseToPending(row)) Flush();
    if (weight_ == 0 || (weight_ + weight > 0) != (weight_ > 0)) pending_ = std::move(row);
    weight_ += weight;
  }

  void Flush() {
    if (weight_ == 0) return;
    UnmatchedRows& side = weight_ > 0 ? result_.missing : result_.extra;
    side.count += std::abs(std::exchange(weight_, 0));
    if (side.examples.size() < kDifferencesShown) side.examples.push_back(pending_);
    result_.verdict = Verdict::kDifferent;
  }

 private:
  bool IsCloseToPending(const Row& row) const {
    for (size_t index = 0; weight_ != 0 && index < row.size(); ++index) {
      if (!AreClose(row[index], pending_[index], result_.columns[index].type)) return false;
    }
    return true;
  }

  Verification& result_;
  Row pending_;
  int64_t weight_ = 0;
};

/// Returns the query's rows minus the stored rows, sorted by the exact columns and then by the floating-point ones.
plan::PlanPtr DifferenceFromStored(const plan::PlanPtr& kept, const lake::Object& view) {
  const plan::PlanPtr stored = plan::MakePlan(plan::Scan{view.rows}, kept->columns);
  const incremental::Change difference = incremental::Net(incremental::Difference(kept, stored));
  plan::Expressions keys = plan::MakeReferences(kept->columns);
  std::ranges::stable_partition(keys, [](const plan::ExpressionPtr& key) { return !key->type.IsFloating(); });
  for (plan::ExpressionPtr& key : keys) key = key->type.IsNested() ? incremental::ExactKey(key) : key;
  return plan::MakeSort(difference.rows, keys, std::vector<plan::SortOrder>(keys.size()));
}

/// Returns the view at the version that the record's refresh committed.
lake::ObjectPtr AtRecordedVersion(lake::Lake& lake, const lake::Object& view, const lake::Record& record) {
  return lake::MakeObject(lake, view.name, delta::Log(view.place, lake.database()).AtVersion(record.base_version + 1));
}

/// A table that only appends has no query to run again. It is compared with what its last refresh left.
plan::PlanPtr RowsAsLastRefreshLeftThem(lake::Lake& lake, const lake::Object& view, const lake::Record& record) {
  if (lake::IsUntouchedSince(record, *view.snapshot, lake.database())) return plan::MakeScan(view.rows);
  return plan::ConformRows(plan::MakeScan(AtRecordedVersion(lake, view, record)->rows), view.snapshot->schema(), {});
}

/// Compares the `expected` rows with the stored ones, and puts the differences in `result`.
void CompareRows(engine::Engine& engine, const engine::Query& expected, const lake::Object& view, bool is_sensitive,
                 Verification& result) {
  DifferenceCounter counter(result);
  try {
    engine.Stream({.plan = DifferenceFromStored(expected.plan, view), .clock_micros = expected.clock_micros},
                  [&](const Row& row) { counter.Add(row); });
  } catch (const Error& error) {
    throw is_sensitive ? lake::WithholdValues(error) : error;
  }
  counter.Flush();
  if (is_sensitive) result.missing.examples = result.extra.examples = {};
}

/// Whether Spark can run the view's text. It reads its own clock, and lacks our copies of files and the lake's
/// functions.
bool CanRunAsText(const view::BoundView& bound) {
  const lake::Definition& definition = bound.definition;
  const auto is_function = [](const lake::ObjectName& source) { return source.name.ends_with(ast::kFunctionSuffix); };
  return bound.volatility == plan::Volatility::kImmutable && !definition.takes_flows() && !definition.files &&
         definition.folders.empty() && !definition.freeze && std::ranges::none_of(definition.sources, is_function);
}

view::BoundView BindAsText(lake::Catalog& catalog, lake::Object view) {
  view.definition.value().is_spark_only = true;
  view::BoundView bound = view::BindWithSpark(catalog, view);
  if (!std::ranges::equal(bound.schema, view.snapshot->schema(), {}, &Field::type, &Field::type)) {
    throw Error(ErrorCode::kSchemaMismatch,
                "Spark gives its query the columns " + DataType::Struct(bound.schema).ToSql());
  }
  return bound;
}

void CompareWithQuery(lake::Lake& lake, Verification& result) {
  lake::Catalog catalog(lake);
  const lake::ObjectPtr view = catalog.GetView(result.view);
  const std::optional<lake::Record> record = lake::ReadRecord(*view->RequireSnapshot());
  const auto refuse = [](std::string cause) {
    throw Error(
        {.code = ErrorCode::kSchemaMismatch, .message = std::move(cause), .hint = "Refresh it, and verify again."});
  };
  if (!record) refuse("the record of its last refresh is missing, damaged or of another format");
  // A source may have become sensitive since the version that the view read.
  const bool is_sensitive = view::IsSensitive(catalog, *view);
  if (record->history && record->history->kept.empty()) {
    result.columns = view->snapshot->schema();
    CompareRows(lake.engine(), {.plan = RowsAsLastRefreshLeftThem(lake, *view, *record)}, *view, is_sensitive, result);
    return;
  }
  PinRecordedSources(catalog, *record);
  view::StoredInputs stored_inputs = view::StoredInputsOf(catalog, *view, record);
  // The frozen rows that count are those which the last refresh left.
  if (view->RequireDefinition().freeze && !lake::IsUntouchedSince(*record, *view->snapshot, lake.database()))
    stored_inputs.stored = AtRecordedVersion(lake, *view, *record);
  view::BoundView bound = view::BindStoredView(catalog, *view, stored_inputs);
  if (bound.definition_hash != record->definition_hash)
    refuse("a plain view that it reads has changed since its last refresh");
  if (!HaveSameColumns(bound.schema, view->snapshot->schema())) refuse("its columns are not those of its query");
  result.columns = bound.schema;
  // Text that Spark runs reads Spark's own clock.
  const bool reads_own_clock = bound.definition.is_spark_only && bound.volatility != plan::Volatility::kImmutable;
  if (bound.volatility == plan::Volatility::kRandom || reads_own_clock) {
    result.verdict = Verdict::kSkipped;
    return;
  }
  result.is_second_opinion = lake::DefaultEngine() == lake::EngineKind::kSpark && CanRunAsText(bound);
  if (result.is_second_opinion) bound = BindAsText(catalog, *view);
  // Each engine breaks ties in its own way, so without a second opinion the engine that wrote the rows must check them.
  engine::Engine& engine = lake.engine(
      result.is_second_opinion ? lake::EngineKind::kSpark : lake::EngineOf({{lake::kEngineProperty, record->engine}}),
      bound.definition.settings);
  const plan::PlanPtr kept = plan::MakeSelection(plan::MakeFilter(bound.plan, bound.rules.IsKept()), bound.columns());
  CompareRows(engine, {.plan = kept, .clock_micros = record->clock_micros}, *view, is_sensitive, result);
}

/// Throws unless the table's present files hold the rows that were read, as they do after a compaction and a vacuum.
void RequireSameRows(lake::Catalog& catalog, const lake::Object& now, const lake::SourceVersion& read) {
  if (delta::HasSameRowsSince(delta::Log(now.place, catalog.lake().database()), read.version, *now.snapshot)) return;
  throw Error({.code = ErrorCode::kDeltaVersionNotFound,
               .message = fmt::format("{} no longer has the files of version {}, which the view read",
                                      read.name.Quoted(), read.version),
               .hint = "Refresh the view, and try again."});
}

}  // namespace

std::string_view VerdictName(Verdict verdict) {
  constexpr std::array<std::string_view, 4> kNames = {"Equal", "Different", "Skipped", "Failed"};
  return kNames.at(static_cast<size_t>(verdict));
}

std::vector<Verification> Verify(lake::Lake& lake, std::span<const std::string> selectors) {
  const lake::Graph graph = lake::Graph::Load(lake);
  std::vector<Verification> results;
  for (const lake::ObjectName& view : graph.InDependencyOrder(lake::SelectViews(lake, graph, selectors))) {
    Verification& result = results.emplace_back(Verification{.view = view});
    try {
      CompareWithQuery(lake, result);
    } catch (const Error& error) {
      if (error.code() == ErrorCode::kCancelled) throw;
      result = {.view = view, .verdict = Verdict::kFailed, .error = error};
    }
  }
  return results;
}

void PinRecordedSources(lake::Catalog& catalog, const lake::Record& record) {
  for (const lake::SourceVersion& source : record.sources) {
    const lake::ObjectPtr now = catalog.GetReadable(source.name);
    if (now->RequireSnapshot()->metadata().id != source.table_id || now->OutsideLocation() != source.location) {
      throw Error(ErrorCode::kDeltaVersionNotFound, source.name.Quoted() + " was replaced by another table");
    }
    const delta::SnapshotPtr read = now->snapshot->version() == source.version
                                        ? now->snapshot
                                        : delta::Log(now->place, catalog.lake().database()).AtVersion(source.version);
    if (HasOtherHistory(source, *read)) {
      throw Error({.code = ErrorCode::kDeltaVersionNotFound,
                   .message = source.name.Quoted() + " " + source::DescribeOtherHistory(source),
                   .hint = "Refresh the view, and try again."});
    }
    if (read == now->snapshot) continue;
    const auto is_stored = [&](const delta::AddFile& file) { return delta::IsStored(now->place, file); };
    if (std::ranges::all_of(delta::FilesOnlyIn(*read, *now->snapshot), is_stored)) {
      catalog.Advance(lake::MakeObject(catalog.lake(), source.name, read));
    } else {
      RequireSameRows(catalog, *now, source);
    }
  }
}

}  // namespace mlv::refresh
