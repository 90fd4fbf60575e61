#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace mlv::cli {

/// Reads lines from the terminal, with editing, completion, and a history that outlasts the process.
class LineEditor {
 public:
  /// Returns the completions of the word before the cursor.
  using Completer = std::function<std::vector<std::string>(std::string_view line, std::string_view word)>;

  enum class Ending : uint8_t { kEnter, kInterrupt, kEndOfInput };
  struct Line {
    Ending ending = Ending::kEnter;
    std::string text;  // Includes the newline.
  };

  explicit LineEditor(Completer completer);
  ~LineEditor();
  LineEditor(const LineEditor&) = delete;
  LineEditor& operator=(const LineEditor&) = delete;

  Line Read(std::string prompt);
  void Remember(const std::string& entry);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace mlv::cli
