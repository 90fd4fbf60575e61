#include "cli/test_reports.h"

#include <fmt/format.h>

#include <iterator>
#include <map>
#include <vector>

#include "base/error_code.h"
#include "base/text.h"
#include "cli/terminal.h"
#include "cli/test_text.h"
#include "runs/result_json.h"

namespace mlv::cli {
namespace {

namespace testing = project::testing;

Json LocatedErrorsJson(const std::vector<Error>& errors) {
  Json json = Json::array();
  for (const Error& error : errors) {
    Json& item = json.emplace_back(runs::ErrorJson(error));
    const std::optional<Location>& place = error.details().location;
    item["file"] = place ? Json(place->origin) : Json();
    item["line"] = place ? Json(place->line) : Json();
  }
  return json;
}

Json MismatchJson(const testing::Mismatch& mismatch, TimeZone zone) {
  const auto examples = [&](const refresh::UnmatchedRows& rows) {
    Json json = Json::array();
    for (const Row& row : rows.examples) json.push_back(Json::parse(runs::RowJson(row, mismatch.rows.columns, zone)));
    return json;
  };
  Json json;
  json["line"] = mismatch.line;
  json["message"] = mismatch.message;
  json["columns"] = runs::ColumnsJson(mismatch.rows.columns);
  json["rows_missing"] = mismatch.rows.missing.count;
  json["rows_unexpected"] = mismatch.rows.unexpected.count;
  json["missing"] = examples(mismatch.rows.missing);
  json["unexpected"] = examples(mismatch.rows.unexpected);
  return json;
}

Json TestJson(const testing::TestResult& test) {
  Json json;
  json["name"] = test.name;
  json["kind"] = test.view ? "unit" : "data";
  json["view"] = test.view ? Json(test.view->ToString()) : Json();
  json["file"] = test.file;
  json["line"] = test.line;
  json["status"] = VerdictName(test.verdict);
  json["duration_ms"] = test.duration_ms;
  json["failures"] = Json::array();
  for (const testing::Mismatch& mismatch : test.mismatches)
    json["failures"].push_back(MismatchJson(mismatch, test.zone));
  json["errors"] = LocatedErrorsJson(test.errors);
  return json;
}

/// A piece of XML. It is built only from patterns that are known at compile time, so no text can get in unescaped.
class Xml {
 public:
  Xml() = default;

  /// Puts `parts` in the braces of `pattern`: markup as it is, a number in digits, and text escaped, so that it is
  /// safe between tags and in an attribute in double quotes.
  template <typename... Parts>
  explicit Xml(fmt::format_string<std::conditional_t<true, std::string, Parts>...> pattern, const Parts&... parts)
      : markup_(fmt::format(pattern, Render(parts)...)) {}

  Xml& operator+=(const Xml& more) {
    markup_ += more.markup_;
    return *this;
  }

  const std::string& markup() const { return markup_; }

 private:
  static std::string Render(const Xml& xml) { return xml.markup_; }
  static std::string Render(int64_t number) { return std::to_string(number); }
  static std::string Render(std::string_view text) {
    constexpr std::string_view kSpecial = "&<>\"'";
    std::string escaped;
    for (const char character : ToValidUtf8(text)) {
      if (kSpecial.find(character) != std::string_view::npos) {
        escaped += fmt::format("&#{};", static_cast<int>(character));
      } else if (static_cast<unsigned char>(character) < ' ' && character != '\n') {
        escaped += ' ';
      } else {
        escaped += character;
      }
    }
    return escaped;
  }

  std::string markup_;
};

std::string XmlSeconds(int64_t millis) { return fmt::format("{:.3f}", static_cast<double>(millis) / 1000); }

Xml VerdictXml(const testing::TestResult& test) {
  if (!test.errors.empty()) {
    return Xml(R"(<error type="{}" message="{}">{}</error>)", ErrorCodeName(test.errors[0].code()),
               Printable(test.errors[0].message()), ExplainTest(test));
  }
  if (!test.mismatches.empty())
    return Xml(R"(<failure message="{}">{}</failure>)", Printable(test.mismatches[0].message), ExplainTest(test));
  return test.verdict == testing::Verdict::kSkipped ? Xml(R"(<skipped message="there is no lake yet"/>)") : Xml();
}

Xml CountsXml(const testing::TestRun& run) {
  return Xml(R"(tests="{}" failures="{}" errors="{}" skipped="{}" time="{}")", std::ssize(run.tests),
             run.Count(testing::Verdict::kFailed), run.Count(testing::Verdict::kError),
             run.Count(testing::Verdict::kSkipped), XmlSeconds(run.duration_ms));
}

Xml SuiteXml(const std::string& file, const testing::TestRun& suite) {
  Xml cases;
  for (const testing::TestResult& test : suite.tests) {
    cases += Xml("    <testcase name=\"{}\" classname=\"{}\" file=\"{}\" line=\"{}\" time=\"{}\">{}</testcase>\n",
                 Printable(test.name), test.view ? test.view->ToString() : file, file, static_cast<int64_t>(test.line),
                 XmlSeconds(test.duration_ms), VerdictXml(test));
  }
  return Xml("  <testsuite name=\"{}\" {}>\n{}  </testsuite>\n", file, CountsXml(suite), cases);
}

testing::TestResult AsErrorCase(const Error& error) {
  const Location place = error.details().location.value_or(Location{.origin = "project"});
  return {.name = fmt::format("line {} cannot be read", place.line),
          .file = place.origin,
          .line = place.line,
          .verdict = testing::Verdict::kError,
          .errors = {error}};
}

/// Replaces U+FFFE and U+FFFF, which are valid UTF-8 but are not allowed in XML.
std::string WithoutNoncharacters(std::string xml) {
  for (const char* character : {"\xEF\xBF\xBE", "\xEF\xBF\xBF"}) {
    for (size_t at = xml.find(character); at != std::string::npos; at = xml.find(character, at))
      xml.replace(at, 3, "\uFFFD");
  }
  return xml;
}

}  // namespace

std::string TestRunJson(const testing::TestRun& run) {
  Json json;
  json["status"] = run.succeeded() ? "Passed" : "Failed";
  json["duration_ms"] = run.duration_ms;
  json["errors"] = LocatedErrorsJson(run.errors);
  json["tests"] = Json::array();
  for (const testing::TestResult& test : run.tests) json["tests"].push_back(TestJson(test));
  return Dump(json);
}

std::string TestRunXml(const testing::TestRun& run) {
  testing::TestRun all = run;
  for (const Error& error : run.errors) all.tests.push_back(AsErrorCase(error));
  std::map<std::string, testing::TestRun> by_file;
  for (const testing::TestResult& test : all.tests) {
    by_file[test.file].tests.push_back(test);
    by_file[test.file].duration_ms += test.duration_ms;
  }
  Xml suites;
  for (const auto& [file, suite] : by_file) suites += SuiteXml(file, suite);
  return WithoutNoncharacters(
      Xml("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {}>\n{}</testsuites>\n", CountsXml(all), suites)
          .markup());
}

}  // namespace mlv::cli
