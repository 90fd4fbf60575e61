#include "project/testing/test_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <utility>

#include "base/error_code.h"
#include "base/overloaded.h"
#include "base/text.h"
#include "sql/table_names.h"
#include "statements/execute.h"

namespace mlv::project::testing {
namespace {

/// Reads the tests of one file.
class TestReader {
 public:
  TestReader(const Config& config, lake::Lake& lake, std::shared_ptr<const SourceFile> file, std::vector<Test>& tests)
      : config_(config), catalog_(lake), file_(std::move(file)), session_(FirstSession(config, lake)), tests_(tests) {}

  void ReadAll(std::vector<Error>& errors) {
    sql::TestScript script(file_->text);
    for (size_t start = 0; start < file_->text.size(); start = script.offset()) {
      try {
        const auto next = script.Next();
        if (!next) return;
        std::visit([this](const auto& item) { statements::At(item.position, [&] { Take(item); }); }, *next);
      } catch (Error& error) {
        error.Locate(file_->text, file_->path);
        errors.push_back(error);
        // A quote that is never closed leaves no next statement to find.
        if (script.offset() == start) return;
      }
    }
  }

 private:
  void Take(const ast::Test& syntax) {
    statements::Context context(session_, file_->text, output_, catalog_);
    Test test{.name = syntax.name.empty() ? NameOfBareQuery() : syntax.name,
              .syntax = syntax,
              .file = file_,
              .session = session_};
    if (const auto* unit = std::get_if<ast::UnitTest>(&syntax.body)) {
      test.view = context.NameOf(unit->view);
      test.subjects = {*test.view};
    } else {
      for (const ast::QualifiedName& name : sql::TablesNamedIn(*std::get<ast::QueryPtr>(syntax.body)))
        test.subjects.insert(context.NameInAnyLake(name));
    }
    if (const auto [first, is_new] = positions_.try_emplace({test.name, test.view}, syntax.position); !is_new) {
      throw Error(ErrorCode::kInvalidProject,
                  fmt::format("the test on line {} has the same name", test.LineOf(first->second)));
    }
    tests_.push_back(std::move(test));
  }

  void Take(const ast::Statement& statement) {
    statements::Context context(session_, file_->text, output_, catalog_);
    const Overloaded rules{
        [&](const ast::Set& setting) { statements::Execute(context, setting); },
        [&](const ast::Reset& setting) { statements::Execute(context, setting); },
        [&](const ast::Use& use) { session_.schema = SchemaOfUse(config_, context, use); },
        [](const auto& /*other*/) {
          throw Error(
              {.code = ErrorCode::kInvalidProject,
               .message = "this statement is not a test",
               .hint = "A test file holds TEST statements, queries that must return nothing, and USE and SET."});
        }};
    std::visit(rules, statement.node);
  }

  std::string NameOfBareQuery() {
    const std::string stem = std::filesystem::path(file_->path).stem().string();
    return ++bare_queries_ == 1 ? stem : fmt::format("{} ({})", stem, bare_queries_);
  }

  const Config& config_;
  lake::Catalog catalog_;
  std::shared_ptr<const SourceFile> file_;
  statements::SessionState session_;
  statements::NoOutput output_;
  std::vector<Test>& tests_;
  std::map<std::pair<std::string, std::optional<lake::ObjectName>>, Position> positions_;
  int bare_queries_ = 0;
};

}  // namespace

size_t Test::LineOf(Position position) const {
  return static_cast<size_t>(std::ranges::count(std::string_view(file->text).substr(0, position.offset), '\n')) + 1;
}

Error Test::Locate(Error error) const {
  error.PointAt(syntax.position);
  error.Locate(file->text, file->path);
  return error;
}

Error TestError(std::string message, Position position, std::string hint) {
  return Error({.code = ErrorCode::kInvalidProject,
                .message = std::move(message),
                .position = position,
                .hint = std::move(hint)});
}

std::vector<Test> ReadTests(const Project& project, lake::Lake& lake, std::vector<Error>& errors) {
  std::vector<Test> tests;
  for (const auto& file : ReadSourceFiles(project.config, project.target, "tests", errors))
    TestReader(project.config, lake, file, tests).ReadAll(errors);
  return tests;
}

}  // namespace mlv::project::testing
