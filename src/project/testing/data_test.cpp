#include "project/testing/data_test.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/text.h"
#include "engine/engine.h"
#include "engine/sources.h"
#include "lake/lake.h"
#include "plan/binder.h"
#include "plan/functions/resolve.h"
#include "view/sensitivity.h"

namespace mlv::project::testing {
namespace {

bool ReadsSensitiveView(const plan::PlanPtr& plan, lake::Lake& lake) {
  return std::ranges::any_of(engine::DeltaSourcesOf(plan), [&](const engine::DeltaSource* source) {
    return view::IsSensitive(lake, source->snapshot());
  });
}

refresh::UnmatchedRows FindReturnedRows(const plan::PlanPtr& plan, const statements::Context& context) {
  engine::Engine& engine = context.lake().engine();
  refresh::UnmatchedRows found{.examples = engine.Collect(context.QueryOf(plan::MakeLimit(plan, kRowsShown)))};
  found.count = std::ssize(found.examples);
  if (found.examples.size() < kRowsShown) return found;
  const plan::PlanPtr count = plan::MakeAggregate(plan, {}, {plan::MakeCall("count", {})});
  // A query with random values may give fewer rows the second time.
  found.count = std::max(found.count, engine.Collect(context.QueryOf(count))[0][0].integer());
  return found;
}

}  // namespace

void RunDataTest(const Test& test, lake::Catalog& catalog, TestResult& result) {
  statements::SessionState session = test.session;
  session.lake = &catalog.lake();
  statements::NoOutput output;
  statements::Context context(session, test.file->text, output, catalog);
  const plan::PlanPtr plan = plan::BindQuery(*std::get<ast::QueryPtr>(test.syntax.body), context.Binding());
  const bool is_sensitive = ReadsSensitiveView(plan, catalog.lake());
  RowDiff rows{.columns = plan::SchemaOf(*plan)};
  try {
    rows.unexpected = FindReturnedRows(plan, context);
  } catch (const Error& error) {
    throw is_sensitive ? lake::WithholdValues(error) : error;
  }
  if (rows.empty()) return;
  if (is_sensitive) rows.unexpected.examples.clear();
  const std::string message = fmt::format("the query returned {}{}", Counted(rows.unexpected.count, "row"),
                                          is_sensitive ? ", not shown since it reads a sensitive view" : "");
  result.mismatches.push_back({.line = test.line(), .message = message, .rows = std::move(rows)});
}

}  // namespace mlv::project::testing
