// That the interpreter takes the queries that it should, and leaves the others. `sql_file_tests --interpret` and the
// random increments judge its results at large.

#include "engine/interpreter/interpreter.h"

#include <gmock/gmock.h>

#include "lake/catalog.h"
#include "lake/lake.h"
#include "plan/binder.h"
#include "plan/repeatable.h"
#include "sql/parser.h"
#include "statements/session.h"
#include "storage/temporary_folder.h"

namespace mlv::engine {
namespace {

class InterpreterTest : public testing::Test {
 protected:
  InterpreterTest() {
    statements::NoOutput output;
    statements::Session(lake_).Run(R"(
      CREATE TABLE t (id INT, k STRING, x DOUBLE, price DECIMAL(9, 2), tags ARRAY<STRING>);
      INSERT INTO t VALUES (1, 'a text of more than twelve bytes', 0.0, 1.50, array('p')), (2, 'b', -0.0D, NULL, NULL);
      INSERT INTO t VALUES (3, NULL, 0.5, 2.25, array()), (4, 'b', NULL, 4.00, array(NULL, 'q'));
      CREATE TABLE many AS SELECT id, id % 3000 AS k FROM range(9000))",
                                   output);
  }

  Query Bind(std::string_view sql) {
    return {.plan = plan::MakeRepeatable(plan::BindQuery(*sql::ParseQuery(sql), {.catalog = &catalog_}))};
  }

  std::optional<std::vector<Row>> Interpreted(const Query& query) {
    std::vector<Row> rows;
    const bool is_taken = Interpret(query, lake_.database(), cache_, [&](const duck::Batch& batch) {
      for (size_t row = 0; row < batch.size; ++row) rows.push_back(batch.GetRow(row));
    });
    return is_taken ? std::optional(rows) : std::nullopt;
  }

  static std::vector<Row> Sorted(std::vector<Row> rows) {
    std::ranges::sort(rows, [](const Row& left, const Row& right) { return Compare(Value(left), Value(right)) < 0; });
    return rows;
  }

  // NOLINTBEGIN(misc-non-private-member-variables-in-classes)
  storage::TemporaryFolder folder_;
  lake::Lake lake_{{.location = folder_.place().path()}};
  lake::Catalog catalog_{lake_};
  ScanCache cache_{lake_.database()};
  // NOLINTEND(misc-non-private-member-variables-in-classes)
};

TEST_F(InterpreterTest, TakesTheUsualStepsAndGivesDuckDbsRows) {
  for (const char* sql : {
           "SELECT id, upper(k), price * 2, CASE WHEN x > 0 THEN k WHEN id IN (1, NULL) THEN 'one' END FROM t",
           "SELECT a.id, b.tags, b.k FROM t a FULL JOIN t b ON a.k = b.k AND a.id < b.id",
           "SELECT a.id, b.id FROM t a JOIN t b ON a.x <=> b.x",
           "SELECT x, count(*), count(DISTINCT k), sum(price), avg(price), max(k), sum(x), min(x) FROM t GROUP BY x",
           "SELECT sum(id), max(price) FROM t WHERE id < 0",
           "SELECT id FROM t a WHERE price > (SELECT min(price) FROM t b WHERE b.id <> a.id) OR id NOT IN (SELECT 1)",
           "SELECT id FROM t a WHERE NOT EXISTS (SELECT * FROM t b WHERE b.k = a.k AND b.id > a.id)",
           "SELECT id, row_number() OVER (PARTITION BY k ORDER BY id DESC) FROM t",
           "SELECT id FROM (SELECT id FROM t UNION ALL SELECT 7) ORDER BY id DESC LIMIT 2 OFFSET 1",
           "SELECT m.id, t.tags, concat(t.k, '!') FROM many m LEFT JOIN t ON t.id = m.k",
       }) {
    const Query query = Bind(sql);
    const std::optional<std::vector<Row>> rows = Interpreted(query);
    EXPECT_TRUE(rows && Sorted(*rows) == Sorted(lake_.engine().Collect(query))) << sql;
  }
}

TEST_F(InterpreterTest, LeavesErrorsTiesAndLargeResultsToDuckDb) {
  for (const char* sql : {
           "SELECT CASE WHEN id > 9 THEN raise_error('never') END FROM t",
           "SELECT (SELECT id FROM t) FROM t",
           "SELECT sum(9223372036854775807 + 0 * id) FROM t",
           "SELECT id, row_number() OVER (ORDER BY k) FROM t",
           "SELECT a.id FROM many a, many b",
           "SELECT rand() FROM t",
       }) {
    EXPECT_FALSE(Interpreted(Bind(sql)).has_value()) << sql;
  }
}

}  // namespace
}  // namespace mlv::engine
