#include "base/calendar.h"
#include "base/clock.h"
#include "base/error_code.h"
#include "delta/action_json.h"
#include "delta/schema_json.h"
#include "duck/database.h"
#include "unit/delta/table_fixture.h"

namespace mlv::delta {
namespace {

using testing::ElementsAre;
using LogTest = TableFixture;

TEST_F(LogTest, NoTableIsNull) {
  EXPECT_EQ(log().Latest(), nullptr);
  EXPECT_EQ(log().LatestVersion(), std::nullopt);
  EXPECT_TRUE(log().History().empty());
}

TEST_F(LogTest, JsonCommitsNeedNoDatabase) {
  Create();
  duck::Database cannot_start({.memory_limit = "no amount"});
  const Log other(place(), cannot_start);
  EXPECT_EQ(Transaction(other, other.Latest()).Commit().OrThrow()->version(), 1);
}

TEST_F(LogTest, TravelsByVersionAndTime) {
  const SnapshotPtr created = Create();
  Append("a");
  Append("b");
  EXPECT_THAT(Paths(log().AtVersion(1)), ElementsAre("a"));
  EXPECT_THAT(Paths(log().AtTimestamp(NowMicros())), ElementsAre("a", "b"));
  EXPECT_THAT([&] { log().AtVersion(3); }, FailsWith(ErrorCode::kDeltaVersionNotFound, "from 0 to 2"));
  EXPECT_THAT([&] { log().AtTimestamp((created->timestamp() - 1) * kMicrosPerMilli); },
              FailsWith(ErrorCode::kDeltaVersionNotFound));
  EXPECT_EQ(log().History(2).back().version, 1);
}

TEST_F(LogTest, TravelsFromAKnownSnapshotWithoutReplayingWhatCameBefore) {
  Create();
  const SnapshotPtr known = Append("a");
  Append("b");
  const SnapshotPtr later = Append("c");
  EXPECT_THAT(Paths(log().AtVersion(2, later)), ElementsAre("a", "b"));
  CommitFile(place(), 0).Delete();
  EXPECT_THAT(Paths(log().AtVersion(2, known)), ElementsAre("a", "b"));
  EXPECT_THROW(log().AtVersion(2), Error);
}

TEST_F(LogTest, AdvancesAKnownSnapshotButNotAcrossADrop) {
  const SnapshotPtr known = Create();
  EXPECT_EQ(log().Latest(known), known);
  Append("a");
  EXPECT_THAT(Paths(log().Latest(known)), ElementsAre("a"));
  Drop();
  Create();
  EXPECT_NE(log().Latest(known)->metadata().id, known->metadata().id);
}

TEST_F(LogTest, CheckpointHoldsTheWholeTableOnceOlderCommitsAreGone) {
  Metadata metadata = OneColumn({{"delta.enableDeletionVectors", "true"}});
  metadata.description = "é \"quoted\"\n";
  metadata.schema.push_back({.name = "m", .type = DataType::Map(TypeId::kString, DataType::Decimal(9, 2))});
  const SnapshotPtr created = Create(metadata);
  AddFile with_vector = NewFile("v");
  with_vector.deletion_vector = {
      .storage_type = "p", .path_or_inline = NewFile("x").path, .offset = 1, .cardinality = 1};
  with_vector.partition_values = {{"p", std::nullopt}, {"q", "1"}};
  Transaction first(log(), created);
  first.Add({with_vector});
  first.SetAppVersion("app", 7);
  first.Commit().OrThrow();
  for (int i = 2; i <= 25; ++i) Append(std::to_string(i));
  for (Version version = 0; version < 20; ++version) CommitFile(place(), version).Delete();
  LogFolder(place()).Child("00000000000000000010.checkpoint.parquet").Delete();
  LogFolder(place()).Child("_last_checkpoint").Replace(R"({"version":10,"size":12})");

  const SnapshotPtr from_copy = log().Latest();
  LogFolder(place()).Child("_mlv_checkpoint").Delete();
  for (const SnapshotPtr& read : {from_copy, log().Latest()}) {
    EXPECT_EQ(read->files().size(), 25);
    EXPECT_EQ(read->CountRows(), 24);
    EXPECT_EQ(read->files()[0].deletion_vector, with_vector.deletion_vector);
    EXPECT_EQ(read->files()[0].partition_values, with_vector.partition_values);
    EXPECT_EQ(read->TransactionVersion("app"), 7);
    EXPECT_EQ(read->protocol(), created->protocol());
    EXPECT_EQ(read->metadata().description, metadata.description);
    EXPECT_EQ(SchemaToJson(read->schema()), SchemaToJson(created->schema()));
  }
  EXPECT_EQ(log().ReadCommits(19, 21), std::nullopt);
  EXPECT_THAT([&] { log().AtVersion(19); }, FailsWith(ErrorCode::kDeltaVersionNotFound, "from 20 to 25"));
}

TEST_F(LogTest, SmallCheckpointIsReadFromItsCopyUnlessThatIsDamaged) {
  Create(OneColumn({{"delta.checkpointInterval", "1"}}));
  Append("kept");
  duck::Database cannot_start({.memory_limit = "no amount"});
  EXPECT_THAT(Paths(Log(place(), cannot_start).Latest()), ElementsAre("kept"));

  const storage::Place copy = LogFolder(place()).Child("_mlv_checkpoint");
  std::string text = copy.Read().value_or("");
  copy.Replace(text.replace(text.find("kept"), 4, "lost"));
  EXPECT_THAT(Paths(log().Latest()), ElementsAre("kept"));
}

TEST_F(LogTest, CheckpointHasNoDictionaryEncoding) {
  Create(OneColumn({{"delta.checkpointInterval", "1"}}));
  Transaction transaction(log(), log().Latest());
  for (int i = 0; i < 50; ++i) transaction.Add({NewFile(std::to_string(i))});
  transaction.Commit().OrThrow();
  const std::string file = LogFolder(place()).Child("00000000000000000001.checkpoint.parquet").path();
  EXPECT_THAT(
      duck::Connection(log().database()).Query("SELECT DISTINCT encodings FROM parquet_metadata('" + file + "')"),
      ElementsAre(Row{Value("PLAIN")}));
}

TEST_F(LogTest, DamagedCheckpointMattersOnlyWithoutTheCommitsBeforeIt) {
  Create(OneColumn({{"delta.checkpointInterval", "1"}}));
  Append("a");
  LogFolder(place()).Child("00000000000000000001.checkpoint.parquet").Replace("PAR1");
  EXPECT_THAT(Paths(log().Latest()), ElementsAre("a"));
  CommitFile(place(), 0).Delete();
  EXPECT_THAT([&] { log().Latest(); }, FailsWith(ErrorCode::kDeltaInvalidLog, "01.checkpoint.parquet"));
}

TEST_F(LogTest, IncompleteMultiPartCheckpointIsIgnored) {
  Create();
  LogFolder(place()).Child("00000000000000000005.checkpoint.0000000001.0000000002.parquet").Replace("PAR1");
  EXPECT_EQ(log().Latest()->version(), 0);
}

TEST_F(LogTest, DamagedCommitIsRefusedByName) {
  Create();
  for (const char* text : {R"({"add":{"path":"a","si)", R"({"add":{"size":1}})", R"({"remove":{"path":1}})", "[]"}) {
    CommitText(1, text);
    EXPECT_THAT([&] { log().Latest(); }, FailsWith(ErrorCode::kDeltaInvalidLog, "00000000000000000001.json")) << text;
  }
}

TEST_F(LogTest, UnknownReaderFeatureIsRefusedByName) {
  Create();
  CommitText(1, R"({"protocol":{"minReaderVersion":3,"minWriterVersion":7,"readerFeatures":["catalogManaged"]}})");
  EXPECT_THAT([&] { log().Latest(); }, FailsWith(ErrorCode::kDeltaUnsupportedFeature, "catalogManaged"));
}

TEST_F(LogTest, RemoveMatchesAnAddThatIsSpelledDifferently) {
  Create();
  CommitText(1, R"({"add":{"path":"p=x%20y/a","size":1}})"
                "\n"
                R"({"add":{"path":"b","size":1}})");
  CommitText(2, R"({"remove":{"path":"p%3Dx y/a"}})"
                "\n"
                R"({"remove":{"path":"file://)" +
                    place().path() + R"(/b"}})");
  EXPECT_TRUE(log().Latest()->files().empty());
}

