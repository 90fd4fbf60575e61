#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "delta/actions.h"

// The table properties that Delta defines. A malformed value in another writer's table counts as the default.
namespace mlv::delta {

/// Returns the value of a property, or "" if it is unset.
std::string_view PropertyText(const Properties& properties, const std::string& key);

/// Returns the value of a boolean property, or `by_default` if it is unset or malformed.
bool IsEnabled(const Metadata& metadata, const std::string& key, bool by_default = false);

int64_t CheckpointInterval(const Metadata& metadata);

/// How many leading columns have statistics.
int64_t IndexedColumnCount(const Metadata& metadata);

/// How long a checkpoint must remember a removed file, in milliseconds.
int64_t TombstoneRetention(const Metadata& metadata);

/// How long the log keeps an entry, in milliseconds.
int64_t LogRetention(const Metadata& metadata);

/// The size at which a new data file is full.
int64_t TargetFileBytes(const Metadata& metadata);

/// Returns the number of rows for a row group, if the table sets one.
std::optional<int64_t> RowGroupRows(const Metadata& metadata);

/// Returns the table's CHECK constraints as Spark SQL expressions, keyed by name.
Properties CheckConstraints(const Metadata& metadata);

/// Gives Delta's properties the letter case that other programs look for. Throws kInvalidProperty for a value that
/// would stop them from opening the table.
Properties NormalizeProperties(const Properties& properties);

}  // namespace mlv::delta
