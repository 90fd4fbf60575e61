#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <string_view>

namespace mlv {

/// The codes are in base/error_code.h, so that a new one rebuilds only the sources that name any.
enum class ErrorCode : uint8_t;

/// A range of bytes in the SQL text that was parsed.
struct Position {
  size_t offset = 0;
  size_t length = 0;
};

/// A position as people read it. Lines and columns count from 1, and columns count characters.
struct Location {
  std::string origin;  // A file or a view; empty for text typed directly.
  size_t line = 1;
  size_t column = 1;
  size_t width = 1;
  std::string source_line;
};

struct ErrorDetails {
  ErrorCode code{};
  std::string message;  // Starts in lower case, with no full stop.
  std::optional<Position> position;
  std::string hint;  // Whole sentences.
  std::optional<Location> location;
  /// The message without any values of rows. If this is empty, the error code decides: see base/row_values.h.
  std::string without_values;
  /// Whether an unsupported feature is also unavailable when the query runs on Spark.
  bool holds_on_spark = false;
  /// Set if a Parquet reader could not decode some file, and does not say which.
  bool may_be_file_damage = false;
};

/// The one exception that LakeViews throws.
///
/// Its message and its hint may quote values of rows, so they are only for the person who gave the command. Whatever
/// is stored, logged or sent elsewhere takes MessageWithoutValues() or what().
class Error : public std::exception {
 public:
  explicit Error(ErrorDetails details);
  Error(ErrorCode code, std::string message);

  const ErrorDetails& details() const { return details_; }
  ErrorCode code() const { return details_.code; }
  const std::string& message() const { return details_.message; }
  std::string MessageWithoutValues() const;
  /// Returns "[CODE] message", where the message has no values of rows.
  const char* what() const noexcept override { return summary_.c_str(); }
  /// Returns "[CODE] message" with the full message, which may quote values of rows.
  std::string Headline() const;

  /// Sets the position, unless code nearer to the fault already has.
  void PointAt(Position position);
  /// Resolves the position to a line and column of `text`. The code that holds the parsed text calls this. A later call
  /// can only add a missing origin.
  void Locate(std::string_view text, std::string_view origin = {});

  /// Returns the headline, then any source line with a marker under it, then any hint. There is no final newline.
  std::string Describe() const;

 private:
  ErrorDetails details_;
  std::string summary_;
};

/// Makes an error whose message is known to quote no value of a row, whatever its code.
Error ErrorWithoutValues(ErrorCode code, const std::string& message, std::string hint = {});

/// Makes the error for a state that only a bug in LakeViews can reach.
Error InternalError(std::string_view message);
[[noreturn]] inline void ThrowInternal(std::string_view message) { throw InternalError(message); }

/// Converts the exception that is being handled to an Error. Call it only inside a handler of std::exception.
Error CurrentError();

/// Throws kUnsupported with a message that names `feature`, such as "TABLESAMPLE".
[[noreturn]] void ThrowUnsupported(std::string_view feature, std::optional<Position> position = {});

}  // namespace mlv
