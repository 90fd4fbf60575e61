#pragma once

#include <string_view>

#include "delta/actions.h"
#include "storage/place.h"

// What a table's protocol asks of readers and writers. Each check throws kDeltaUnsupportedFeature with the name of
// the feature.
namespace mlv::delta {

/// The protocol versions that list their features by name.
inline constexpr int kReaderWithFeatures = 3;
inline constexpr int kWriterWithFeatures = 7;

void CheckReadable(const Protocol& protocol, const storage::Place& table);

/// Throws unless LakeViews supports the protocol's writer version and all of its writer features.
void CheckWritable(const Protocol& protocol, const storage::Place& table);

/// Throws unless LakeViews can write all features that the table's properties and types turn on.
void CheckWritable(const Metadata& metadata, const storage::Place& table);

/// Returns the lowest protocol that has all features of `current` and all that `metadata` needs.
Protocol RequiredProtocol(Protocol current, const Metadata& metadata);

/// Removes the column mapping mode from `metadata` if the protocol lacks the feature, since it has no effect then.
/// Throws kDeltaInvalidLog if the columns have physical names anyway, since the wrong choice of names would read only
/// NULL.
void IgnoreMappingWithoutFeature(const Protocol& protocol, Metadata& metadata, const storage::Place& table);

/// When Spark drops a feature, it protects the checkpoints that let older programs read on. The log before this version
/// may then be deleted only all at once. 0 for other tables.
inline constexpr const char* kProtectedBeforeProperty = "delta.requireCheckpointProtectionBeforeVersion";
Version ProtectedBeforeVersion(const Metadata& metadata);

/// Whether a writer may delete rows by giving their file a deletion vector.
bool AllowsDeletionVectors(const Protocol& protocol, const Metadata& metadata);

/// Whether each new file needs ids for its rows.
bool AssignsRowIds(const Protocol& protocol);
bool HasInCommitTimestamps(const Protocol& protocol, const Metadata& metadata);

}  // namespace mlv::delta