TEST_F(LogTest, DropDeletesOnlyTheTablesFolder) {
  Create();
  Append("a");
  place().Parent().Child("outside").Replace("rows");
  CommitText(2, R"({"add":{"path":"../outside","size":4}})");
  Drop();
  EXPECT_FALSE(place().Exists());
  EXPECT_TRUE(place().Parent().Child("outside").Exists());
}

TEST_F(LogTest, DropLeavesTheNextTableInTheFolder) {
  const std::string first = Create()->metadata().id;
  Drop();
  const std::string second = Create()->metadata().id;
  EXPECT_FALSE(DropTable(log(), first));
  EXPECT_TRUE(HasTable(log(), second));
}

TEST_F(LogTest, ATableThatFollowsATombstoneHasNothingOfTheEarlierOne) {
  Transaction marked(log(), Create());
  marked.SetRowMarks({"loaded"});
  const SnapshotPtr earlier = marked.Commit().OrThrow();
  TryPutTombstone(log(), ReadHead(log()).value());
  Transaction next(log(), nullptr);
  next.SetMetadata(OneColumn());
  CommitText(3, next.Seal().text);
  EXPECT_EQ(log().Latest(earlier)->TransactionVersion(std::string(kRowMarkPrefix) + "loaded").value_or(0), 0);
  EXPECT_EQ(log().History().size(), 1);
  CommitFile(place(), 1).Delete();
  EXPECT_EQ(log().Latest()->metadata().id, next.metadata().id);
}

TEST_F(LogTest, DropRemovesADamagedTable) {
  Create();
  CommitText(1, "{");
  Drop();
  EXPECT_FALSE(place().Exists());
}

TEST_F(LogTest, InterruptedDropLeavesNoTableAndAFreeName) {
  Create();
  Append("a");
  Transaction late = Appending("b");
  CommitText(2, FormatActions({.info = NewCommitInfo(std::string(kDropOperation))}));
  CommitFile(place(), 0).Delete();
  EXPECT_EQ(log().Latest(), nullptr);
  EXPECT_THAT([&] { late.Commit().OrThrow(); }, FailsWith(ErrorCode::kDeltaConflict, "dropped"));
  EXPECT_EQ(Create()->version(), 0);
  EXPECT_TRUE(log().Latest()->files().empty());
}

}  // namespace
}  // namespace mlv::delta
