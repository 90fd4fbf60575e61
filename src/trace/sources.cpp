// Traces rows back through the views upstream, a level at a time.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "lake/files/queried_rows.h"
#include "plan/functions/resolve.h"
#include "trace/commits.h"
#include "trace/report.h"
#include "trace/wording.h"
#include "view/rejected_rows.h"

namespace mlv::trace {
namespace {

class SourceTracer {
 public:
  explicit SourceTracer(Report& report) : report_(report) {}

  /// Reports the commits that added a table's rows, or queues the source rows of a view's rows for the next level.
  void Visit(int level, const Located& where, const plan::PlanPtr& rows) {
    if (!where.is_view()) {
      if (report_.request().may_see) return;
      for (Finding& origin : FindOrigins(where, rows, report_.finder())) {
        origin.level = level;
        report_.Add(std::move(origin));
      }
      return;
    }
    report_.Attempt(level, where, [&] {
      const ViewAsRead view(where);
      if (!Explain(level, view, WithoutAddresses(rows))) NoteNoSource(level, where);
    });
  }

  /// Finds the source rows of some rows of a view. Returns whether the view's query gives any of them.
  bool Explain(int level, const ViewAsRead& view, const plan::PlanPtr& rows) {
    Finder finder = report_.FinderFor(view);
    bool is_found = false;
    if (view.record().history && !view.record().history->kept.empty()) {
      const view::BoundView bound = view.BindWithHistory();
      Provenance kept = FindProvenanceByName(plan::MakeSelection(bound.plan, bound.columns()), rows, finder);
      std::erase_if(kept.rows, [&](const auto& entry) { return view.FindSource(entry.first).has_value(); });
      for (const auto& [table, own] : kept.rows)
        ShowKept(level + 1, view.view(), own, "the rows or events that it keeps");
      is_found = kept.is_found;
    }
    const Provenance found = FindProvenanceByName(view.AllRows(), rows, finder);
    for (const auto& [table, own] : found.rows) {
      if (const std::optional<Located> source = view.FindSource(table)) {
        Remember(*source, view.view().name, own);
      } else {
        ShowKept(level + 1, view.view(), own, "its copy of the files' rows");
      }
    }
    for (const MissingMatch& missing : found.missing) {
      if (report_.request().may_see) break;
      report_.Add(level + 1, FindingKind::kNoMatch, view.view(), missing.keys,
                  "an outer join found no match in " + NamesOfTables(missing.tables));
    }
    return is_found || found.is_found;
  }

  /// Reports and visits the queued rows, a level at a time, until none are left.
  void Finish() {
    for (int level = 1; !next_.empty(); ++level) {
      for (const auto& [key, found] : std::exchange(next_, {})) {
        const std::string readers = fmt::format("read by {}", fmt::join(found.readers, ", "));
        if (report_.request().may_see && !report_.request().may_see(found.where.name)) {
          report_.Add({.level = level,
                       .kind = FindingKind::kRemark,
                       .note = "a source that this token may not read is " + readers});
          continue;
        }
        report_.Add(level, FindingKind::kRows, found.where, WithoutAddresses(found.rows), readers);
        Visit(level, found.where, found.rows);
      }
    }
  }

  void NoteNoSource(int level, const Located& view) {
    report_.Add(level, FindingKind::kRemark, view, nullptr,
                view.object->RequireDefinition().keeps_history()
                    ? "these rows are history that its sources no longer give"
                    : "its query no longer gives these rows; refresh it, and trace again");
  }

 private:
  struct Found {
    Located where;
    std::set<std::string> readers;
    plan::PlanPtr rows;
  };

  void Remember(const Located& source, const lake::ObjectName& reader, const plan::PlanPtr& rows) {
    Found& found = next_[{source.name, source.version()}];
    found.where = source;
    found.readers.insert(reader.ToString());
    found.rows = report_.finder().Hold(MergeByAddress(found.rows, rows));
  }

  void ShowKept(int level, const Located& view, const plan::PlanPtr& rows, std::string note) {
    constexpr int64_t kMostFiles = 20;
    // Kept rows may have columns and rows that the view leaves out, which a limited token must not see.
    if (report_.request().may_see) return;
    report_.Add(level, FindingKind::kKept, view, NamedAsKept(view, WithoutAddresses(rows)), std::move(note));
    const auto path = std::ranges::find(rows->columns, lake::kFilePathColumn, &plan::Column::name);
    if (path == rows->columns.end()) return;
    const plan::PlanPtr counts = plan::MakeAggregate(rows, {plan::MakeReference(*path)}, {plan::MakeCall("count", {})});
    const plan::PlanPtr sorted = plan::MakeSort(counts, {plan::MakeReference(counts->columns[0])}, {{}});
    for (const Row& file : report_.finder().Read(plan::MakeLimit(sorted, kMostFiles))) {
      report_.Add({.level = level,
                   .kind = FindingKind::kOrigin,
                   .object = view.name.ToString(),
                   .note = "the file " + file[0].text(),
                   .count = file[1].integer()});
    }
  }

  /// Restores the names of the columns of kept rows, which are stored as c0, c1 and so on.
  static plan::PlanPtr NamedAsKept(const Located& view, const plan::PlanPtr& rows) {
    const std::optional<lake::History> history = lake::ReadRecord(*view.object->snapshot).value().history;
    for (const lake::KeptRows& kept : history.value_or(lake::History()).kept) {
      if (rows->columns[0].name == "c0" &&
          std::ranges::equal(kept.schema, rows->columns, {}, &Field::type, &plan::Column::type))
        return plan::MakeProject(rows, plan::MakeReferences(rows->columns), FieldNames(kept.schema));
    }
    return rows;
  }

  Report& report_;
  std::map<std::pair<lake::ObjectName, delta::Version>, Found> next_;
};

}  // namespace

void TraceSources(Report& report, const Located& start, const plan::PlanPtr& rows) {
  SourceTracer tracer(report);
  tracer.Visit(0, start, rows);
  tracer.Finish();
}

void TraceRejected(Report& report, const Located& view) {
  const plan::PlanPtr rows =
      report.finder().Hold(report.request().choose(view::PlanRejectedRows(report.catalog(), view.name)));
  report.Add(0, FindingKind::kStopped, view, rows, "rejected by its rules");
  if (!rows) return;
  SourceTracer tracer(report);
  report.Attempt(0, view, [&] {
    // Rows that failed a refresh come from later source versions than the view has recorded, so both are tried.
    if (!tracer.Explain(0, ViewAsRead(view), rows) && !tracer.Explain(0, ViewAsRead(view, Sources::kAsNow), rows))
      tracer.NoteNoSource(0, view);
  });
  tracer.Finish();
}

}  // namespace mlv::trace
