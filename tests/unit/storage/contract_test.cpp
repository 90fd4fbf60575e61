// What every store must do. With a URL in $MLV_TEST_STORE, these run against that place too.

#include <gmock/gmock.h>

#include <atomic>
#include <cstdlib>
#include <random>
#include <thread>

#include "base/parallel.h"
#include "storage/remote/object_store.h"
#include "storage/temporary_folder.h"
#include "unit/storage/memory_bucket.h"

namespace mlv::storage {
namespace {

using testing::ElementsAre;

// The tests must not write to their user's cache.
const TemporaryFolder kCacheOfTests;
const int kHasCacheOfTests = setenv("MLV_CACHE_DIR", kCacheOfTests.place().path().c_str(), 1);

std::vector<std::string> KindsOfStore() {
  std::vector<std::string> kinds{"local", "memory", "faulty"};
  if (std::getenv("MLV_TEST_STORE") != nullptr) kinds.emplace_back("server");
  return kinds;
}

class StoreContract : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "server") root_ = Place::Parse(std::getenv("MLV_TEST_STORE")).Child(NewUuid());
    if (GetParam() != "memory" && GetParam() != "faulty") return;
    const auto bucket = std::make_shared<MemoryBucket>();
    if (GetParam() == "faulty") {
      // NOLINTNEXTLINE(bugprone-random-generator-seed): the test must repeat
      bucket->fault = [random = std::mt19937(1)](const std::string&) mutable {
        return random() % 5 == 0 ? static_cast<MemoryBucket::Fault>(1 + (random() % 2)) : MemoryBucket::Fault::kNone;
      };
    }
    root_ = Place(MakeObjectStore(bucket, "s3://bucket"), "s3://bucket/lake");
  }

  Place At(std::string_view path) const { return root_.Child(path); }
  Place Local(std::string_view path) const { return scratch_.place().Child(path); }

  std::vector<std::string> Names(std::string_view folder, const NameRange& range = {}) const {
    std::vector<std::string> names;
    for (const Entry& entry : At(folder).List(range)) names.push_back(entry.name + (entry.is_folder ? "/" : ""));
    return names;
  }

 private:
  TemporaryFolder scratch_;
  Place root_ = scratch_.place().Child("store");
};

INSTANTIATE_TEST_SUITE_P(, StoreContract, testing::ValuesIn(KindsOfStore()),
                         [](const auto& test) { return test.param; });

TEST_P(StoreContract, MissingThingsAreAbsentAndNoError) {
  At("none but this").Replace("1");
  EXPECT_EQ(At("none").Read(), std::nullopt);
  EXPECT_TRUE(At("none").List().empty());
  At("none").Delete();
  At("none").DeleteFolder();
  EXPECT_FALSE(At("none").Exists());
  EXPECT_FALSE(At("none").store().Fetch(At("none").path(), Local("copy").path()));
  EXPECT_EQ(At("none but this").Read(), "1");
}

TEST_P(StoreContract, OneOfManyRacingPutsWinsAndLeavesNoDraft) {
  std::atomic<int> winners = 0;
  std::atomic<size_t> winner = 99;
  ForEachInParallel(8, 8, [&](size_t index) {
    if (At("a/b/file").PutIfAbsent(std::to_string(index)) != PutOutcome::kWritten) return;
    ++winners;
    winner = index;
  });
  EXPECT_EQ(winners, 1);
  EXPECT_EQ(At("a/b/file").Read(), std::to_string(winner));
  EXPECT_THAT(Names("a/b"), ElementsAre("file"));
}

TEST_P(StoreContract, ADocumentIsReplacedOnlyIfItHasTheExpectedContent) {
  const Place document = At("Files/_mlv/views/v.json");
  EXPECT_FALSE(document.ReplaceIf("one", "two"));
  EXPECT_TRUE(document.ReplaceIf(std::nullopt, "one"));
  EXPECT_FALSE(document.ReplaceIf(std::nullopt, "two"));
  EXPECT_FALSE(document.ReplaceIf("two", std::nullopt));
  EXPECT_EQ(document.Read(), "one");
  EXPECT_TRUE(document.ReplaceIf("one", std::nullopt));
  EXPECT_EQ(document.Read(), std::nullopt);
  EXPECT_FALSE(document.Exists());
  EXPECT_TRUE(document.Parent().List().empty());
  EXPECT_TRUE(document.ReplaceIf(std::nullopt, "two"));
}

