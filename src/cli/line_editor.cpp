#include "cli/line_editor.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <histedit.h>
#include <poll.h>
#include <unistd.h>

#include <cctype>
#include <clocale>
#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "base/environment.h"
#include "base/text.h"
#include "cli/terminal.h"

namespace mlv::cli {
namespace {

constexpr int kHistoryEntries = 2000;

volatile std::sig_atomic_t interrupted_at_prompt = 0;

void NoteInterruptAtPrompt(int /*signal*/) { interrupted_at_prompt = 1; }

/// Returns the path of the history file, or an empty string if there is no home folder to keep it in.
std::string HistoryFile() {
  const std::optional<std::string> state = FromEnvironment("XDG_STATE_HOME");
  const char* home = std::getenv("HOME");
  if (!state && home == nullptr) return {};
  const std::filesystem::path folder = state ? fmt::format("{}/mlv", *state) : fmt::format("{}/.local/state/mlv", home);
  std::error_code ignored;
  std::filesystem::create_directories(folder, ignored);
  return folder / "history";
}

std::string_view LastWord(std::string_view text) {
  const auto is_in_word = [](unsigned char byte) {
    return std::isalnum(byte) != 0 || byte == '_' || byte == '.' || byte >= 0x80;
  };
  size_t start = text.size();
  while (start > 0 && is_in_word(text[start - 1])) --start;
  return text.substr(start);
}

/// Returns the candidates' common prefix, ignoring case, as the first candidate spells it.
std::string CommonPrefix(const std::vector<std::string>& candidates) {
  std::string_view prefix = candidates.front();
  for (const std::string_view candidate : candidates) {
    while (!EqualsIgnoreCase(prefix, candidate.substr(0, prefix.size()))) prefix.remove_suffix(1);
  }
  while (!prefix.empty() && IsUtf8Continuation(candidates.front()[prefix.size()])) prefix.remove_suffix(1);
  return std::string(prefix);
}

bool IsInputWaiting() {
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
  return poll(&input, 1, 0) > 0;
}

}  // namespace

struct LineEditor::State {
  static State& Of(EditLine* editor) {
    State* state = nullptr;
    el_get(editor, EL_CLIENTDATA, &state);
    return *state;
  }

  static char* Prompt(EditLine* editor) { return Of(editor).prompt.data(); }

  static unsigned char CompleteWord(EditLine* editor, int /*key*/) {
    const LineInfo& line = *el_line(editor);
    const std::string word(LastWord({line.buffer, line.cursor}));
    // A tab with more input right behind it was pasted, and is white space.
    if (word.empty() || IsInputWaiting()) {
      el_insertstr(editor, "  ");
      return CC_REFRESH;
    }
    const std::vector<std::string> candidates = Of(editor).completer({line.buffer, line.lastchar}, word);
    if (candidates.empty()) return CC_ERROR;
    const std::string prefix = CommonPrefix(candidates);
    if (candidates.size() > 1 && prefix.size() <= word.size()) {
      ShowNote(fmt::format("\n{}", fmt::join(candidates, "  ")));
      return CC_REDISPLAY;
    }
    el_deletestr(editor, static_cast<int>(CountCharacters(word)));
    el_insertstr(editor, prefix.c_str());
    return CC_REFRESH;
  }

  static unsigned char Interrupt(EditLine* /*editor*/, int /*key*/) {
    interrupted_at_prompt = 1;
    return CC_EOF;
  }

  Completer completer;
  std::string prompt;
  std::string history_file = HistoryFile();
  std::unique_ptr<History, void (*)(History*)> entries{history_init(), history_end};
  std::unique_ptr<EditLine, void (*)(EditLine*)> editor{nullptr, el_end};
  HistEvent event{};
  struct sigaction previous_handler{};
};

LineEditor::LineEditor(Completer completer) : state_(std::make_unique<State>()) {
  // libedit drops what the locale cannot decode, and SQL text is UTF-8 whatever the locale.
  if (std::setlocale(LC_CTYPE, "C.UTF-8") == nullptr) std::setlocale(LC_CTYPE, "");
  // The bundled terminfo library would look only where it was built. The empty last entry stands for that default.
  setenv("TERMINFO_DIRS", "/etc/terminfo:/lib/terminfo:/usr/share/terminfo:", 0);
  state_->completer = std::move(completer);
  state_->editor.reset(el_init("mlv", stdin, IsTerminal(stdout) ? stdout : stderr, stderr));

  History* entries = state_->entries.get();
  history(entries, &state_->event, H_SETSIZE, kHistoryEntries);
  history(entries, &state_->event, H_SETUNIQUE, 1);
  history(entries, &state_->event, H_LOAD, state_->history_file.c_str());

  EditLine* editor = state_->editor.get();
  el_set(editor, EL_CLIENTDATA, state_.get());
  el_set(editor, EL_EDITOR, "emacs");
  el_set(editor, EL_SIGNAL, 1);
  el_set(editor, EL_PROMPT, State::Prompt);
  el_set(editor, EL_HIST, history, entries);
  el_set(editor, EL_ADDFN, "complete", "Complete the word", State::CompleteWord);
  el_set(editor, EL_BIND, "^I", "complete", nullptr);
  el_set(editor, EL_BIND, "^R", "em-inc-search-prev", nullptr);
  el_set(editor, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
  el_set(editor, EL_BIND, "\\e[3~", "ed-delete-next-char", nullptr);
  el_set(editor, EL_BIND, "\\e[1;5C", "em-next-word", nullptr);
  el_set(editor, EL_BIND, "\\e[1;5D", "ed-prev-word", nullptr);
  // Ctrl-C is read as a key while a line is edited. As a signal it would be lost if it came between two reads.
  el_set(editor, EL_SETTY, "-d", "-intr", nullptr);
  el_set(editor, EL_ADDFN, "interrupt", "Forget the statement", State::Interrupt);
  el_set(editor, EL_BIND, "^C", "interrupt", nullptr);
  el_source(editor, nullptr);

  // On a terminal that cannot edit, Ctrl-C is still a signal. Without SA_RESTART, it ends the wait for a line.
  struct sigaction action{};
  action.sa_handler = NoteInterruptAtPrompt;
  sigaction(SIGINT, &action, &state_->previous_handler);
}

LineEditor::~LineEditor() { sigaction(SIGINT, &state_->previous_handler, nullptr); }

LineEditor::Line LineEditor::Read(std::string prompt) {
  state_->prompt = std::move(prompt);
  interrupted_at_prompt = 0;
  int count = 0;
  if (const char* text = el_gets(state_->editor.get(), &count)) return {.text = text};
  std::fputs(interrupted_at_prompt != 0 ? "^C\n" : "\n", stderr);
  return {.ending = interrupted_at_prompt != 0 ? Ending::kInterrupt : Ending::kEndOfInput};
}

void LineEditor::Remember(const std::string& entry) {
  history(state_->entries.get(), &state_->event, H_ENTER, entry.c_str());
  history(state_->entries.get(), &state_->event, H_SAVE, state_->history_file.c_str());
}

}  // namespace mlv::cli
