// Finds the commits that changed some rows, and the commits upstream that caused those.
#include <algorithm>
#include <map>

#include "delta/log.h"
#include "delta/log_files.h"
#include "plan/conform.h"
#include "trace/commits.h"
#include "trace/report.h"

namespace mlv::trace {
namespace {

/// The most commits that are read for each table or view.
constexpr int64_t kMostCommits = 100;

class HistoryTracer {
 public:
  explicit HistoryTracer(Report& report) : report_(report) {}

  /// Shows the commits after version `since` that changed picked rows, newest first. Returns whether there are any.
  bool ShowChanges(int level, const Located& table, delta::Version since, const Picker& pick) {
    bool has_any = false;
    for (delta::Version version = table.version(); version > since; --version) {
      const auto commit = delta::ReadCommit(table.object->place, version);
      if (!commit || table.version() - version == kMostCommits) {
        report_.Add(level, FindingKind::kRemark, table, nullptr,
                    commit ? "earlier commits were not looked at" : "its log has no earlier commits");
        break;
      }
      RowChange change;
      if (!report_.Attempt(level, table, [&] { change = ReadChangeOfCommit(table, *commit, pick, report_.finder()); }))
        break;
      if (change.added || change.removed) Show(level, table.AtVersion(version), *commit, change);
      has_any = has_any || change.added || change.removed;
      if (delta::StartsTable(commit->actions)) break;
    }
    return has_any;
  }

 private:
  void Show(int level, const Located& table, const delta::Commit& commit, const RowChange& change) {
    if (change.removed) report_.Add(level, FindingKind::kRemoved, table, change.removed, DescribeCommit(commit));
    if (change.added) report_.Add(level, FindingKind::kAdded, table, change.added, DescribeCommit(commit));
    if (!table.is_view() || commit.version == 0 || delta::StartsTable(commit.actions)) return;
    report_.Attempt(level, table, [&] {
      if (ShowCauses(level + 1, table, change)) return;
      const auto reason = commit.actions.info.parameters.find("reason");
      if (reason != commit.actions.info.parameters.end())
        report_.Add(level, FindingKind::kRemark, table, nullptr, "it was refreshed because " + reason->second);
    });
  }

  /// Shows the source commits that caused a view's change: those, between the versions that it read before and after,
  /// that changed the source rows of its removed or added rows. Returns whether there are any.
  bool ShowCauses(int level, const Located& view, const RowChange& change) {
    const ViewAsRead after(view);
    const ViewAsRead before(view.AtVersion(view.version() - 1));
    std::map<lake::ObjectName, std::vector<plan::PlanPtr>> rows;
    for (const auto& [state, changed] : {std::pair(&after, change.added), std::pair(&before, change.removed)}) {
      if (!changed) continue;
      Finder finder = report_.FinderFor(*state);
      for (const auto& [table, own] : FindProvenanceByName(state->AllRows(), changed, finder).rows) {
        if (const auto source = state->FindSource(table)) rows[source->name].push_back(WithoutAddresses(own));
      }
    }
    bool has_any = false;
    for (const lake::ObjectPtr& object : after.bound().sources) {
      const Located source = after.FindSource(object->rows).value();
      const auto earlier = std::ranges::find(before.record().sources, object->name, &lake::SourceVersion::name);
      if (earlier == before.record().sources.end() || !rows.contains(source.name)) continue;
      plan::PlanPtr wanted;
      for (const plan::PlanPtr& part : rows.at(source.name))
        wanted = UnionAll(wanted, plan::ConformRows(part, object->snapshot->schema(), {}));
      const Picker pick = [&](const plan::PlanPtr& all) { return report_.finder().MatchingByName(all, wanted); };
      has_any = ShowChanges(level, source, earlier->version, pick) || has_any;
    }
    return has_any;
  }

  Report& report_;
};

}  // namespace

void TraceHistory(Report& report, const Located& start) {
  HistoryTracer(report).ShowChanges(0, start, -1, report.request().choose);
}

}  // namespace mlv::trace
