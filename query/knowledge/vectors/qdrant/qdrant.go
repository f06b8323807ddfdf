// Package qdrant keeps vectors in a Qdrant server, in one collection for a workspace and a model.
package qdrant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	api "github.com/qdrant/go-client/qdrant"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"bizguard/query/knowledge/vectors"
)

const (
	restPort, grpcPort    = "6333", "6334"
	rolesKey, scopesKey   = "roles", "scopes"
	pageSize, callTimeout = 1000, 15 * time.Second
)

type store struct {
	client *api.Client
	prefix string
}

// Open returns the store of a namespace on the server at an http or https address. It connects at the first use.
// The client speaks gRPC, so no port, or the REST port 6333, stands for 6334.
func Open(address, key, namespace string) (vectors.Store, error) {
	server, err := url.Parse(address)
	if err != nil || server.Hostname() == "" || server.Scheme != "http" && server.Scheme != "https" {
		return nil, errors.New("the Qdrant address must look like http://localhost:6334")
	}
	port := cmp.Or(server.Port(), grpcPort)
	if port == restPort {
		port = grpcPort
	}
	number, err := strconv.Atoi(port)
	if err != nil {
		return nil, fmt.Errorf("the Qdrant address has a bad port: %w", err)
	}
	client, err := api.NewClient(&api.Config{
		Host: strings.TrimSuffix(server.Host, ":"+server.Port()), Port: number, APIKey: key, UseTLS: server.Scheme == "https",
		SkipCompatibilityCheck: true, PoolSize: 1, KeepAliveTime: -1,
		GrpcOptions: []grpc.DialOption{grpc.WithChainUnaryInterceptor(withTimeout)},
	})
	if err != nil {
		return nil, err
	}
	return store{client, "bizguard-" + vectors.Tag(namespace) + "-"}, nil
}

func withTimeout(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return invoke(ctx, method, request, reply, conn, options...)
}

func (s store) Close() error { return s.client.Close() }

func (s store) collection(model string) string { return s.prefix + vectors.Tag(model) }

// unlessMissing makes a collection that is not there read as empty.
func unlessMissing(err error) error {
	if err == nil || status.Code(err) == codes.NotFound {
		return nil
	}
	return fmt.Errorf("qdrant: %w", err)
}

func (s store) IDs(ctx context.Context, model string) (ids []string, err error) {
	request := &api.ScrollPoints{CollectionName: s.collection(model), Limit: new(uint32(pageSize)), WithPayload: api.NewWithPayload(false)}
	for {
		var page []*api.RetrievedPoint
		page, request.Offset, err = s.client.ScrollAndOffset(ctx, request)
		for _, point := range page {
			ids = append(ids, point.Id.GetUuid())
		}
		if err != nil || request.Offset == nil {
			slices.Sort(ids)
			return ids, unlessMissing(err)
		}
	}
}

func (s store) Add(ctx context.Context, model string, points []vectors.Point) error {
	if len(points) == 0 {
		return nil
	}
	request := &api.UpsertPoints{CollectionName: s.collection(model), Wait: new(true)}
	for _, point := range points {
		request.Points = append(request.Points, &api.PointStruct{
			Id: api.NewID(point.ID), Vectors: api.NewVectorsDense(point.Vector),
			Payload: map[string]*api.Value{rolesKey: keywords(point.Roles), scopesKey: keywords(point.Scopes)},
		})
	}
	_, err := s.client.Upsert(ctx, request)
	if status.Code(err) == codes.NotFound {
		if err = s.create(ctx, request.CollectionName, len(points[0].Vector)); err == nil {
			_, err = s.client.Upsert(ctx, request)
		}
	}
	if err != nil {
		return fmt.Errorf("qdrant: %w", err)
	}
	return nil
}

// create makes a model's collection, and drops those of the namespace's other models.
func (s store) create(ctx context.Context, name string, dimensions int) error {
	err := s.client.CreateCollection(ctx, &api.CreateCollection{
		CollectionName: name,
		VectorsConfig:  api.NewVectorsConfig(&api.VectorParams{Size: uint64(dimensions), Distance: api.Distance_Cosine}),
	})
	names, listing := s.client.ListCollections(ctx)
	if !slices.Contains(names, name) { // if it is there, another process may have made it first
		return cmp.Or(err, listing)
	}
	for _, field := range []string{rolesKey, scopesKey} {
		index := &api.CreateFieldIndexCollection{CollectionName: name, FieldName: field, FieldType: api.FieldType_FieldTypeKeyword.Enum(), Wait: new(true)}
		if _, err := s.client.CreateFieldIndex(ctx, index); err != nil {
			return err
		}
	}
	for _, other := range names {
		if other != name && strings.HasPrefix(other, s.prefix) {
			if err := s.client.DeleteCollection(ctx, other); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s store) Remove(ctx context.Context, model string, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	_, err := s.client.Delete(ctx, &api.DeletePoints{CollectionName: s.collection(model), Wait: new(true), Points: api.NewPointsSelectorIDs(pointIDs(ids))})
	return unlessMissing(err)
}

func (s store) Vectors(ctx context.Context, model string, ids []string) (map[string][]float32, error) {
	points, err := s.client.Get(ctx, &api.GetPoints{CollectionName: s.collection(model), Ids: pointIDs(ids), WithVectors: api.NewWithVectors(true)})
	found := map[string][]float32{}
	for _, point := range points {
		found[point.Id.GetUuid()] = point.Vectors.GetVector().GetDenseVector().GetData()
	}
	return found, unlessMissing(err)
}

// Similarities asks for an exact search: an approximate one walks a graph that hidden points have shaped.
func (s store) Similarities(ctx context.Context, model string, query vectors.Query) (map[string]float64, error) {
	found := map[string]float64{}
	for ids := range slices.Chunk(query.IDs, pageSize) {
		filter := &api.Filter{Must: []*api.Condition{api.NewHasID(pointIDs(ids)...), emptyOrAny(rolesKey, query.Roles)}}
		if len(query.Scopes) > 0 {
			filter.Must = append(filter.Must, emptyOrAny(scopesKey, query.Scopes))
		}
		points, err := s.client.Query(ctx, &api.QueryPoints{
			CollectionName: s.collection(model), Query: api.NewQueryDense(query.Vector), Filter: filter,
			Limit: new(uint64(len(ids))), Params: &api.SearchParams{Exact: new(true)},
		})
		if err != nil {
			return nil, unlessMissing(err)
		}
		for _, point := range points {
			found[point.Id.GetUuid()] = float64(point.Score)
		}
	}
	return found, nil
}

func emptyOrAny(field string, values []string) *api.Condition {
	either := &api.Filter{Should: []*api.Condition{api.NewIsEmpty(field)}}
	if len(values) > 0 {
		either.Should = append(either.Should, api.NewMatchKeywords(field, values...))
	}
	return api.NewFilterAsCondition(either)
}

func keywords(texts []string) *api.Value {
	list := &api.ListValue{}
	for _, text := range texts {
		list.Values = append(list.Values, api.NewValueString(text))
	}
	return api.NewValueList(list)
}

func pointIDs(ids []string) []*api.PointId {
	list := make([]*api.PointId, len(ids))
	for i, id := range ids {
		list[i] = api.NewID(id)
	}
	return list
}
