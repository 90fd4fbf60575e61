#include <fmt/format.h>
#include <pthread.h>

#include <csignal>

#include "cli/command_list.h"
#include "cli/terminal.h"
#include "server/server.h"
#include "server/tokens.h"

namespace mlv::cli {
namespace {

constexpr auto kServeFooter = R"(Tokens are $MLV_TOKEN, which may write, and $MLV_READ_TOKEN, which may only read.
Without $MLV_TOKEN they are generated, and printed in links to the console. `mlv token` makes others.

Examples:
  mlv serve
  mlv serve --host 0.0.0.0 --sql-port 10000 --tls-cert lake.crt --tls-key lake.key
  MLV_TOKEN=$(cat token.txt) mlv serve --host 0.0.0.0 --public-url https://lake.example.com)";

void AddDuration(CLI::App& app, const std::string& name, std::chrono::milliseconds& target, const std::string& help) {
  const auto set = [&target](double seconds) { target = std::chrono::milliseconds(std::llround(seconds * 1000)); };
  app.add_option_function<double>(name, set, help)->check(CLI::Range(0.001, 1e6))->option_text("SECONDS");
}

void AddSize(CLI::App& app, const std::string& name, int64_t& target, const std::string& help) {
  app.add_option(name, target, help)
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/true))
      ->check(CLI::Range(int64_t{1}, int64_t{1} << 50U))
      ->option_text("SIZE");
}

void AddCount(CLI::App& app, const std::string& name, int64_t& target, const std::string& help) {
  app.add_option(name, target, help)->check(CLI::Range(1, 100'000'000))->option_text("N");
}

// This must run before any thread starts, so that every thread leaves these signals to the one that waits for them.
sigset_t BlockStopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

// A token that the operator gave is never printed, since a service's output often ends up in a log.
std::string DescribeStart(const std::string& lake, const server::Server& server, const server::Tokens& tokens) {
  const std::string& url = server.url();
  std::string text = fmt::format("LakeViews is serving {}\n", Printable(lake));
  text += fmt::format("  console:   {}/{}\n", url, tokens.is_write_generated ? "#token=" + tokens.write : "");
  if (tokens.is_read_generated) text += fmt::format("  read-only: {}/#token={}\n", url, tokens.read);
  if (server.sql_port()) text += fmt::format("  SQL port:  {}\n", *server.sql_port());
  return text;
}

bool Serve(const server::Options& given, const Invocation& invocation) {
  const std::shared_ptr<lake::Lake> opened = OpenLake(invocation);
  const lake::Lake& lake = *opened;
  const sigset_t signals = BlockStopSignals();
  const server::Tokens tokens = server::TakeTokens();
  server::Options options = given;
  options.lake.database = invocation.database;
  // The server and its processes open the lake anew, by its location alone.
  if (lake.base()) lake.StoreBase(lake.base()->path());
  options.lake.location = lake.location();
  options.lake.watcher = lake.watcher();
  const server::Server server(options, tokens);
  WriteResults(DescribeStart(lake.location(), server, tokens));
  FlushResults();
  int signal = 0;
  sigwait(&signals, &signal);
  return true;
}

void AddTlsOptions(CLI::App& app, server::Options& options) {
  const auto add = [&](const char* name, std::string server::Tls::* file, const char* help) {
    const auto set = [&options, file](const std::string& path) {
      if (!options.tls) options.tls.emplace();
      *options.tls.*file = path;
    };
    return app.add_option_function<std::string>(name, set, help)->check(CLI::ExistingFile)->option_text("FILE");
  };
  CLI::Option* certificate =
      add("--tls-cert", &server::Tls::certificate, "A certificate in PEM, for TLS on both ports");
  certificate->needs(add("--tls-key", &server::Tls::key, "Its private key")->needs(certificate));
  app.add_flag("--behind-proxy", options.is_behind_proxy, "Take tokens from other machines without TLS");
}

}  // namespace

void AddServeCommand(CommandList& commands) {
  auto [app, options] = commands.Add("serve", "Run the scheduler, the web console, the HTTP API and the SQL endpoints",
                                     kServeFooter, Serve);

  app.add_option("--port", options.port, "By default 8480; 0 picks a free one")
      ->check(CLI::Range(0, 65535))
      ->option_text("N");
  app.add_option("--sql-port", options.sql_port, "Also serve HiveServer2's protocol in binary; Spark uses 10000")
      ->check(CLI::Range(0, 65535))
      ->option_text("N");
  AddTlsOptions(app, options);
  app.add_option("--host", options.host, "The address to listen on; by default 127.0.0.1")->option_text("ADDRESS");
  app.add_option("--public-url", options.public_url, "How others reach the server; also the link in alerts")
      ->option_text("URL");
  AddDuration(app, "--poll", options.poll, "How often sources are looked at; by default 2");
  AddDuration(app, "--retry-delay", options.retry_delay, "The pause before a run's first retry; by default 30");

  server::Limits& limits = options.limits;
  AddSize(app, "--max-body", limits.body_bytes, "Of a request; by default 1MB");
  AddSize(app, "--max-upload", limits.upload_bytes, "Of a file that is uploaded; by default 2GB");
  AddCount(app, "--max-rows", limits.result_rows, "Of a result; by default 10,000");
  AddSize(app, "--max-result", limits.result_bytes, "Of all the results of a request; by default 16MB");
  AddDuration(app, "--query-timeout", limits.query_time, "For the SQL of a request; by default 120");
  AddDuration(app, "--statement-timeout", limits.statement_time, "For a statement of Thrift or Livy; by default 3600");
  AddSize(app, "--query-memory", limits.query_bytes, "For the SQL of a request; by default 2GB");
  AddCount(app, "--max-queries", limits.queries, "Requests with SQL that run at once; by default 4");
}

}  // namespace mlv::cli
