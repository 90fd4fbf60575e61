#include <thread>

#include "base/error_code.h"
#include "delta/features.h"
#include "unit/delta/table_fixture.h"

namespace mlv::delta {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAre;
using TransactionTest = TableFixture;

std::optional<ConflictKind> ConflictOf(Transaction& transaction) {
  const CommitResult result = transaction.Commit();
  return result.conflict ? std::optional(result.conflict->kind) : std::nullopt;
}

TEST_F(TransactionTest, ConcurrentBlindAppendsAllCommitOnce) {
  Create();
  {
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (int thread = 0; thread < 4; ++thread) {
      threads.emplace_back([this, thread] {
        for (int i = 0; i < 6; ++i) Append(std::to_string((thread * 10) + i));
      });
    }
  }
  EXPECT_EQ(log().Latest()->version(), 24);
  EXPECT_EQ(log().Latest()->files().size(), 24);
}

TEST_F(TransactionTest, ResultIncludesTheCommitsThatItMovedPast) {
  Create();
  Transaction late = Appending("late");
  Append("early");
  EXPECT_THAT(Paths(late.Commit().OrThrow()), ElementsAre("early", "late"));
}

TEST_F(TransactionTest, SecondCreatorConflicts) {
  Transaction late(log(), nullptr);
  late.SetMetadata(OneColumn());
  Create();
  EXPECT_EQ(ConflictOf(late), ConflictKind::kTableExists);
}

TEST_F(TransactionTest, SameApplicationConflicts) {
  const SnapshotPtr base = Create();
  const auto commit_as = [&](const char* app_id) {
    Transaction transaction(log(), base);
    transaction.SetAppVersion(app_id, 1);
    return ConflictOf(transaction);
  };
  EXPECT_EQ(commit_as("a"), std::nullopt);
  EXPECT_EQ(commit_as("b"), std::nullopt);
  EXPECT_EQ(commit_as("a"), ConflictKind::kSameApplication);
}

TEST_F(TransactionTest, ReaderOfTheTableConflictsWithAnAppend) {
  Transaction overwrite(log(), Create());
  overwrite.RemoveAll();
  Transaction insert = Appending("copy");
  insert.MarkTableRead();
  Append("a");
  EXPECT_EQ(ConflictOf(overwrite), ConflictKind::kRowsChanged);
  EXPECT_EQ(ConflictOf(insert), ConflictKind::kRowsChanged);
}

TEST_F(TransactionTest, CompactionPassesAnAppendAndStopsADelete) {
  Create();
  const SnapshotPtr base = Append("a");
  Transaction deletion(log(), base);
  deletion.Remove(base->files()[0]);
  Transaction compaction(log(), base);
  AddFile compacted = NewFile("compacted");
  compacted.data_change = false;
  compaction.Remove(base->files()[0], false);
  compaction.Add({compacted});
  EXPECT_EQ(ConflictOf(compaction), std::nullopt);
  EXPECT_EQ(ConflictOf(deletion), ConflictKind::kRowsChanged);

  const SnapshotPtr next = log().Latest();
  Transaction again(log(), next);
  compacted.path = NewFile("again").path;
  again.Remove(next->files()[0], false);
  again.Add({compacted});
  Append("b");
  EXPECT_THAT(Paths(again.Commit().OrThrow()), ElementsAre("b", "again"));
}

TEST_F(TransactionTest, AppendConflictsWithNewMetadata) {
  Transaction alter(log(), Create());
  Transaction append = Appending("a");
  alter.SetMetadata(OneColumn({{"k", "v"}}));
  alter.Commit().OrThrow();
  EXPECT_EQ(ConflictOf(append), ConflictKind::kMetadataChanged);
}

TEST_F(TransactionTest, NothingIsCommittedToADroppedOrNewTable) {
  const SnapshotPtr base = Create();
  Transaction after_drop(log(), base);
  Transaction after_create(log(), base);
  Drop();
  EXPECT_EQ(ConflictOf(after_drop), ConflictKind::kTableGone);
  EXPECT_FALSE(place().Exists());
  Create();
  EXPECT_EQ(ConflictOf(after_create), ConflictKind::kTableGone);
}

TEST_F(TransactionTest, PreviewPublishesNothing) {
  Create();
  EXPECT_THAT(Paths(Appending("a").Preview()), ElementsAre("a"));
  EXPECT_EQ(log().LatestVersion(), 0);
}

TEST_F(TransactionTest, ProtocolRisesOnlyAsFarAsNeeded) {
  const auto protocol_after = [&](Metadata metadata) {
    Transaction transaction(log(), log().Latest());
    transaction.SetMetadata(std::move(metadata));
    transaction.Commit().OrThrow();
    return log().Latest()->protocol();
  };
  EXPECT_EQ(protocol_after(OneColumn()), (Protocol{1, 2}));
  EXPECT_EQ(protocol_after(OneColumn({{"delta.enablechangedatafeed", "TRUE"}})), (Protocol{1, 4}));
  EXPECT_EQ(log().Latest()->Property("delta.enableChangeDataFeed"), "true");
  const Protocol protocol = protocol_after({.schema = {{.name = "t", .type = DataType::Array(TypeId::kTimestampNtz)}}});
  EXPECT_THAT(protocol.reader_features, ElementsAre("timestampNtz"));
  EXPECT_THAT(protocol.writer_features, UnorderedElementsAre("appendOnly", "invariants", "checkConstraints",
                                                             "changeDataFeed", "generatedColumns", "timestampNtz"));
  EXPECT_EQ(protocol_after(OneColumn()), protocol);
}

TEST_F(TransactionTest, WhatDeltaCannotStoreIsRefused) {
  const auto creating = [&](const Schema& schema, const std::vector<std::string>& partitions = {}) {
    return [=, this] { Create({.schema = schema, .partition_columns = partitions}); };
  };
  const Field id{.name = "id", .type = TypeId::kInt};
  const Field spaced{.name = "a b", .type = TypeId::kInt};
  EXPECT_THAT(creating({{"count(1)", TypeId::kLong}}), FailsWith(ErrorCode::kInvalidName, "AS"));
  EXPECT_THAT(creating({{"s", DataType::Array(DataType::Struct({spaced}))}}),
              FailsWith(ErrorCode::kInvalidName, "a b"));
  EXPECT_THAT(creating({id, {"ID", TypeId::kInt}}), FailsWith(ErrorCode::kDuplicateColumn));
  EXPECT_THAT(creating({{"n", TypeId::kNull}}), FailsWith(ErrorCode::kUnsupportedType, "CAST(NULL"));
  EXPECT_THAT(creating({{"i", TypeId::kDayTimeInterval}}), FailsWith(ErrorCode::kUnsupportedType, "interval"));
  EXPECT_THAT(creating({id}, {"id"}), FailsWith(ErrorCode::kInvalidQuery, "partition"));
  EXPECT_THAT(creating({id}, {"other"}), FailsWith(ErrorCode::kUnresolvedColumn, "other"));
  EXPECT_THAT([&] { Create(OneColumn({{"delta.checkpointInterval", "0"}})); }, FailsWith(ErrorCode::kInvalidProperty));
  EXPECT_FALSE(place().Exists());
}

TEST_F(TransactionTest, WriterFeaturesThatAreNotHonouredAreRefusedByName) {
  const auto refuses = [](const char* name) { return FailsWith(ErrorCode::kDeltaUnsupportedFeature, name); };
  EXPECT_THAT([&] { Create(OneColumn({{"delta.enableIcebergCompatV2", "true"}})); }, refuses("icebergCompatV2"));
  Create();
  CommitText(1, R"({"protocol":{"minReaderVersion":1,"minWriterVersion":7,"writerFeatures":["novel"]}})");
  EXPECT_THAT([&] { Append("a"); }, refuses("novel"));
}

TEST_F(TransactionTest, ColumnsLoseTheAnnotationsOfTheirSource) {
  Metadata metadata = OneColumn();
  metadata.schema[0].metadata = R"({"comment":"kept","delta.columnMapping.id":4})";
  EXPECT_EQ(Create(metadata)->schema()[0].metadata, R"({"comment":"kept"})");
}

TEST_F(TransactionTest, AppendOnlyTableKeepsItsRows) {
  Create(OneColumn({{"delta.appendOnly", "true"}}));
  Transaction transaction(log(), Append("a"));
  EXPECT_THAT([&] { transaction.RemoveAll(); }, FailsWith(ErrorCode::kDeltaAppendOnly));
}

TEST_F(TransactionTest, ColumnsChangeOnlyWithTheRows) {
  Create();
  Transaction transaction(log(), Append("a"));
  transaction.SetMetadata({.schema = {{.name = "id", .type = TypeId::kString}}});
  EXPECT_THAT([&] { transaction.Commit().OrThrow(); }, FailsWith(ErrorCode::kUnsupported));
  transaction.RemoveAll();
  EXPECT_TRUE(transaction.Commit().OrThrow()->files().empty());
}

TEST_F(TransactionTest, InCommitTimestampsRise) {
  const int64_t created = Create(OneColumn({{"delta.enableInCommitTimestamps", "true"}}))->timestamp();
  Append("a");
  EXPECT_GT(log().History(1)[0].actions.info.in_commit_timestamp, created);
}

}  // namespace
}  // namespace mlv::delta
