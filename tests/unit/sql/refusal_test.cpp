#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "sql/parser.h"

namespace mlv::sql {
namespace {

using testing::HasSubstr;

std::string Outcome(const std::string& text) {
  try {
    return Script(text).Next() ? "parsed" : "empty";
  } catch (const Error& error) {
    return error.Describe();
  }
}

std::string Repeated(std::string_view text, size_t count) {
  std::string repeated;
  for (size_t i = 0; i < count; ++i) repeated += text;
  return repeated;
}

TEST(Refusals, NameTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"SELECT a,\nFROM t", "Remove the comma"},
      {"SELECT a, FROM (SELECT 1)", "Remove the comma"},
      {"SELECT (1", "expected ')', but found the end"},
      {"SELECT 'a", "never closed"},
      {"SELECT 1 /* a /* b */", "never closed"},
      {"SELECT ‘a’", "curved quotes"},
      {"SELECT 'caf\xE9'", "not valid UTF-8"},
      {"SELECT * FROM {schema}.t", "placeholder"},
      {"SELECT * FROM t WHERE GROUP BY a", "expected an expression, but found 'GROUP'"},
      {"SELECT 1 FROM t CREATE TABLE u (a INT)", "semicolon"},
      {"SELCT 1", "SELECT"},
      {"SELECT 128Y", "[INVALID_TYPED_LITERAL]"},
      {"SELECT 1e400", "[INVALID_TYPED_LITERAL]"},
      {"SELECT 1e99999999999999999999BD", "38 digits"},
      {"SELECT DATE '2023-02-29'", "not a valid DATE"},
      {"SELECT INTERVAL 1 MONTH 1 DAY", "cannot mix"},
      {"SELECT INTERVAL n DAY", "Multiply"},
      {"SELECT a::DECIMAL(39)", "[UNSUPPORTED_DATATYPE]"},
      {"SELECT TRANSFORM(a) USING 'cat' FROM t", "[UNSUPPORTED_FEATURE] SELECT TRANSFORM"},
      {"SELECT a COLLATE UTF8_LCASE", "[UNSUPPORTED_FEATURE] COLLATE"},
      {"SELECT f(a => 1, 2)", "expected a name and =>"},
      {"CREATE MATERIALIZED LAKE VIEW v USING csv OPTIONS ('a'='b')", "FEATURE] USING csv"},
      {"CREATE MATERIALIZED LAKE VIEW v COMMENT 'a' COMMENT 'b' AS SELECT 1", "twice"},
      {"CREATE MATERIALIZED LAKE VIEW v SELECT 1", "expected AS"},
  };
  for (const auto& [text, expected] : cases) EXPECT_THAT(Outcome(text), HasSubstr(expected)) << text;
}

TEST(Limits, AllowWideStatements) {
  for (const std::string& text : {
           "SELECT a IN (0" + Repeated(", 1", 5000) + ")",
           "SELECT 1" + Repeated(" UNION ALL SELECT 1", 500),
           "SELECT a" + Repeated(", a + 1 AS b", 1000),
           "SELECT a" + Repeated(" + b * 2", 300) + ", a" + Repeated(" || b", 300),
           "SELECT a" + Repeated(" OR a = 1", 5000),
           "SELECT " + Repeated("(", 150) + "SELECT 1" + Repeated(") + 1", 150),
       }) {
    EXPECT_EQ(Outcome(text), "parsed") << text.substr(0, 40);
  }
}

TEST(Limits, RefuseDeepOrHugeStatements) {
  for (const std::string& text : {
           "SELECT " + Repeated("(", 100'000),
           "SELECT " + Repeated("NOT ", 1000),
           "SELECT " + Repeated("~", 1000),
           "SELECT " + Repeated("CASE WHEN ", 1000),
           "SELECT a::" + Repeated("ARRAY<", 1000),
           "SELECT a" + Repeated("[0]", 1000),
           "SELECT a" + Repeated(" + a", 1000),
           "SELECT ((a" + Repeated(Repeated(" + a", 300) + ")", 2),
           "FROM t" + Repeated(" JOIN t", 1000),
           "SELECT 1" + Repeated(" UNION SELECT 1 EXCEPT SELECT 1", 500),
           "SELECT 1 GROUP BY CUBE (a" + Repeated(", a", 64) + ")",
           "SELECT '" + std::string(size_t{9} << 20U, 'a') + "'",
       }) {
    EXPECT_THAT(Outcome(text).substr(0, 80), HasSubstr("[MLV_LIMIT_EXCEEDED]")) << text.substr(0, 40);
  }
}

}  // namespace
}  // namespace mlv::sql
