#include "project/testing/unit_test.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/datetime_text.h"
#include "base/error_code.h"
#include "base/text.h"
#include "lake/files/queried_rows.h"
#include "lake/lake.h"
#include "project/testing/expectations.h"
#include "project/testing/inputs.h"
#include "project/testing/outline.h"
#include "project/testing/written_rows.h"
#include "view/rejected_rows.h"

namespace mlv::project::testing {
namespace {

constexpr auto kDefaultClock = "2000-01-01 00:00:00";

int64_t ClockOf(const Test& test, const ast::UnitTest& syntax) {
  const ast::Identifier clock = syntax.clock.value_or(ast::Identifier{kDefaultClock});
  const std::optional<int64_t> micros = ParseTimestamp(clock.name, test.zone());
  // A time of day alone would mean today's.
  if (!micros || !ParseDate(clock.name))
    throw TestError(QuoteString(clock.name) + " is not a date or a timestamp", clock.position,
                    "Write AT '2024-01-31 12:00:00'.");
  return *micros;
}

const Declaration& RequireView(const Project& project, const lake::ObjectName& name, Position position) {
  const Declaration* found = FindDeclaration(project, name);
  if (found != nullptr && found->kind != lake::ObjectKind::kTable) return *found;
  if (project.unreadable.contains(name))
    throw TestError(fmt::format("the statement of {} has an error", name.Quoted()), position);
  std::vector<std::string> views;
  for (const auto& [other, declaration] : project.declarations) {
    if (!QueriesOf(declaration).empty() || ReadsFiles(declaration)) views.push_back(other.ToString());
  }
  throw Error({.code = ErrorCode::kViewNotFound,
               .message = "the project declares no view " + name.Quoted(),
               .position = position,
               .hint = SuggestNames(name.ToString(), views)});
}

/// Returns an input's known columns, followed by any others that the test wrote.
Schema ColumnsOfInput(const Shape& shape, const Schema& written) {
  Schema columns = shape.columns;
  for (const Field& column : written) {
    const std::optional<size_t> known = FindField(columns, column.name);
    (known ? columns[*known] : columns.emplace_back()) = column;
  }
  // A view of files expects the file's path in the last column.
  std::ranges::stable_partition(
      columns, [&](const Field& column) { return shape.is_complete || column.name != lake::kFilePathColumn; });
  return columns;
}

/// Runs `work`, and returns the error that it threw, if any. Cancellation is passed on.
std::optional<Error> Attempt(const std::function<void()>& work) try {
  work();
  return std::nullopt;
} catch (const Error& error) {
  if (error.code() == ErrorCode::kCancelled) throw;
  return error;
}

class UnitTestRun {
 public:
  UnitTestRun(const Test& test, UnitTestContext& context, TestResult& result)
      : test_(test),
        syntax_(std::get<ast::UnitTest>(test.syntax.body)),
        context_(context),
        result_(result),
        view_(RequireView(context.project, test.view.value(), syntax_.view.position)),
        sandbox_(context.scratch, ClockOf(test, syntax_)),
        given_only_(context.scratch, ClockOf(test, syntax_)) {}

  void Run() {
    const Inputs inputs = MatchInputs(test_, context_.project, context_.outline);
    for (const Error& error : inputs.errors) result_.errors.push_back(test_.Locate(error));
    if (!result_.errors.empty()) return;
    for (size_t index = 0; index < inputs.given.size(); ++index)
      NotingErrors([&] { Give(inputs.given[index], syntax_.inputs[index]); });
    if (!result_.errors.empty()) return;
    for (const lake::ObjectName& name : inputs.between) {
      if (!BuildUpstream(context_.project.declarations.at(name))) return;
    }
    BuildAndCheck();
  }

 private:
  /// Runs `work` and records its error, so that one mistake in a test does not hide the next.
  void NotingErrors(const std::function<void()>& work) {
    if (const std::optional<Error> error = Attempt(work)) result_.errors.push_back(test_.Locate(*error));
  }

  Rows ComputeRows(const ast::TestRows& written, const Shape& shape, const std::string& owner) {
    return ComputeWrittenRows(
        written, shape, owner, given_only_,
        {.catalog = &given_only_, .settings = test_.session.settings, .default_schema = test_.session.schema});
  }

  void Give(const lake::ObjectName& name, const ast::Given& given) {
    const Shape shape = name == view_.name ? context_.shapes.OfFiles(view_) : context_.shapes.Of(name);
    const Rows written = ComputeRows(given.rows, shape, name.Quoted());
    const Rows rows = WithColumns(written, ColumnsOfInput(shape, written.columns));
    if (rows.columns.empty()) {
      throw TestError(fmt::format("the project does not tell which columns {} has", name.Quoted()),
                      given.input.position, "Name them before NO ROWS, as in (id, amount) NO ROWS.");
    }
    if (!shape.is_complete) partly_known_.push_back(name);
    sandbox_.Give(name, rows);
    given_only_.Give(name, rows);
  }

