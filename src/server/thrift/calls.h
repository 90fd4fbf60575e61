#pragma once

#include <hive_types.h>

#include "server/thrift/listings.h"
#include "server/thrift/service.h"

// The methods of HiveServer2's protocol, under their own names. A Refusal that one throws becomes the status of its
// reply.
namespace mlv::server::thrift {

struct Calls {
  Client& client;
  Caller caller;
};

wire::Status StatusOf(const Refusal& refusal);

void OpenSession(Calls& calls, const wire::OpenRequest& request, wire::OpenReply& reply);
void CloseSession(Calls& calls, const wire::SessionRequest& request, wire::StatusReply& reply);
void GetInfo(Calls& calls, const wire::InfoRequest& request, wire::InfoReply& reply);

void ExecuteStatement(Calls& calls, const wire::ExecuteRequest& request, wire::StartReply& reply);
void StartListing(Calls& calls, const wire::SessionHandle& session, const Listing& listing, wire::StartReply& reply);

void GetOperationStatus(Calls& calls, const wire::OperationRequest& request, wire::StateReply& reply);
void GetResultSetMetadata(Calls& calls, const wire::OperationRequest& request, wire::SchemaReply& reply);
void FetchResults(Calls& calls, const wire::FetchRequest& request, wire::FetchReply& reply);
void CancelOperation(Calls& calls, const wire::OperationRequest& request, wire::StatusReply& reply);
void CloseOperation(Calls& calls, const wire::OperationRequest& request, wire::StatusReply& reply);
void GetQueryId(Calls& calls, const wire::OperationRequest& request, wire::QueryIdReply& reply);

}  // namespace mlv::server::thrift
