#include <gtest/gtest.h>

#include "sql/parser.h"
#include "unit/sql/tree_text.h"

namespace mlv::sql {
namespace {

template <typename Kind>
Kind ParseAs(std::string_view text) {
  return std::get<Kind>(Script(text).Next().value_or(ast::Statement{}).node);
}

TEST(Statements, LakeViewKeepsItsClausesAndText) {
  constexpr std::string_view kText = R"(create or replace materialized lake view if not exists `my ws`.l.s.v
    COMMENT "a; b's" (CONSTRAINT c CHECK ( (a > 0) ) ON MISMATCH DROP, -- why
    CONSTRAINT d CHECK (b)) (REFRESH_HINT k UNIQUE (a, b))
    TBLPROPERTIES (delta.enableChangeDataFeed=TRUE, "k"="v", 'n' 1) PARTITIONED BY (a) AS (SELECT 1) -- end)";
  const auto view = ParseAs<ast::CreateLakeView>(kText);
  const auto text_at = [&](Position position) { return kText.substr(position.offset, position.length); };
  EXPECT_EQ(view.name.parts, (std::vector<std::string>{"my ws", "l", "s", "v"}));
  EXPECT_EQ(text_at(view.query->position), "(SELECT 1)");
  EXPECT_EQ(text_at(std::get<ast::CheckRule>(view.constraints.at(0).rule.node).condition->position), "(a > 0)");
  EXPECT_EQ(view.constraints.at(0).on_mismatch, MismatchAction::kDrop);
  EXPECT_EQ(view.constraints.at(1).on_mismatch, MismatchAction::kFail);
  EXPECT_EQ(view.hints.at(0).unique_columns.size(), 2U);
  EXPECT_EQ(view.clauses.comment, "a; b's");
  EXPECT_EQ(view.clauses.properties.at(0).key, "delta.enableChangeDataFeed");
  EXPECT_EQ(view.clauses.properties.at(0).value, "true");
  EXPECT_EQ(view.clauses.partitioned_by.at(0).name, "a");
}

TEST(Statements, Definitions) {
  EXPECT_EQ(
      ParseAs<ast::CreateTable>("CREATE TABLE t (a INT NOT NULL) USING delta PARTITIONED BY (b DATE)").columns.size(),
      2U);
  EXPECT_TRUE(ParseAs<ast::CreateView>("CREATE OR REPLACE TEMP VIEW v (a) AS SELECT 1").temporary);
  EXPECT_EQ(ParseAs<ast::Drop>("DROP MATERIALIZED LAKE VIEW IF EXISTS v CASCADE").behavior,
            ast::DropBehavior::kCascade);
  EXPECT_EQ(ParseAs<ast::Rename>("ALTER MATERIALIZED LAKE VIEW v RENAME TO w").new_name.parts.at(0), "w");
  EXPECT_EQ(ParseAs<ast::AddColumns>("ALTER TABLE t ADD COLUMNS (a INT COMMENT 'x')").columns.at(0).comment, "x");
  EXPECT_TRUE(ParseAs<ast::RefreshLakeView>("REFRESH MATERIALIZED LAKE VIEW s.v FULL").full);
}

TEST(Statements, ForgetFiles) {
  const auto forget = [](const std::string& what) {
    return ParseAs<ast::ForgetFiles>("ALTER MATERIALIZED LAKE VIEW v FORGET " + what);
  };
  EXPECT_EQ(forget("FILES 'in/a.csv', 'in/2024/*'").patterns, (std::vector<std::string>{"in/a.csv", "in/2024/*"}));
  EXPECT_EQ(forget("MISSING FILES").scope, ast::ForgetFiles::Scope::kMissing);
  EXPECT_EQ(forget("ALL FILES").scope, ast::ForgetFiles::Scope::kAll);
}

TEST(Statements, RowChanges) {
  EXPECT_EQ(ParseAs<ast::Insert>("INSERT INTO t (values, b) VALUES (1, 2)").columns.size(), 2U);
  EXPECT_EQ(TreeText(ParseAs<ast::Insert>("WITH a AS (SELECT 1) INSERT OVERWRITE t PARTITION (p = 1) (FROM a)").query),
            "{a={1} {{* from a}}}");
  EXPECT_EQ(TreeText(ParseAs<ast::Update>("UPDATE t x SET x.a = b = 1 WHERE c").assignments.at(0).value), "=(b, 1)");
  const auto merge = ParseAs<ast::Merge>(
      "MERGE INTO t USING s ON a WHEN MATCHED AND b THEN DELETE WHEN MATCHED THEN UPDATE SET * "
      "WHEN NOT MATCHED THEN INSERT (a) VALUES (1) WHEN NOT MATCHED BY SOURCE THEN UPDATE SET a = 2");
  EXPECT_TRUE(merge.clauses.at(1).star);
  EXPECT_EQ(merge.clauses.at(3).match, ast::MergeMatch::kNotMatchedBySource);
}

TEST(Statements, SessionAndUpkeep) {
  EXPECT_EQ(ParseAs<ast::Set>("SET spark.sql.session.timeZone = Europe/Paris ;").value, "Europe/Paris");
  EXPECT_EQ(ParseAs<ast::Set>("SET TIME ZONE '+01:00'").value, "+01:00");
  EXPECT_EQ(ParseAs<ast::Set>("SET a.b").key, "a.b");
  EXPECT_EQ(ParseAs<ast::ShowTables>("SHOW TABLE EXTENDED IN s LIKE 'a*'").pattern, "a*");
  EXPECT_EQ(ParseAs<ast::DescribeHistory>("DESC HISTORY t LIMIT 2").limit, 2);
  EXPECT_EQ(ParseAs<ast::DescribeTable>("DESC history").table.parts.at(0), "history");
  EXPECT_EQ(ParseAs<ast::Vacuum>("VACUUM t RETAIN 0.5 HOURS DRY RUN").retain_hours, 0.5);
  EXPECT_EQ(TreeText(ParseAs<ast::Restore>("RESTORE TABLE t TO VERSION AS OF 2").version), "2");
}

TEST(Scripts, YieldStatementsBeforeAFault) {
  Script script("\xEF\xBB\xBF; ;SELECT ';';; USE s; SELECT 'open");
  EXPECT_EQ(script.Next().value_or(ast::Statement{}).position.offset, 6U);
  EXPECT_EQ(script.Next().value_or(ast::Statement{}).position.length, 5U);
  EXPECT_THROW(script.Next(), Error);
  EXPECT_FALSE(Script("-- nothing\n;").Next().has_value());
}

TEST(Scripts, EndAtASemicolonOutsideQuotes) {
  EXPECT_TRUE(EndsStatement("SELECT 1; -- done"));
  EXPECT_FALSE(EndsStatement("SELECT ';"));
  EXPECT_FALSE(EndsStatement("SELECT 1; SELECT"));
}

}  // namespace
}  // namespace mlv::sql