  /// Binds a materialized view and returns it. A plain view is added to the sandbox instead, and nothing is returned.
  std::optional<refresh::NewView> Bind(const Declaration& view) try {
    if (view.kind == lake::ObjectKind::kMaterializedView) return sandbox_.BindLakeView(view);
    sandbox_.AddPlainView(view);
    return std::nullopt;
  } catch (const Error& error) {
    const bool lacks_column =
        error.code() == ErrorCode::kUnresolvedColumn || error.code() == ErrorCode::kConstraintSchemaViolation;
    if (!lacks_column || partly_known_.empty()) throw;
    ErrorDetails details = error.details();
    details.hint +=
        fmt::format("{}The project does not tell all columns of {}, so GIVEN must name each one that is read.",
                    details.hint.empty() ? "" : " ", lake::JoinNames(partly_known_));
    throw Error(std::move(details));
  }

  /// Builds a view between the inputs and the view under test. Its failure is a mismatch even if the test expects one.
  bool BuildUpstream(const Declaration& view) {
    std::optional<refresh::NewView> bound = Bind(view);
    lake::ViewResult counts;
    const std::optional<Error> error =
        bound ? Attempt([&] { sandbox_.Build(std::move(*bound), counts); }) : std::nullopt;
    if (!error) return true;
    result_.mismatches.push_back(
        {.line = test_.line(),
         .message = fmt::format("the upstream view {} failed with {}", view.name.ToString(), error->Headline())});
    return false;
  }

  bool Expects(ast::Expected kind) const {
    return std::ranges::count(syntax_.expectations, kind, &ast::Expectation::kind) > 0;
  }

  Outcome Observe(std::optional<refresh::NewView> bound) {
    Outcome outcome{.counts = {.name = view_.name}};
    outcome.error = Attempt([&] {
      if (bound) sandbox_.Build(std::move(*bound), outcome.counts);
      if (!bound || Expects(ast::Expected::kRows)) outcome.rows = sandbox_.Collect(sandbox_.PlanAllRows(view_.name));
    });
    if (!outcome.error && Expects(ast::Expected::kRejects)) outcome.rejects = ReadRejects();
    return outcome;
  }

  Rows ReadRejects() {
    if (view_.kind == lake::ObjectKind::kPlainView)
      throw TestError(view_.name.Quoted() + " is a plain view, which has no rules to reject a row",
                      syntax_.view.position);
    const plan::PlanPtr all = view::PlanRejectedRows(sandbox_, view_.name);
    const Schema& schema = sandbox_.Get(view_.name)->rows->schema();
    plan::Columns columns{all->columns[FindField(plan::SchemaOf(*all), "_rules").value()]};
    columns.insert(columns.end(), all->columns.end() - std::ssize(schema), all->columns.end());
    Rows rejects = sandbox_.Collect(plan::MakeSelection(all, columns));
    // Restore the view's column names: any that clash with the columns that explain a rejection were renamed.
    std::ranges::copy(schema, rejects.columns.begin() + 1);
    return rejects;
  }

  void BuildAndCheck() {
    std::optional<refresh::NewView> bound = Bind(view_);
    const Shape shape{.columns = bound ? bound->bound.schema : plan::SchemaOf(*sandbox_.PlanAllRows(view_.name)),
                      .is_complete = true};
    const auto rules = bound ? bound->bound.definition.constraints : std::vector<lake::Constraint>();
    const Outcome outcome = Observe(std::move(bound));
    for (const ast::Expectation& expectation : syntax_.expectations) {
      NotingErrors([&] {
        RequireExpectedRule(expectation, rules, view_.name);
        Check(expectation, ComputeRows(expectation.rows, shape, view_.name.Quoted()), outcome);
      });
    }
  }

  void Check(const ast::Expectation& expectation, const Rows& rows, const Outcome& outcome) {
    std::optional<Mismatch> mismatch = Judge(expectation, rows, outcome);
    // If the view failed, report that once, and not for each expectation of a result.
    if (!mismatch || (outcome.error && !expectation.expects_failure() && !result_.mismatches.empty())) return;
    mismatch->line = test_.LineOf(expectation.position);
    result_.mismatches.push_back(std::move(*mismatch));
  }

  const Test& test_;
  const ast::UnitTest& syntax_;
  UnitTestContext& context_;
  TestResult& result_;
  const Declaration& view_;
  Sandbox sandbox_;
  /// The catalog for the test's own queries. It lacks the view, so that they cannot copy the expected rows from it.
  Sandbox given_only_;
  std::vector<lake::ObjectName> partly_known_;
};

}  // namespace

void RunUnitTest(const Test& test, UnitTestContext& context, TestResult& result) {
  // An earlier test's sample of failing rows would otherwise count among this test's rejected rows.
  context.scratch.root().DeleteFolder();
  if (!std::get<ast::UnitTest>(test.syntax.body).ignores_rules) {
    UnitTestRun(test, context, result).Run();
    return;
  }
  Project project = context.project;
  for (auto& [name, declaration] : project.declarations) {
    if (auto* view = std::get_if<ast::CreateLakeView>(&declaration.statement.node)) view->constraints.clear();
  }
  const lake::Graph outline = OutlineOf(project, *test.session.lake, {});
  UnitTestContext without_rules{.project = project, .outline = outline, .scratch = context.scratch};
  UnitTestRun(test, without_rules, result).Run();
}

}  // namespace mlv::project::testing
