#include "storage/remote/object_store.h"

#include <gmock/gmock.h>

#include "base/calendar.h"
#include "base/error_code.h"
#include "storage/remote/url.h"
#include "support/error_matcher.h"
#include "unit/storage/memory_bucket.h"

namespace mlv::storage {
namespace {

using test::FailsWith;
using Fault = MemoryBucket::Fault;

class ObjectStoreTest : public testing::Test {
 protected:
  /// Each has a store of its own, as another process would.
  Place At(const std::string& key, RemoteOptions options = {.patience = std::chrono::milliseconds(200)}) const {
    return {MakeObjectStore(bucket, "s3://b", options), "s3://b/" + key};
  }

  /// The next requests for a key meet these faults.
  void Plan(const std::string& key, std::vector<Fault> faults) const {
    bucket->fault = [key, faults = std::move(faults), next = size_t{0}](const std::string& asked) mutable {
      return asked == key && next < faults.size() ? faults[next++] : Fault::kNone;
    };
  }

  std::shared_ptr<MemoryBucket> bucket = std::make_shared<MemoryBucket>();
};

TEST_F(ObjectStoreTest, APutWhoseReplyIsLostIsKnownByReadingItBack) {
  Plan("mine", {Fault::kLosesReply});
  EXPECT_EQ(At("mine").PutIfAbsent("a"), PutOutcome::kWritten);
  Plan("mine", {Fault::kLosesReply});
  EXPECT_EQ(At("mine").PutIfAbsent("b"), PutOutcome::kTaken);
  Plan("late", {Fault::kLosesRequest, Fault::kLosesReply});
  EXPECT_EQ(At("late").PutIfAbsent("c"), PutOutcome::kWritten);
  EXPECT_EQ(At("mine").Read(), "a");
}

TEST_F(ObjectStoreTest, AStoreThatNeverAnswersGivesNoVerdictAndNoAbsence) {
  Plan("file", std::vector(1000, Fault::kLosesReply));
  EXPECT_EQ(At("file").PutIfAbsent("a"), PutOutcome::kUnknown);
  EXPECT_THAT([&] { At("file").Read(); }, FailsWith(ErrorCode::kStorage, "cannot read s3://b/file: no answer"));
  EXPECT_THAT([&] { At("file").Exists(); }, FailsWith(ErrorCode::kStorage, "cannot list"));
}

TEST_F(ObjectStoreTest, AStoreThatIgnoresConditionsIsOnlyRead) {
  At("t/file").Replace("1");
  bucket->ignores_conditions = true;
  const auto refusal = FailsWith(ErrorCode::kUnsupported, "ignores conditional writes");
  EXPECT_THAT([&] { At("t/file").Replace("2"); }, refusal);
  EXPECT_THAT([&] { At("t").DeleteFolder(); }, refusal);
  EXPECT_THAT([&] { return At("t/file").PutIfAbsent("2"); }, refusal);
  EXPECT_EQ(At("t/file").Read(), "1");
  EXPECT_EQ(At("t").List().size(), 1);
}

TEST_F(ObjectStoreTest, ALaterProcessReadsAListedFileFromThisMachine) {
  At("log/0").Replace("commit");
  for (const int expected : {2, 1}) {
    const Place log = At("log");
    bucket->requests = 0;
    log.store().ListImmutable(log.path(), {});
    EXPECT_EQ(log.Child("0").Read(), "commit");
    EXPECT_EQ(log.Child("0").Stat().value().size, 6);
    EXPECT_EQ(bucket->requests, expected);
  }
}

TEST_F(ObjectStoreTest, ALockExpiresByTheStoresClockAndItsOldHolderCannotFreeIt) {
  const Place first = At("lock");
  const Place second = At("lock");
  auto stale = first.Acquire();
  EXPECT_EQ(second.TryAcquire(), nullptr);
  bucket->clock_ahead_micros = 60 * kMicrosPerSecond;
  const auto fresh = second.TryAcquire();
  ASSERT_NE(fresh, nullptr);
  stale.reset();
  EXPECT_EQ(first.TryAcquire(), nullptr);
}

TEST(UrlTest, EverySpellingOfAPlaceHasOneRootAndKey) {
  const auto spelled = [](std::string_view text) {
    const Url url = ParseUrl(text);
    return url.root + " " + url.key;
  };
  EXPECT_EQ(spelled("S3A://b//lake/./x/"), "s3://b lake/x");
  EXPECT_EQ(spelled("az://c"), "az://c ");
  EXPECT_EQ(spelled("https://a.z12.blob.storage.azure.net/c/x"), "abfss://c@a.z12.dfs.storage.azure.net x");
  EXPECT_EQ(spelled("https://Acct.blob.core.windows.net/c/a%20b"), "abfss://c@acct.dfs.core.windows.net a b");
  EXPECT_EQ(spelled("https://westus-onelake.dfs.fabric.microsoft.com/My%20Space/s.Lakehouse"),
            "abfss://My Space@westus-onelake.dfs.fabric.microsoft.com s.Lakehouse");
  EXPECT_EQ(spelled("abfss://My Space@onelake.dfs.fabric.microsoft.com/s.Lakehouse/Files/a?.csv"),
            "abfss://My Space@onelake.dfs.fabric.microsoft.com s.Lakehouse/Files/a?.csv");
}

TEST(UrlTest, StrangeHostsAreRefusedAndSecretsAreNotShown) {
  for (const char* url : {"abfss://c@a.dfs.core.windows.net.example.com/x", "https://example.com/c", "gs://b/x",
                          "s3:///x", "s3://b/a/../c"})
    EXPECT_THAT([&] { ParseUrl(url); }, FailsWith(ErrorCode::kUnsupported, url));
  for (const char* url : {"s3://key:hush/hush@b/x", "az://c/x?sv=1&sig=hush", "gs://key:hush@b"}) {
    EXPECT_THAT([&] { ParseUrl(url); },
                testing::Throws<Error>(testing::Property(&Error::Describe, testing::Not(testing::HasSubstr("hush")))));
  }
}

}  // namespace
}  // namespace mlv::storage