TEST_P(StoreContract, ReadsWholeFilesAndRanges) {
  const std::string bytes = std::string(100'000, '\0') + "tail";
  At("file").Replace("old");
  At("file").Replace(bytes);
  At("empty").Replace("");
  EXPECT_EQ(At("file").Read(), bytes);
  EXPECT_EQ(At("file").Stat().value().size, 100'004);
  const auto range = [&](const char* name, int64_t offset) {
    return At(name).store().ReadRange(At(name).path(), offset, 3);
  };
  EXPECT_EQ(range("file", 100'000), "tai");
  EXPECT_EQ(range("file", 100'002), "il");
  EXPECT_EQ(range("file", 100'004), "");
  EXPECT_EQ(range("empty", 0), "");
  EXPECT_EQ(At("empty").Read(), "");
}

TEST_P(StoreContract, ListsInOrderWithinARange) {
  for (const char* name : {"t/10", "t/09", "t/1", "t/1-x", "t/11/a", "t/11/b/c", "t/2", "t-2/z", "tt"})
    At(name).Replace("x");
  EXPECT_THAT(Names("t"), ElementsAre("09", "1", "1-x", "10", "11/", "2"));
  EXPECT_THAT(Names("t", {.first = "10"}), ElementsAre("10", "11/", "2"));
  EXPECT_THAT(Names("t", {.first = "1", .end = "11"}), ElementsAre("1", "1-x", "10"));
  EXPECT_THAT(Names("t", NamesStartingWith("11")), ElementsAre("11/"));
  EXPECT_TRUE(At("t").Stat().value().is_folder);
  EXPECT_FALSE(At("t/1").Stat().value().is_folder);
}

TEST_P(StoreContract, NamesStayText) {
  const std::vector<std::string> names{"a b+c", "day=2024-01-01%2003%3A00", "q?x=1&y#z", "é'<\"日本>"};
  for (const std::string& name : names) At("odd").Child(name).Replace(name);
  EXPECT_EQ(Names("odd"), names);
  for (const std::string& name : names) EXPECT_EQ(At("odd").Child(name).Read(), name);
}

TEST_P(StoreContract, AnEmptyFolderExistsUntilItIsDeleted) {
  At("s/empty").CreateFolder();
  At("s/empty").CreateFolder();
  At("s/full/file").Replace("1");
  EXPECT_THAT(Names("s"), ElementsAre("empty/", "full/"));
  EXPECT_TRUE(At("s/empty").List().empty());
  At("s/empty").Delete();
  At("s/full").Delete();
  EXPECT_THAT(Names("s"), ElementsAre("full/"));
  EXPECT_FALSE(At("s/empty").IsFolder());
}

TEST_P(StoreContract, DeletingAFolderSparesItsNeighbours) {
  for (const char* name : {"t/a", "t/b/c", "t/b/d/e", "t2/a", "t.json"}) At(name).Replace("x");
  At("t/f").CreateFolder();
  At("t").DeleteFolder();
  EXPECT_FALSE(At("t").Exists());
  EXPECT_TRUE(At("t2/a").Exists() && At("t.json").Exists());
}

TEST_P(StoreContract, RenameNeverReplaces) {
  At("a/deep/file").Replace("1");
  At("b").CreateFolder();
  EXPECT_FALSE(At("a").RenameTo(At("b")));
  EXPECT_TRUE(At("a").RenameTo(At("c/d")));
  EXPECT_TRUE(At("c/d/deep/file").RenameTo(At("moved")));
  EXPECT_EQ(At("moved").Read(), "1");
  EXPECT_FALSE(At("a").Exists());
}

TEST_P(StoreContract, ALargeFileGoesUpAndComesDownWhole) {
  std::string bytes((size_t{32} << 20U) + 5, 'x');
  for (size_t at = 0; at < bytes.size(); at += 4099) bytes[at] = static_cast<char>(at >> 12U);
  Local("large").Replace(bytes);
  At("large").store().Publish(std::array{Move{Local("large").path(), At("large").path()}});
  ASSERT_TRUE(At("large").store().Fetch(At("large").path(), Local("copy").path()));
  EXPECT_TRUE(Local("copy").Read() == bytes);
}

TEST_P(StoreContract, AListingOfUnchangingFilesNoticesAnotherContent) {
  const auto read = [&] {
    At("log").store().ListImmutable(At("log").path(), {});
    return At("log/0").Read();
  };
  At("log/0").Replace("first");
  EXPECT_EQ(read(), "first");
  At("log/0").Replace("other");
  EXPECT_EQ(read(), "other");
  EXPECT_EQ(Place::Parse(At("log").store().LocalCopy(At("log/0").path())).Read(), "other");
  At("log").DeleteFolder();
  EXPECT_EQ(read(), std::nullopt);
}

TEST_P(StoreContract, ALockExcludesUntilItIsReleased) {
  auto lock = At("locks/run").Acquire();
  EXPECT_EQ(At("locks/run").TryAcquire(), nullptr);
  lock.reset();
  EXPECT_TRUE(At("locks/run").Exists());
  lock = At("locks/run").TryAcquire();
  ASSERT_NE(lock, nullptr);
  At("locks/run").Delete();
  lock.reset();
  EXPECT_FALSE(At("locks/run").Exists());
}

TEST_P(StoreContract, ASoleHolderMeetsNeitherSharersNorAnother) {
  std::atomic<int> sharers = 0;
  std::atomic<int> holders = 0;
  ForEachInParallel(12, 4, [&](size_t index) {
    const bool is_sole = index % 3 == 0;
    const auto lock = At("lock").Acquire(is_sole ? LockWait::kWaitForSharers : LockWait::kShare);
    ++(is_sole ? holders : sharers);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    EXPECT_EQ(holders, is_sole ? 1 : 0);
    EXPECT_TRUE(!is_sole || sharers == 0);
    --(is_sole ? holders : sharers);
  });
}

}  // namespace
}  // namespace mlv::storage
