#include "cli/shell.h"

#include <fmt/format.h>

#include <utility>

#include "base/clock.h"
#include "base/text.h"
#include "cli/completion.h"
#include "cli/interrupts.h"
#include "cli/line_editor.h"
#include "cli/printer.h"
#include "cli/terminal.h"
#include "lake/lake.h"
#include "sql/parser.h"
#include "statements/session.h"

namespace mlv::cli {
namespace {

constexpr auto kShellHelp =
    "A statement runs when a line ends with a semicolon. Try SHOW SCHEMAS; SHOW TABLES; or DESCRIBE name;\n"
    "Tab completes, Up and Ctrl-R find earlier statements, Ctrl-C cancels, and Ctrl-D or `exit` leaves.";

/// The shell reports a statement's duration only if it is at least this long.
constexpr int64_t kNoticeableMillis = 500;

/// The most rows of a result that the shell shows, so that a careless SELECT * does not flood the screen.
constexpr int64_t kShownRows = 1000;

class Shell {
 public:
  Shell(lake::Lake& lake, Format format)
      : lake_(lake), format_(format), session_(lake), editor_([this](std::string_view line, std::string_view word) {
          return Complete(lake_, session_.current_schema(), typed_ + std::string(line), word);
        }) {}

  void Run() {
    ShowNote(fmt::format("mlv {} on {}\n{}", MLV_VERSION, lake_.location(), kShellHelp));
    while (true) {
      const std::string prompt = typed_.empty() ? session_.current_schema() : "...";
      const LineEditor::Line line = editor_.Read(prompt + "> ");
      if (line.ending == LineEditor::Ending::kEndOfInput) {
        if (!typed_.empty()) ShowWarning("the last statement had no semicolon, and did not run");
        return;
      }
      if (line.ending == LineEditor::Ending::kInterrupt) {
        typed_.clear();
      } else if (!TakeLine(line.text)) {
        return;
      }
    }
  }

 private:
  /// Returns whether to go on.
  bool TakeLine(const std::string& line) {
    if (typed_.empty()) {
      std::string word = ToLower(Trim(line));
      if (word.ends_with(';')) word.pop_back();
      if (word == "exit" || word == "quit" || word == "\\q") return false;
      if (word == "help") ShowNote(kShellHelp);
      if (word == "help" || word.empty() || word.starts_with("--") || word == "%%sql") return true;
    }
    typed_ += line;
    if (sql::EndsStatement(typed_)) {
      editor_.Remember(std::string(Trim(typed_)));
      RunTyped(std::exchange(typed_, {}));
    }
    return true;
  }

  void RunTyped(const std::string& script) {
    const Stopwatch stopwatch;
    try {
      const CancelOnInterrupt interruptible;
      session_.Run(script, *MakeQueryPrinter(format_, kShownRows));
    } catch (const Error& error) {
      ShowError(error);
    }
    if (const int64_t millis = stopwatch.ElapsedMillis(); millis >= kNoticeableMillis) {
      ShowNote(fmt::format("took {:.1f} s", static_cast<double>(millis) / 1000));
    }
  }

  lake::Lake& lake_;
  Format format_;
  statements::Session session_;
  std::string typed_;  // The earlier lines of an unfinished statement.
  LineEditor editor_;
};

}  // namespace

void RunShell(lake::Lake& lake, Format format) { Shell(lake, format).Run(); }

}  // namespace mlv::cli
