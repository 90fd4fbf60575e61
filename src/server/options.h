#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "lake/lake.h"

namespace mlv::server {

struct Limits {
  int64_t body_bytes = 1'000'000;
  int64_t upload_bytes = 2'000'000'000;
  int64_t result_rows = 10'000;
  int64_t result_bytes = 16'000'000;
  std::chrono::milliseconds query_time{120'000};
  /// The time limit of a Thrift or Livy statement, not counting the time that its rows wait for the client.
  std::chrono::milliseconds statement_time{3'600'000};
  /// The memory limit of the worker that runs one request's SQL.
  int64_t query_bytes = 2'000'000'000;
  /// How many workers may run SQL at once.
  int64_t queries = 4;
};

/// The paths of a certificate and its private key, both in PEM.
struct Tls {
  std::string certificate;
  std::string key;
};

struct Options {
  lake::LakeOptions lake;
  std::string host = "127.0.0.1";
  /// The HTTP port, where 0 picks a free one.
  int port = 8480;
  /// The port for Thrift's binary transport, if one is wanted.
  std::optional<int> sql_port;
  std::optional<Tls> tls;
  /// Whether the operator has declared that something else, such as a proxy with TLS, protects tokens on the network.
  bool is_behind_proxy = false;
  /// The address at which clients reach the server, such as "https://lake.example.com". May be empty.
  std::string public_url;
  Limits limits;
  /// See schedule::ServiceOptions.
  std::chrono::milliseconds poll{2000};
  std::chrono::milliseconds retry_delay{30'000};
};

}  // namespace mlv::server
