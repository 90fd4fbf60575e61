#include "delta/changes.h"

#include <algorithm>
#include <map>
#include <random>

#include "delta/deletion_vectors.h"
#include "unit/delta/table_fixture.h"

namespace mlv::delta {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Bag = std::map<std::string, int>;

constexpr int kRowsPerFile = 4;

// Each file stands for four rows. A copy such as "a+" has the same rows as "a".
class ChangesTest : public TableFixture {
 protected:
  void SetUp() override { id_ = Create(OneColumn({{"delta.enableDeletionVectors", "true"}}))->metadata().id; }

  template <typename Edit>
  void Change(Edit edit) {
    const SnapshotPtr base = log().Latest();
    Transaction transaction(log(), base);
    edit(transaction, base->files());
    transaction.Commit().OrThrow();
  }

  AddFile FourRows(const std::string& name) const {
    AddFile file = NewFile(name);
    file.stats = R"({"numRecords":4})";
    return file;
  }

  void Insert(const std::string& name) {
    Change([&](Transaction& transaction, const auto&) { transaction.Add({FourRows(name)}); });
  }

  void DeleteRow(size_t position, int64_t row) {
    Change([&](Transaction& transaction, const std::vector<AddFile>& files) {
      RowSet deleted = ReadDeletedRows(place(), files[position]);
      deleted.Add(row);
      const DeletionVector vector = WriteDeletionVectors(place(), std::vector{deleted}).vectors[0];
      transaction.Remove(files[position]);
      transaction.Add({WithDeletionVector(log(), files[position], vector)});
    });
  }

  void Move(size_t position) {
    Change([&](Transaction& transaction, const std::vector<AddFile>& files) {
      AddFile copy = files[position];
      copy.path = NewFile(copy.path + "+").path;
      copy.data_change = false;
      transaction.Remove(files[position], false);
      transaction.Add({copy});
    });
  }

  void Restore(Version version) {
    Change([&](Transaction& transaction, const auto&) { transaction.Restore(*log().AtVersion(version)); });
  }

  void Count(const std::vector<AddFile>& files, int sign, Bag& bag) const {
    for (const AddFile& file : files) {
      const RowSet deleted = ReadDeletedRows(place(), file);
      for (int row = 0; row < kRowsPerFile; ++row) {
        if (!deleted.Contains(row)) bag[file.path.substr(0, file.path.find('+')) + std::to_string(row)] += sign;
      }
    }
    std::erase_if(bag, [](const auto& entry) { return entry.second == 0; });
  }

  Bag Rows(const std::vector<AddFile>& files) const {
    Bag bag;
    Count(files, 1, bag);
    return bag;
  }

  auto Read(Version since) const { return ReadChange(log(), id_, since, log().Latest()); }
  TableChange Since(Version since) const { return std::get<TableChange>(Read(since)); }
  UnknownChange::Cause CauseSince(Version since) const { return std::get<UnknownChange>(Read(since)).cause; }

 private:
  std::string id_;
};

TEST_F(ChangesTest, TwoVectorsOfAFileGiveOnlyTheirDifference) {
  Insert("a");
  DeleteRow(0, 0);
  DeleteRow(0, 2);
  EXPECT_THAT(Since(2).added, IsEmpty());
  EXPECT_EQ(Rows(Since(2).removed), (Bag{{"a2", 1}}));
  EXPECT_EQ(Rows(Since(0).added), (Bag{{"a1", 1}, {"a3", 1}}));
  EXPECT_THAT(Since(0).removed, IsEmpty());
  Restore(2);
  EXPECT_EQ(Rows(Since(3).added), (Bag{{"a2", 1}}));
  EXPECT_TRUE(Since(2).empty());
}

TEST_F(ChangesTest, CompactionIsNoChange) {
  Insert("a");
  Move(0);
  EXPECT_TRUE(Since(1).empty());
  Insert("b");
  Move(1);
  EXPECT_EQ(Since(1).added.at(0).path, "b");
}

TEST_F(ChangesTest, FileThatIsAddedAgainIsNoChange) {
  Insert("a");
  Insert("a");
  EXPECT_TRUE(Since(1).empty());
}

TEST_F(ChangesTest, EveryRangeOfARandomHistoryAddsUp) {
  constexpr Version kVersions = 30;
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): the test must repeat
  for (Version version = 1; version <= kVersions; ++version) {
    const size_t count = log().Latest()->files().size();
    const auto step = count == 0 ? 0 : random() % 6;
    if (step == 0) Insert("f" + std::to_string(version) + "_");
    if (step == 1 || step == 2) DeleteRow(random() % count, static_cast<int64_t>(random() % kRowsPerFile));
    if (step == 3 || step == 4) Move(random() % count);
    if (step == 5) Restore(static_cast<Version>(random() % version));
    for (Version since = version % 3; since <= version; since += 3) {
      const TableChange change = Since(since);
      Bag rows = Rows(change.before->files());
      Count(change.added, 1, rows);
      Count(change.removed, -1, rows);
      ASSERT_EQ(rows, Rows(change.after->files())) << since << " to " << version;
    }
  }
}

TEST_F(ChangesTest, ColumnThatChangedAndChangedBackIsNotStable) {
  const auto replace = [&](Schema schema) {
    Change([&](Transaction& transaction, const auto&) { transaction.SetMetadata({.schema = schema}); });
  };
  replace({{"id", TypeId::kInt}, {"v", TypeId::kInt}});
  replace({{"id", TypeId::kInt}, {"v", TypeId::kString}});
  replace({{"v", TypeId::kInt}, {"id", TypeId::kInt}, {"added", TypeId::kInt}});
  EXPECT_THAT(Since(1).is_column_stable, ElementsAre(false, true, false));
  EXPECT_THAT(Since(3).is_column_stable, ElementsAre(true, true, true));
}

TEST_F(ChangesTest, SaysWhyAChangeIsUnknown) {
  using enum UnknownChange::Cause;
  Insert("a");
  Move(0);
  place().Child("a").Delete();
  EXPECT_EQ(CauseSince(0), kFileDeleted);
  EXPECT_FALSE(Since(1).can_read_before);
  EXPECT_TRUE(Since(2).can_read_before);
  EXPECT_EQ(CauseSince(3), kEarlierVersion);
  for (int i = 0; i < 8; ++i) Insert(std::to_string(i));
  CommitFile(place(), 1).Delete();
  EXPECT_EQ(CauseSince(2), kGapInLog);
  Drop();
  Create();
  EXPECT_EQ(CauseSince(0), kOtherTable);
}

}  // namespace
}  // namespace mlv::delta
