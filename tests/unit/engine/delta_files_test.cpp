#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <atomic>
#include <numeric>

#include "base/error_code.h"
#include "delta/deletion_vectors.h"
#include "delta/pruning.h"
#include "delta/transaction.h"
#include "duck/database.h"
#include "duck/quoting.h"
#include "engine/embedded/delta_scan.h"
#include "engine/files/table_writer.h"
#include "storage/temporary_folder.h"
#include "support/error_matcher.h"

namespace mlv::engine {
namespace {

using test::FailsWith;
using testing::ElementsAre;
using testing::HasSubstr;

/// Selects the source's columns under their names, from the files that may hold a row that meets the conditions.
std::string DeltaScanSql(const DeltaSource& source, duck::Database& database,
                         std::span<const delta::Condition> conditions = {}) {
  std::vector<size_t> columns(source.schema().size());
  std::iota(columns.begin(), columns.end(), 0);
  columns = InScanOrder(source, std::move(columns));
  std::vector<std::string> items(columns.size());
  for (size_t i = 0; i < columns.size(); ++i)
    items[columns[i]] = fmt::format("scan.p{} AS {}", i, duck::Identifier(source.schema()[columns[i]].name));
  const std::vector<size_t> files = delta::SelectFiles(source.snapshot()->metadata(), source.files(), conditions);
  return fmt::format("SELECT {} FROM ({}) AS scan", fmt::join(items, ", "),
                     ScanOfFilesSql(source, files, columns, database));
}

class DeltaFilesTest : public testing::Test {
 protected:
  duck::Database& database() { return database_; }
  duck::Connection& connection() { return connection_; }
  const delta::Log& log() const { return log_; }

  WriteTarget TargetFor(const std::string& sql, std::vector<std::string> partition_columns = {}) {
    return {.location = log_.location(),
            .metadata = {.schema = connection_.Describe(sql), .partition_columns = std::move(partition_columns)}};
  }

  delta::SnapshotPtr Append(const std::string& sql, const WriteTarget& target) {
    delta::Transaction transaction(log_, log_.Latest());
    transaction.SetMetadata(target.metadata);
    transaction.Add(WriteDataFiles(connection_, sql, target));
    return transaction.Commit().OrThrow();
  }

  delta::SnapshotPtr Append(const std::string& sql) { return Append(sql, TargetFor(sql)); }

  std::string Scan() { return "(" + DeltaScanSql(DeltaSource({"t"}, log_.Latest()), database_) + ")"; }

  void ExpectRoundTrip(const std::string& sql, std::vector<std::string> partition_columns = {}) {
    log_.location().DeleteFolder();
    const WriteTarget target = TargetFor(sql, std::move(partition_columns));
    Append(sql, target);
    EXPECT_TRUE(HaveSameColumns(connection_.Describe(Scan()), target.schema())) << sql;
    EXPECT_EQ(connection_.Query("FROM " + Scan() + " ORDER BY ALL"),
              connection_.Query("FROM (" + sql + ") ORDER BY ALL"))
        << sql;
  }

