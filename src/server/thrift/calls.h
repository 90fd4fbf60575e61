#pragma once

#include <hive_types.h>

#include "server/thrift/listings.h"
#include "server/thrift/service.h"

// The methods of HiveServer2's protocol, under their own names. A Refusal that one throws becomes the status of its
// reply.
namespace mlv::server::thrift {

/// The client of one call, and the holder of its token.
struct CallContext {
  Client& client;
  Caller caller;
};

wire::Status StatusOf(const Refusal& refusal);

void OpenSession(CallContext& context, const wire::OpenRequest& request, wire::OpenReply& reply);
void CloseSession(CallContext& context, const wire::SessionRequest& request, wire::StatusReply& reply);
void GetInfo(CallContext& context, const wire::InfoRequest& request, wire::InfoReply& reply);

void ExecuteStatement(CallContext& context, const wire::ExecuteRequest& request, wire::StartReply& reply);
void StartListing(CallContext& context, const wire::SessionHandle& session, const Listing& listing,
                  wire::StartReply& reply);

void GetOperationStatus(CallContext& context, const wire::OperationRequest& request, wire::StateReply& reply);
void GetResultSetMetadata(CallContext& context, const wire::OperationRequest& request, wire::SchemaReply& reply);
void FetchResults(CallContext& context, const wire::FetchRequest& request, wire::FetchReply& reply);
void CancelOperation(CallContext& context, const wire::OperationRequest& request, wire::StatusReply& reply);
void CloseOperation(CallContext& context, const wire::OperationRequest& request, wire::StatusReply& reply);
void GetQueryId(CallContext& context, const wire::OperationRequest& request, wire::QueryIdReply& reply);

}  // namespace mlv::server::thrift
