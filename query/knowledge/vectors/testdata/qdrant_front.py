"""A gRPC front for the local mode of Qdrant's Python client, for machines without Docker.

Filtering and scoring are the makers' own re-implementation; this file only converts messages.
It prints its port, and serves on loopback until its standard input closes.
"""
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import grpc
from qdrant_client import QdrantClient, grpc as api
from qdrant_client.conversions.conversion import GrpcToRest, RestToGrpc

warnings.simplefilter("ignore")  # the local mode says that it needs no index and is always exact
local = QdrantClient(":memory:")
DONE = api.PointsOperationResponse(result=api.UpdateResult(status=api.UpdateStatus.Completed))


def existing(request, context: grpc.ServicerContext) -> str:
    if not local.collection_exists(request.collection_name):
        context.abort(grpc.StatusCode.NOT_FOUND, f"Collection `{request.collection_name}` doesn't exist!")
    return request.collection_name


class Collections(api.CollectionsServicer):
    def List(self, request, context):
        names = [api.CollectionDescription(name=c.name) for c in local.get_collections().collections]
        return api.ListCollectionsResponse(collections=names)

    def Create(self, request, context):
        config = GrpcToRest.convert_vectors_config(request.vectors_config)
        return api.CollectionOperationResponse(result=local.create_collection(request.collection_name, config))

    def Delete(self, request, context):
        return api.CollectionOperationResponse(result=local.delete_collection(request.collection_name))


class Points(api.PointsServicer):
    def CreateFieldIndex(self, request, context):
        existing(request, context)
        return DONE

    def Upsert(self, request, context):
        local.upsert(existing(request, context), [GrpcToRest.convert_point_struct(p) for p in request.points])
        return DONE

    def Delete(self, request, context):
        local.delete(existing(request, context), GrpcToRest.convert_points_selector(request.points))
        return DONE

    def Get(self, request, context):
        ids = [GrpcToRest.convert_point_id(id) for id in request.ids]
        records = local.retrieve(existing(request, context), ids, with_vectors=request.with_vectors.enable)
        return api.GetResponse(result=[RestToGrpc.convert_record(record) for record in records])

    def Scroll(self, request, context):
        offset = GrpcToRest.convert_point_id(request.offset) if request.HasField("offset") else None
        records, following = local.scroll(existing(request, context), limit=request.limit, offset=offset)
        return api.ScrollResponse(
            result=[RestToGrpc.convert_record(record) for record in records],
            next_page_offset=following and RestToGrpc.convert_extended_point_id(following),
        )

    def Query(self, request, context):
        found = local.query_points(
            existing(request, context),
            query=GrpcToRest.convert_query(request.query),
            query_filter=GrpcToRest.convert_filter(request.filter),
            limit=request.limit,
        )
        return api.QueryResponse(result=[RestToGrpc.convert_scored_point(point) for point in found.points])


server = grpc.server(ThreadPoolExecutor(1))
api.add_CollectionsServicer_to_server(Collections(), server)
api.add_PointsServicer_to_server(Points(), server)
port = server.add_insecure_port("127.0.0.1:0")
server.start()
print(port, flush=True)
sys.stdin.read()
