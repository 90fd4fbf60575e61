#include <gtest/gtest.h>

#include <stdexcept>

#include "duck/database.h"

namespace mlv::duck {
namespace {

// DuckDB's threads are still computing later rows when the reader gives up. If they outlive the connection, they write
// to freed memory, and this test crashes or hangs.
TEST(StreamingTest, AReaderMayGiveUpWhileOtherThreadsCompute) {
  Database database({.threads = 4});
  Connection(database).Execute("CREATE TABLE numbers AS SELECT range AS n FROM range(1000000)");
  const auto give_up = [](const Batch& /*batch*/) { throw std::runtime_error("enough"); };
  for (int round = 0; round < 40; ++round) {
    EXPECT_THROW(Connection(database).Stream("SELECT n, md5(CAST(n AS TEXT)) FROM numbers", give_up),
                 std::runtime_error);
  }
  EXPECT_EQ(Connection(database).Query("SELECT count(*) FROM numbers")[0][0].integer(), 1'000'000);
}

}  // namespace
}  // namespace mlv::duck
