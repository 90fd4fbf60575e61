#include <gmock/gmock.h>

#include <filesystem>

#include "base/error_code.h"
#include "storage/place.h"
#include "storage/temporary_folder.h"
#include "support/error_matcher.h"

namespace mlv::storage {
namespace {

using test::FailsWith;

class LocalStoreTest : public testing::Test {
 protected:
  Place At(std::string_view path) const { return folder_.place().Child(path); }

 private:
  storage::TemporaryFolder folder_;
};

TEST(PlaceTest, IsAbsoluteAndNormal) {
  EXPECT_EQ(Place::Parse("/a/./b/../c//").path(), "/a/c");
  EXPECT_EQ(Place::Parse("x").path(), std::filesystem::current_path() / "x");
  EXPECT_EQ(Place::Parse("/a").Parent().Child("b/c").path(), "/b/c");
  EXPECT_EQ(Place::Parse("/a/b").name(), "b");
}

TEST_F(LocalStoreTest, AMissingFolderCannotBeLocked) {
  EXPECT_EQ(At("none").LockFolder(), nullptr);
  EXPECT_FALSE(At("none").Exists());
}

TEST_F(LocalStoreTest, DeletingSparesFullFoldersAndWhatLinksLeadTo) {
  At("kept/file").Replace("1");
  At("doomed").CreateFolder();
  std::filesystem::create_directory_symlink(At("kept").path(), At("doomed/link").path());
  At("kept").Delete();
  At("doomed/link").Delete();
  EXPECT_TRUE(At("doomed/link").Exists());
  At("doomed").DeleteFolder();
  EXPECT_FALSE(At("doomed").Exists());
  EXPECT_EQ(At("kept/file").Read(), "1");
}

TEST_F(LocalStoreTest, FailureNamesThePath) {
  At("file").Replace("1");
  EXPECT_THAT([&] { At("file/child").Replace("2"); }, FailsWith(ErrorCode::kStorage, At("file").path()));
}

}  // namespace
}  // namespace mlv::storage
