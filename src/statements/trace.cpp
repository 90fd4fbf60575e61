#include "trace/trace.h"

#include "lake/lake.h"
#include "plan/binder.h"
#include "statements/execute.h"

namespace mlv::statements {

void Execute(Context& context, const ast::Trace& statement) {
  trace::Request request{.kind = statement.kind, .object = context.GetReadable(statement.name)};
  request.sample_rows = statement.rows_of ? 0 : statement.limit.value_or(request.sample_rows);
  request.choose = [&](const plan::PlanPtr& rows) {
    const plan::NamedColumns visible{request.object->Qualifier(context.lake()), rows->columns};
    return plan::MakeFilter(rows, plan::BindPredicate(*statement.where, {visible}, context.Binding()));
  };
  if (statement.kind != ast::TraceKind::kSources) context.RequireWholeLake("this kind of trace");
  if (!context.session().schemas.empty())
    request.may_see = [&](const lake::ObjectName& name) { return context.session().MaySee(name); };
  const std::optional<lake::ObjectName> wanted =
      statement.rows_of ? std::optional(context.NameInAnyLake(*statement.rows_of)) : std::nullopt;
  const std::vector<trace::Finding> findings = trace::Trace(context.catalog(), request);

  const TimeZone zone = TimeZone::Get(context.session().settings.time_zone);
  Output& output = context.output();
  if (wanted) {
    const plan::PlanPtr rows = trace::RowsOfObject(findings, *wanted);
    output.BeginResult(plan::SchemaOf(*rows), zone);
    context.lake().engine().Stream(context.QueryOf(rows), [&](const Row& row) { output.AddRow(row); });
  } else {
    output.BeginResult(trace::ColumnsOfFindings(), zone);
    for (const trace::Finding& finding : findings) output.AddRow(trace::RowOfFinding(finding, zone));
  }
  output.EndResult();
}

}  // namespace mlv::statements
