#include "duck/database.h"

#include <gtest/gtest.h>

#include <string>

#include "storage/temporary_folder.h"

namespace mlv::duck {
namespace {

int64_t Number(Database& database, const std::string& query) {
  return Connection(database).Query(query)[0][0].integer();
}

TEST(DatabaseTest, ARestartFreesFootersAndKeepsTheOptions) {
  const storage::TemporaryFolder folder;
  const std::string path = folder.place().path();
  Database database({.threads = 3});
  Connection(database).Execute("COPY (SELECT range AS n, n AS p FROM range(1000)) TO '" + path +
                               "/t' (FORMAT parquet, PARTITION_BY p)");
  EXPECT_EQ(Number(database, "SELECT max(n) FROM '" + path + "/t/*/*.parquet' WHERE n % 2 = 0"), 998);
  const std::string footers = "SELECT memory_usage_bytes FROM duckdb_memory() WHERE tag = 'OBJECT_CACHE'";
  EXPECT_GT(Number(database, footers), 0);

  database.Restart();
  EXPECT_EQ(Number(database, footers), 0);
  EXPECT_EQ(Number(database, "SELECT current_setting('threads')"), 3);
}

}  // namespace
}  // namespace mlv::duck
