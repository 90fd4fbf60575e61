// Scripts by which bash, zsh and fish complete commands and options. They only ask the program, so they never go stale.

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "base/text.h"
#include "cli/command_list.h"
#include "cli/terminal.h"

namespace mlv::cli {
namespace {

constexpr auto kCompletionExamples = R"(Examples:
  source <(mlv completion bash)
  source <(mlv completion zsh)
  mlv completion fish | source)";

enum class ShellKind : uint8_t { kBash, kZsh, kFish };

// Each script falls back on file names where there is no candidate.
constexpr std::array kCompletionScripts{
    R"script(_mlv() { mapfile -t COMPREPLY < <("$1" completion bash --for "${COMP_LINE:0:COMP_POINT}"); }
complete -o default -F _mlv mlv
)script",
    R"script(_mlv() {
  local -a candidates=(${(f)"$(${words[1]} completion zsh --for "${words[1,CURRENT]}")"})
  if (( $#candidates )); then compadd -a candidates; else _files; fi
}
compdef _mlv mlv
)script",
    R"script(function __mlv_candidates
    mlv completion fish --for (commandline --current-process --cut-at-cursor | string collect) | string match '*'
end
complete --command mlv --no-files --condition '__mlv_candidates >/dev/null' --arguments '(__mlv_candidates)'
)script"};

struct CompletionOptions {
  ShellKind shell = ShellKind::kBash;
  std::optional<std::string> candidates;
};

std::vector<const CLI::Option*> OptionsOf(const CLI::App* command) {
  std::vector<const CLI::Option*> options;
  for (; command != nullptr; command = command->get_parent()) {
    for (const CLI::Option* option : command->get_options()) {
      if (!option->get_group().empty() && !option->get_lnames().empty()) options.push_back(option);
    }
  }
  return options;
}

/// Returns the commands, options or choices that may follow `words` on a command line.
std::vector<std::string> CandidatesAfter(const CLI::App* command, std::span<const std::string_view> words,
                                         bool wants_option) {
  const CLI::Option* waiting = nullptr;
  for (const std::string_view word : words) {
    if (word.empty() || std::exchange(waiting, nullptr) != nullptr) continue;
    for (const CLI::Option* option : OptionsOf(command)) {
      if (word.starts_with('-') && option->check_name(std::string(word)) && option->get_expected_min() > 0)
        waiting = option;
    }
    for (const CLI::App* next : command->get_subcommands(IsShownCommand)) {
      if (next->get_name() == word) command = next;
    }
  }
  std::vector<std::string> candidates;
  if (waiting != nullptr) {
    // The help spells a choice as a|b|c.
    const std::string& choices = waiting->get_option_text();
    if (choices.find('|') != std::string::npos)
      std::ranges::for_each(Split(choices, '|'), [&](std::string_view choice) { candidates.emplace_back(choice); });
  } else if (wants_option) {
    for (const CLI::Option* option : OptionsOf(command)) candidates.push_back("--" + option->get_lnames().front());
  } else {
    for (const CLI::App* next : command->get_subcommands(IsShownCommand)) candidates.push_back(next->get_name());
  }
  return candidates;
}

/// Returns the completions of a command line up to the cursor, one on each line.
std::string CompleteLine(const CLI::App& program, std::string_view line) {
  const std::vector<std::string_view> words = Split(line, ' ');
  if (words.size() < 2) return {};
  std::vector<std::string> candidates =
      CandidatesAfter(&program, std::span(words).subspan(1, words.size() - 2), words.back().starts_with('-'));
  std::ranges::sort(candidates);
  candidates.erase(std::ranges::unique(candidates).begin(), candidates.end());
  std::string text;
  for (const std::string& candidate : candidates) {
    if (candidate.starts_with(words.back())) text += candidate + '\n';
  }
  return text;
}

bool PrintCompletion(const CompletionOptions& options, const Invocation& /*invocation*/) {
  WriteResults(options.candidates.value_or(kCompletionScripts.at(static_cast<size_t>(options.shell))));
  return true;
}

}  // namespace

void AddCompletionCommand(CommandList& commands) {
  auto [app, options] = commands.Add("completion", "Print a script by which a shell completes commands and options",
                                     kCompletionExamples, PrintCompletion);
  AddChoice(app, "SHELL", options.shell, {"bash", "zsh", "fish"}, "");
  app.get_option("SHELL")->required();
  const auto complete = [&candidates = options.candidates, program = app.get_parent()](const std::string& line) {
    candidates = CompleteLine(*program, line);
  };
  app.add_option_function<std::string>("--for", complete)->group("");
}

}  // namespace mlv::cli
