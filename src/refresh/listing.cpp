#include "refresh/listing.h"

#include <fmt/format.h>

#include <array>
#include <map>

#include "base/append.h"
#include "base/clock.h"
#include "base/error_code.h"
#include "lake/catalog.h"
#include "lake/lake.h"
#include "refresh/decide.h"

namespace mlv::refresh {
namespace {

void MarkIfBroken(const std::optional<Error>& fault, ObjectSummary& summary) {
  if (!fault) return;
  summary.freshness = Freshness::kBroken;
  summary.reason = fault->message();
}

bool IsOutOfReach(const lake::Object& object) { return object.fault && (object.shortcut || object.name.is_attached()); }

ObjectSummary Summarize(const lake::Object& object) {
  ObjectSummary summary{
      .name = object.name, .kind = object.kind, .comment = object.comment, .kind_name = object.NameOfKind()};
  if (object.snapshot) {
    summary.version = object.snapshot->version();
    summary.rows = object.snapshot->CountRows();
    summary.files = std::ssize(object.snapshot->files());
    summary.bytes = object.snapshot->SizeInBytes();
    summary.modified_micros = object.snapshot->timestamp() * 1000;
  } else if (const auto status = IsOutOfReach(object) ? std::nullopt : object.place.Stat()) {
    summary.modified_micros = status->modified_micros;
  }
  MarkIfBroken(object.fault, summary);
  return summary;
}

// Sets the view's own freshness in `summary`, and returns the sources that it reads.
std::vector<lake::ObjectName> JudgeView(lake::Catalog& catalog, int64_t clock_micros, ObjectSummary& summary) {
  try {
    const std::string& label = summary.name.lake;
    const RefreshPlan plan =
        Decide(catalog.Of(label), summary.name.WithoutLake(), Mode::kAutomatic, clock_micros, Evidence::kLogs);
    RefuseLossOfColumns(plan);
    const bool is_fresh = plan.decision.policy() == lake::Policy::kNone;
    summary.freshness = is_fresh ? Freshness::kFresh : Freshness::kStale;
    if (!is_fresh) summary.reason = plan.decision.Describe();
    std::vector<lake::ObjectName> sources;
    sources.reserve(plan.bound().sources.size());
    for (const lake::ObjectPtr& source : plan.bound().sources)
      sources.push_back(catalog.lakes().Translate(label, source->name));
    return sources;
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kCancelled) throw;
    MarkIfBroken(error, summary);
    return {};
  }
}

void SpreadStaleness(std::vector<ObjectSummary>& summaries, const std::multimap<lake::ObjectName, size_t>& readers) {
  std::vector<const ObjectSummary*> pending;
  for (const ObjectSummary& summary : summaries) {
    if (summary.freshness.value_or(Freshness::kFresh) != Freshness::kFresh) pending.push_back(&summary);
  }
  while (!pending.empty()) {
    const ObjectSummary& source = *pending.back();
    pending.pop_back();
    for (auto [reader, end] = readers.equal_range(source.name); reader != end; ++reader) {
      ObjectSummary& view = summaries[reader->second];
      if (view.freshness != Freshness::kFresh) continue;
      view.freshness = Freshness::kStale;
      view.reason = fmt::format("the upstream view {} is {}", source.name.ToString(),
                                FreshnessName(source.freshness.value_or(Freshness::kStale)));
      pending.push_back(&view);
    }
  }
}

std::map<lake::ObjectName, lake::ObjectPtr> WithAllUpstream(lake::Catalog& catalog,
                                                            const std::set<lake::ObjectName>& views) {
  std::map<lake::ObjectName, lake::ObjectPtr> objects;
  std::vector<lake::ObjectName> pending(views.begin(), views.end());
  while (!pending.empty()) {
    const lake::ObjectName& name = pending.back();
    const lake::ObjectPtr object = name.is_attached() ? catalog.FindReadable(name) : catalog.Find(name);
    pending.pop_back();
    if (object && objects.emplace(object->name, object).second && object->definition)
      Append(pending, object->definition->sources);
  }
  return objects;
}

std::map<lake::ObjectName, lake::ObjectPtr> ListWithUpstream(lake::Catalog& catalog) {
  std::set<lake::ObjectName> names;
  for (const lake::ObjectPtr& object : catalog.List()) names.insert(object->name);
  return WithAllUpstream(catalog, names);
}

void MarkIfOverdue(lake::Catalog& catalog, int64_t now_micros, ObjectSummary& summary) {
  const std::optional<lake::SourceAge> age =
      lake::AgeOf(catalog.lake(), *catalog.GetReadable(summary.name), now_micros);
  if (age && age->is_overdue && summary.reason.empty())
    summary.reason = "overdue: " + DescribeOverdue(*age, now_micros);
}

}  // namespace

std::string_view FreshnessName(Freshness freshness) {
  constexpr std::array<std::string_view, 3> kNames{"fresh", "stale", "broken"};
  return kNames.at(static_cast<size_t>(freshness));
}

std::vector<ObjectSummary> ListObjects(lake::Lake& lake) {
  lake.RequireExists();
  lake::Catalog catalog(lake);
  const int64_t clock_micros = NowMicros();
  std::vector<ObjectSummary> summaries;
  std::multimap<lake::ObjectName, size_t> readers;
  for (const auto& [name, object] : ListWithUpstream(catalog)) {
    summaries.push_back(Summarize(*object));
    if (object->kind == lake::ObjectKind::kPlainView) MarkIfBroken(view::FindFault(catalog, *object), summaries.back());
    if (object->kind != lake::ObjectKind::kMaterializedView) continue;
    for (const lake::ObjectName& source : JudgeView(catalog, clock_micros, summaries.back())) {
      readers.emplace(source, summaries.size() - 1);
    }
  }
  SpreadStaleness(summaries, readers);
  for (ObjectSummary& summary : summaries) MarkIfOverdue(catalog, clock_micros, summary);
  return summaries;
}

std::vector<lake::ObjectName> FindStaleAbove(lake::Catalog& catalog, const std::set<lake::ObjectName>& views) {
  std::vector<lake::ObjectName> stale;
  for (const auto& [name, object] : WithAllUpstream(catalog, views)) {
    if (object->kind != lake::ObjectKind::kMaterializedView || !object->definition || views.contains(name)) continue;
    if (!IsUpToDate(catalog, name, NowMicros())) stale.push_back(name);
  }
  return stale;
}

std::vector<lake::SourceAge> FindOverdue(lake::Catalog& catalog, const std::set<lake::ObjectName>& views,
                                         int64_t now_micros) {
  std::vector<lake::SourceAge> overdue;
  for (const auto& [name, object] : WithAllUpstream(catalog, views)) {
    const std::optional<lake::SourceAge> age = lake::AgeOf(catalog.lake(), *object, now_micros);
    if (age && age->is_overdue) overdue.push_back(*age);
  }
  return overdue;
}

bool IsUpToDate(lake::Catalog& catalog, const lake::ObjectName& view, int64_t now_micros) {
  ObjectSummary summary{.name = view};
  JudgeView(catalog, now_micros, summary);
  return summary.freshness == Freshness::kFresh;
}

}  // namespace mlv::refresh
