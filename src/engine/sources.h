#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "delta/snapshot.h"
#include "engine/table_storage.h"
#include "plan/plan.h"

namespace mlv::engine {

enum class RowAddress : uint8_t { kOmit, kInclude };

/// The rows of a Delta table at one version.
class DeltaSource final : public plan::Table {
 public:
  /// The two BIGINT columns that RowAddress::kInclude appends: a position in files(), and the row's number in that
  /// file. Both count from 0, and deleted rows keep their numbers.
  static constexpr std::string_view kFileColumn = "_mlv_file_index";
  static constexpr std::string_view kRowColumn = "_mlv_row_number";

  /// If `files` is given, the source has only their rows. They are read with the snapshot's schema, and need not be
  /// live in it.
  DeltaSource(std::vector<std::string> name, delta::SnapshotPtr snapshot,
              std::optional<std::vector<delta::AddFile>> files = {}, RowAddress address = RowAddress::kOmit)
      : name_(std::move(name)),
        snapshot_(std::move(snapshot)),
        files_(std::move(files)),
        address_(address),
        schema_(snapshot_->schema()) {
    if (!has_row_address()) return;
    schema_.push_back({.name = std::string(kFileColumn), .type = TypeId::kLong, .nullable = false});
    schema_.push_back({.name = std::string(kRowColumn), .type = TypeId::kLong, .nullable = false});
  }

  const std::vector<std::string>& name() const override { return name_; }
  const Schema& schema() const override { return schema_; }
  std::optional<int64_t> EstimateRows() const override;
  std::optional<double> CountPossibleValues(size_t column) const override;
  void DescribeStorage(TableStorage& storage) const override { storage.form = this; }

  const delta::SnapshotPtr& snapshot() const { return snapshot_; }
  const std::vector<delta::AddFile>& files() const { return files_ ? *files_ : snapshot_->files(); }
  bool has_row_address() const { return address_ == RowAddress::kInclude; }
  /// Expires with the source, so that an engine knows when to forget what it keeps for its scans.
  std::weak_ptr<const void> lifetime() const { return lifetime_; }

 private:
  std::vector<std::string> name_;
  delta::SnapshotPtr snapshot_;
  std::optional<std::vector<delta::AddFile>> files_;
  RowAddress address_;
  Schema schema_;
  std::shared_ptr<const void> lifetime_ = std::make_shared<char>();
};

/// The Delta tables among those that a plan reads.
std::vector<const DeltaSource*> DeltaSourcesOf(const plan::PlanPtr& plan);

}  // namespace mlv::engine