 private:
  storage::TemporaryFolder folder_;
  duck::Database database_{{.threads = 2}};
  duck::Connection connection_{database_};
  // The name has DuckDB's wildcards, a quote, and the look of a Hive partition.
  delta::Log log_{folder_.place().Child("id=7/it's [a] *table?"), database_};
};

TEST_F(DeltaFilesTest, EveryTypeComesBackAsAColumnAndAsAPartition) {
  for (const std::string values : {
           "[true, false]",
           "[-128, 127]::TINYINT[]",
           "[-9223372036854775808, 1]::BIGINT[]",
           "[2.5, 0, -1]::DECIMAL(6,3)[]",
           "['12345678901234567890.123456789012345678']::DECIMAL(38,18)[]",
           "['1.1', 'nan', '-nan', '-inf', '1e30']::FLOAT[]",
           "['0.1', 'nan', 'inf', '1e-300']::DOUBLE[]",
           "['n/a', 'x y', 'é=1:2', '%20+', '..', 'NULL', '__HIVE_DEFAULT_PARTITION__', ' ', 'a''\"\\', 'a' || chr(0)]",
           "['\\x00\\x01'::BLOB, 'a'::BLOB]",
           "['0001-01-01', '1969-12-31', '9999-12-31', '0044-03-15 (BC)']::DATE[]",
           "['1969-12-31 23:59:59.999999', '2020-01-01 12:00:00']::TIMESTAMPTZ[]",
           "['1500-01-01 00:00:00.000001', '2020-01-01 12:00:00']::TIMESTAMP[]",
       }) {
    const std::string sql = "SELECT unnest(list_append(" + values + ", NULL)) AS v, 1 AS id";
    ExpectRoundTrip(sql);
    ExpectRoundTrip(sql, {"v"});
  }
  ExpectRoundTrip("SELECT 1 AS id, [{'a': MAP {'k': [1, NULL]}}, NULL] AS nested");
}

TEST_F(DeltaFilesTest, PartitionValueMayBeLongerThanAFolderName) {
  ExpectRoundTrip("SELECT repeat('é', n) || range AS v, 1 AS id FROM range(2), unnest([39, 40, 60, 179]) t(n)", {"v"});
  EXPECT_THAT([&] { ExpectRoundTrip("SELECT repeat('x', 361) AS v, 1 AS id", {"v"}); },
              FailsWith(ErrorCode::kExecution, "longer than 360 bytes"));
}

TEST_F(DeltaFilesTest, ColumnsMayHaveTheNamesOfDuckDbsOwn) {
  ExpectRoundTrip(
      "SELECT 5 AS file_index, 6 AS file_row_number, 'f' AS filename, range AS c0, 8 AS \"a.b\"\"\" FROM range(3)",
      {"c0"});
}

TEST_F(DeltaFilesTest, EmptyPartitionTextIsNull) {
  const std::string sql = "SELECT unnest(['', NULL]) AS p, 1 AS id";
  EXPECT_EQ(Append(sql, TargetFor(sql, {"p"}))->files().size(), 1);
  EXPECT_THAT(connection().Query("SELECT p FROM " + Scan()), ElementsAre(Row(1), Row(1)));
}

TEST_F(DeltaFilesTest, NoRowsGiveNoFile) {
  ExpectRoundTrip("SELECT 1 AS a, 2 AS b WHERE false");
  ExpectRoundTrip("SELECT 1 AS a, 2 AS b WHERE false", {"b"});
  EXPECT_EQ(log().location().List().size(), 1);
}

TEST_F(DeltaFilesTest, QueryRunsOnceAndPartitionsAreSorted) {
  std::atomic<size_t> calls = 0;
  database().Register({.name = "counted",
                       .parameters = {TypeId::kLong},
                       .result = TypeId::kLong,
                       .is_volatile = true,
                       .body = [&](const duck::Batch& arguments, duck::Vector& result) {
                         calls += arguments.size;
                         for (size_t i = 0; i < arguments.size; ++i) result.Set(i, arguments.columns[0].Get(i));
                       }});
  const std::string sql = "SELECT 5000 - range AS id, counted(range % 2)::VARCHAR AS p FROM range(5000)";
  WriteTarget target = TargetFor(sql, {"p"});
  target.sort_columns = {"id"};
  const DeltaSource source({"t"}, Append(sql, target), {}, RowAddress::kInclude);
  EXPECT_EQ(calls, 5000);
  EXPECT_THAT(connection().Query("SELECT count(*) FROM (" + DeltaScanSql(source, database()) +
                                 ") WHERE (id - 1) // 2 = _mlv_row_number"),
              ElementsAre(Row{Value(5000)}));
}

TEST_F(DeltaFilesTest, FailedWriteLeavesNothing) {
  const std::string sql = "SELECT range % 3 AS p, nullif(range, 7) AS a, {'x': nullif(range, 8)} AS s FROM range(10)";
  WriteTarget target = TargetFor(sql, {"p"});
  const auto write = [&] { WriteDataFiles(connection(), sql, target); };
  target.metadata.schema[1].nullable = false;
  EXPECT_THAT(write, FailsWith(ErrorCode::kDeltaConstraint, "`a`"));
  target.metadata.schema[1].nullable = true;
  target.metadata.schema[2].type = DataType::Struct({{.name = "x", .type = TypeId::kLong, .nullable = false}});
  EXPECT_THAT(write, FailsWith(ErrorCode::kDeltaConstraint, "`s`"));
  EXPECT_FALSE(log().location().Exists());

  DeleteDataFiles(log().location(), WriteDataFiles(connection(), sql, TargetFor(sql, {"p"})));
  EXPECT_FALSE(log().location().Exists());
}

TEST_F(DeltaFilesTest, NanIsFoundAboveEveryNumber) {
  EXPECT_THAT(Append("SELECT unnest(['1', 'nan']::DOUBLE[]) AS x")->files()[0].stats, HasSubstr(R"("maxValues":{})"));
  EXPECT_EQ(connection().Query("FROM " + Scan() + " WHERE x > 5").size(), 1);
}

// DuckDB merges the statistics of row groups, and gets those of wide decimals wrong. A bound may be absent, not false.
TEST_F(DeltaFilesTest, StatisticsCoverEveryRowGroup) {
  const std::string sql =
      "SELECT n, (n * 1e14)::DECIMAL(30,2) AS wide, (n / 100)::DECIMAL(18,2) AS narrow, n::DOUBLE AS x, "
      "if(n = -130000, 'nan', n::DOUBLE) AS early_nan, if(n < 0, NULL, n + 1) AS late, n::VARCHAR AS text, "
      "DATE '2000-01-01' + n::INT AS day FROM range(-130000, 130001) AS t(n)";
  EXPECT_EQ(Append(sql)->files()[0].stats,
            R"({"numRecords":260001,"minValues":{"n":-130000,"narrow":-1300.00,"text":"-1",)"
            R"("day":"1644-01-27"},"maxValues":{"n":130000,"narrow":1300.00,"text":"99999",)"
            R"("day":"2355-12-06"},"nullCount":{"n":0,"wide":0,"narrow":0,"x":0,"early_nan":0,"late":130000,)"
            R"("text":0,"day":0}})");
}

TEST_F(DeltaFilesTest, OlderFilesLackAddedColumns) {
  Append("SELECT 1 AS id");
  Append("SELECT 2 AS id, 'new' AS added");
  EXPECT_THAT(connection().Query("FROM " + Scan() + " ORDER BY id"),
              ElementsAre(Row{Value(1), Value()}, Row{Value(2), Value("new")}));
}

TEST_F(DeltaFilesTest, RowAddressesSurvivePruning) {
  for (const std::string ids : {"[1, 2]", "[3, 4]", "[5, 6]"}) Append("SELECT unnest(" + ids + ") AS id");
  const DeltaSource source({"t"}, log().Latest(), {}, RowAddress::kInclude);
  const std::vector<delta::Condition> conditions{{0, delta::Comparison::kGreater, {Value(2)}}};
  const std::string scan = "FROM (" + DeltaScanSql(source, database(), conditions) + ")";
  EXPECT_EQ(connection().Query(scan).size(), 4);
  EXPECT_THAT(connection().Query(scan + " WHERE id = 6"), ElementsAre(Row{Value(6), Value(2), Value(1)}));
  EXPECT_TRUE(HaveSameColumns(connection().Describe(scan), source.schema()));
}

TEST_F(DeltaFilesTest, FiltersAndProjectionsReachTheFiles) {
  Append("SELECT range AS a, range AS b, range AS c FROM range(10)");
  const std::string plan = connection().Query("EXPLAIN SELECT b FROM " + Scan() + " WHERE a > 5")[0][1].text();
  EXPECT_THAT(plan, HasSubstr("Filters: c0>5"));
  EXPECT_THAT(plan, HasSubstr("Projections: c1"));
}

TEST_F(DeltaFilesTest, ScanSkipsToAFewChosenRows) {
  Append("SELECT range AS id FROM range(5000)");
  const delta::SnapshotPtr table = Append("SELECT -range AS id FROM range(5000)");
  const auto only = [&](size_t file, const std::vector<int64_t>& rows) {
    delta::RowSet set;
    for (const int64_t row : rows) set.Add(row);
    return delta::WithOnlyRows(log(), table->files()[file], set);
  };
  const DeltaSource source({"t"}, table, std::vector{only(0, {7, 4000}), table->files()[0], only(1, {9}), only(1, {9})},
                           RowAddress::kInclude);
  const std::string sql = "SELECT id, _mlv_file_index FROM (" + DeltaScanSql(source, database()) + ")";
  EXPECT_THAT(connection().Query(sql + " WHERE _mlv_file_index <> 1 ORDER BY ALL"),
              ElementsAre(Row{Value(-9), Value(2)}, Row{Value(-9), Value(3)}, Row{Value(7), Value(0)},
                          Row{Value(4000), Value(0)}));
  EXPECT_EQ(connection().Query(sql).size(), 5004);
  EXPECT_THAT(connection().Query("EXPLAIN (FORMAT json) " + sql)[0][1].text(),
              testing::ContainsRegex("\"Filters\": [^\n]*mlv_is_live_anywhere"));
}

}  // namespace
}  // namespace mlv::engine
