// Finds slips in the tables of functions that would otherwise show only when someone calls the very form.
#include <gmock/gmock.h>

#include <cctype>
#include <filesystem>
#include <fstream>
#include <set>

#include "base/text.h"
#include "kernels/registry.h"
#include "plan/functions/registry.h"
#include "plan/functions/signature.h"
#include "plan/functions/type_matcher.h"
#include "sql/parser.h"

namespace mlv::engine {
namespace {

void ForEachForm(const std::function<void(const plan::FunctionForm&)>& check) {
  for (const plan::FunctionFamily& family : plan::FunctionFamilies()) {
    for (const plan::FunctionSpec& function : family.functions) {
      for (const plan::FunctionForm& form : function.forms) {
        SCOPED_TRACE(std::string(function.name) + ": " + std::string(form.signature));
        EXPECT_NO_THROW(check(form));
      }
    }
  }
}

/// Throws for a class of types that does not exist.
void CheckTypeNames(const plan::TypePattern& pattern) {
  if (pattern.kind == plan::TypePattern::Kind::kClass) plan::TypeMatcher({}).Instantiate(pattern, {});
  for (const plan::TypePattern& child : pattern.children) CheckTypeNames(child);
}

bool IsWordCharacter(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

/// The words that stand before a parenthesis in the SQL of the recorded tests.
std::set<std::string> CalledNames() {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(MLV_SPARK_TESTS)) {
    if (entry.path().extension() != ".test") continue;
    std::ifstream file(entry.path());
    for (std::string line; std::getline(file, line);) {
      if (line.starts_with("  = ") || line.starts_with('#')) continue;
      std::string word;
      for (const char letter : line) {
        if (letter == '(') names.insert(ToLower(word));
        word = IsWordCharacter(letter) ? word + letter : "";
      }
    }
  }
  return names;
}

TEST(FunctionTables, EverySignatureAndDefinitionParses) {
  ForEachForm([](const plan::FunctionForm& form) {
    const plan::Signature signature = plan::ParseSignature(form.signature);
    CheckTypeNames(signature.result);
    for (const plan::Parameter& parameter : signature.parameters) {
      CheckTypeNames(parameter.type);
      if (!parameter.default_sql.empty()) sql::ParseExpression(parameter.default_sql);
    }
    if (!form.definition.empty()) sql::ParseExpression(form.definition);
  });
}

TEST(FunctionTables, EveryKernelThatATemplateNamesExists) {
  size_t mentions = 0;
  ForEachForm([&](const plan::FunctionForm& form) {
    for (const std::string_view text : {form.duckdb, form.ansi, form.windowed}) {
      for (size_t at = text.find('@'); at != std::string_view::npos; at = text.find('@', at + 1)) {
        if (at > 0 && text[at - 1] != '{') continue;
        const std::string_view name = text.substr(0, text.find(':', at)).substr(at + 1);
        EXPECT_NE(kernels::FindKernel(name), nullptr) << name;
        ++mentions;
      }
    }
  });
  EXPECT_GT(mentions, 0U);
}

TEST(FunctionTables, EveryFunctionIsComparedWithSpark) {
  const std::set<std::string> called = CalledNames();
  // These are written without parentheses.
  const std::set<std::string> keywords = {"and", "between", "div", "grouping__id", "in", "not", "or"};
  std::vector<std::string> untested;
  for (const std::string& name : plan::FunctionNames()) {
    // The name of a file differs from run to run, so an end-to-end test has that function.
    if (!called.contains(name) && !keywords.contains(name) && name != "input_file_name") untested.push_back(name);
  }
  EXPECT_THAT(untested, testing::IsEmpty());
}

}  // namespace
}  // namespace mlv::engine
