#include "server/thrift/service.h"

#include <thrift/TApplicationException.h>
#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/transport/TBufferTransports.h>

#include <map>

#include "server/thrift/calls.h"

namespace mlv::server::thrift {
namespace {

namespace protocol = apache::thrift::protocol;
using apache::thrift::TApplicationException;
using apache::thrift::transport::TMemoryBuffer;
using BinaryProtocol = protocol::TBinaryProtocolT<TMemoryBuffer>;

/// No real request has a longer list or map. The limit keeps a false size in a message from allocating much.
constexpr int32_t kMostItems = 10'000;

/// The arguments of every method are a struct whose first field is the request.
template <typename Request>
Request ReadRequest(protocol::TProtocol& input) {
  std::string name;
  protocol::TType type{};
  int16_t id = 0;
  input.readStructBegin(name);
  input.readFieldBegin(name, type, id);
  if (type != protocol::T_STRUCT || id != 1) throw protocol::TProtocolException("the call has no request");
  Request request;
  request.read(&input);
  return request;
}

void WriteReply(protocol::TProtocol& output, const apache::thrift::TBase& reply) {
  output.writeStructBegin("");
  output.writeFieldBegin("", protocol::T_STRUCT, 0);
  reply.write(&output);
  output.writeFieldStop();
}

using Method = std::function<void(Client&, protocol::TProtocol& input, protocol::TProtocol& output)>;

template <typename Request, typename Reply>
Method MethodOf(void (*answer)(CallContext&, const Request&, Reply&)) {
  return [answer](Client& client, protocol::TProtocol& input, protocol::TProtocol& output) {
    const auto request = ReadRequest<Request>(input);
    Reply reply;
    try {
      CallContext context{.client = client, .caller = client.identify()};
      answer(context, request, reply);
    } catch (const std::exception&) {
      if constexpr (requires { reply.status; }) reply.status = StatusOf(CurrentRefusal());
    }
    WriteReply(output, reply);
  };
}

template <Listing::Kind kKind>
void ListWithoutPatterns(CallContext& context, const wire::SessionRequest& request, wire::StartReply& reply) {
  StartListing(context, request.session, {.kind = kKind}, reply);
}

template <Listing::Kind kKind>
void ListByPatterns(CallContext& context, const wire::ListRequest& request, wire::StartReply& reply) {
  StartListing(context, request.session,
               {.kind = kKind,
                .schema = request.schema_pattern,
                .name = request.name_pattern,
                .table_types = request.table_types},
               reply);
}

void GetColumns(CallContext& context, const wire::ColumnsRequest& request, wire::StartReply& reply) {
  StartListing(context, request.session,
               {.kind = Listing::Kind::kColumns,
                .schema = request.schema_pattern,
                .name = request.name_pattern,
                .column = request.column_pattern},
               reply);
}

const std::map<std::string, Method>& Methods() {
  using enum Listing::Kind;
  static const std::map<std::string, Method> kMethods{{"OpenSession", MethodOf(OpenSession)},
                                                      {"CloseSession", MethodOf(CloseSession)},
                                                      {"GetInfo", MethodOf(GetInfo)},
                                                      {"ExecuteStatement", MethodOf(ExecuteStatement)},
                                                      {"GetOperationStatus", MethodOf(GetOperationStatus)},
                                                      {"GetResultSetMetadata", MethodOf(GetResultSetMetadata)},
                                                      {"FetchResults", MethodOf(FetchResults)},
                                                      {"CancelOperation", MethodOf(CancelOperation)},
                                                      {"CloseOperation", MethodOf(CloseOperation)},
                                                      {"GetQueryId", MethodOf(GetQueryId)},
                                                      {"GetTypeInfo", MethodOf(ListWithoutPatterns<kTypes>)},
                                                      {"GetCatalogs", MethodOf(ListWithoutPatterns<kCatalogs>)},
                                                      {"GetTableTypes", MethodOf(ListWithoutPatterns<kTableTypes>)},
                                                      {"GetPrimaryKeys", MethodOf(ListWithoutPatterns<kKeys>)},
                                                      {"GetCrossReference", MethodOf(ListWithoutPatterns<kKeys>)},
                                                      {"GetSchemas", MethodOf(ListByPatterns<kSchemas>)},
                                                      {"GetTables", MethodOf(ListByPatterns<kTables>)},
                                                      {"GetFunctions", MethodOf(ListByPatterns<kFunctions>)},
                                                      {"GetColumns", MethodOf(GetColumns)}};
  return kMethods;
}

Response AnswerOverHttp(const Call& call) {
  Client client{.api = call.api, .identify = [&] { return call.caller; }, .has_hung_up = call.request.is_abandoned};
  return {.body = AnswerMessage(client, call.request.body), .content_type = "application/x-thrift"};
}

}  // namespace

std::string AnswerMessage(Client& client, std::string_view message) try {
  std::string bytes(message);
  BinaryProtocol input(std::make_shared<TMemoryBuffer>(reinterpret_cast<uint8_t*>(bytes.data()), bytes.size()),
                       static_cast<int32_t>(bytes.size()) + 1, kMostItems, /*strict_read=*/true, /*strict_write=*/true);
  const auto buffer = std::make_shared<TMemoryBuffer>();
  BinaryProtocol output(buffer);
  std::string name;
  protocol::TMessageType type = protocol::T_CALL;
  int32_t sequence = 0;
  input.readMessageBegin(name, type, sequence);
  const auto method = Methods().find(name);
  if (method == Methods().end() || type != protocol::T_CALL) {
    output.writeMessageBegin(name, protocol::T_EXCEPTION, sequence);
    TApplicationException(TApplicationException::UNKNOWN_METHOD, "LakeViews does not have this method").write(&output);
  } else {
    output.writeMessageBegin(name, protocol::T_REPLY, sequence);
    method->second(client, input, output);
  }
  return buffer->getBufferAsString();
} catch (const apache::thrift::TException& fault) {
  ThrowInvalid(fmt::format("the message is not a call in Thrift's binary protocol: {}", fault.what()));
}

std::string ExceptionMessage(const Refusal& refusal) {
  const auto buffer = std::make_shared<TMemoryBuffer>();
  BinaryProtocol output(buffer);
  output.writeMessageBegin("", protocol::T_EXCEPTION, 0);
  TApplicationException(TApplicationException::PROTOCOL_ERROR, RefusalText(refusal)).write(&output);
  return buffer->getBufferAsString();
}

std::vector<Route> Routes() { return {{"POST", std::string(kPath), Right::kQuery, AnswerOverHttp}}; }

}  // namespace mlv::server::thrift
