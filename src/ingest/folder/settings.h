#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "delta/actions.h"
#include "formats/read_options.h"
#include "lake/definition.h"
#include "lake/files/file_query.h"
#include "lake/files/folder_reads.h"
#include "lake/fwd.h"
#include "lake/object.h"

// The options and properties that say how a view reads its files.
namespace mlv::ingest {

enum class FolderMode : uint8_t { kAppendOnly, kFull, kMirror };
enum class SchemaMode : uint8_t { kDynamic, kFixed };
/// What APPEND_ONLY does about a file that was rewritten after it was taken.
enum class ChangedFiles : uint8_t { kFail, kReplace, kIgnore };
/// How to treat a file whose content was ingested before, if nothing else tells whether it is the same file.
enum class RepeatedFiles : uint8_t { kFail, kMoved, kNew };
/// What becomes of a file that cannot be read.
enum class BadFiles : uint8_t { kFail, kSetAside };

struct FolderModes {
  /// The property refresh_mode. Empty if the view does not set it.
  std::optional<FolderMode> refresh;
  SchemaMode schema = SchemaMode::kDynamic;
  ChangedFiles changed_files = ChangedFiles::kFail;
  RepeatedFiles repeated_files = RepeatedFiles::kFail;
  BadFiles bad_files = BadFiles::kFail;

  /// By default a view follows a single file, as in Fabric, and collects the files of a folder.
  FolderMode RefreshOf(bool is_single_file) const {
    return refresh.value_or(is_single_file ? FolderMode::kFull : FolderMode::kAppendOnly);
  }
};

/// Throws kInvalidProperty for an unknown value.
FolderModes ModesOf(const delta::Properties& view);

/// Checks the OPTIONS of a new view. Throws kInvalidProperty, or kLakeNotFound for a path in another lake.
lake::FileClause MakeFileClause(const lake::Lake& lake, std::map<std::string, std::string> options);

struct FolderSettings {
  std::string location;
  /// The reader's options. Their `format` is always set.
  formats::ReadOptions options;
  Schema declared;
  FolderModes modes;
  /// A hash of all that decides which rows a given file yields.
  std::string options_hash;

  // These are set where `read_files` names the files; see lake::FolderRead.
  std::string slot;
  std::optional<lake::FileQuery> query;
  std::optional<std::string> flow;

  /// Whether the rows must be those that `read_files` gives outside a view, which holds unless it is a stream.
  bool MirrorsQuery() const { return query && !flow; }
};

/// Returns the settings of a view of files.
FolderSettings SettingsOf(const lake::Definition& view, const delta::Properties& properties);
/// Returns the settings of any place where a view reads files. A stream only appends, and any other `read_files`
/// mirrors its folder.
FolderSettings SettingsOf(const lake::Lake& lake, const lake::Object& view, const lake::FolderRead& read);

/// Lists the files that the settings choose. Throws as lake::ListLocation does.
lake::FolderListing ListFiles(const lake::Lake& lake, const FolderSettings& settings);

}  // namespace mlv::ingest
