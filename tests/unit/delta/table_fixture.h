#pragma once

#include <gmock/gmock.h>

#include <string>
#include <utility>
#include <vector>

#include "delta/drop.h"
#include "delta/log_files.h"
#include "delta/transaction.h"
#include "duck/database.h"
#include "storage/temporary_folder.h"
#include "support/error_matcher.h"

namespace mlv::delta {

using test::FailsWith;

/// A table whose data files are only names: the log never looks inside them.
class TableFixture : public testing::Test {
 protected:
  const Log& log() const { return log_; }
  const storage::Place& place() const { return log_.location(); }

  static Metadata OneColumn(Properties properties = {}) {
    return {.schema = {{.name = "id", .type = TypeId::kInt}}, .properties = std::move(properties)};
  }

  AddFile NewFile(const std::string& name) const {
    place().Child(name).Replace("rows");
    return {.path = name, .size = 4, .stats = R"({"numRecords":1})"};
  }

  SnapshotPtr Create(Metadata metadata = OneColumn()) const {
    Transaction transaction(log_, nullptr);
    transaction.SetMetadata(std::move(metadata));
    return transaction.Commit().OrThrow();
  }

  void Drop() const { ASSERT_TRUE(DropTable(log_, ReadHead(log_).value().id)); }

  Transaction Appending(const std::string& name) const {
    Transaction transaction(log_, log_.Latest());
    transaction.Add({NewFile(name)});
    return transaction;
  }

  SnapshotPtr Append(const std::string& name) const { return Appending(name).Commit().OrThrow(); }

  /// Commits as another program would.
  void CommitText(Version version, const std::string& text) const { CommitFile(place(), version).Replace(text); }

  static std::vector<std::string> Paths(const SnapshotPtr& snapshot) {
    std::vector<std::string> paths;
    for (const AddFile& file : snapshot->files()) paths.push_back(file.path);
    return paths;
  }

 private:
  storage::TemporaryFolder folder_;
  duck::Database database_;
  Log log_{folder_.place().Child("table"), database_};
};

}  // namespace mlv::delta
