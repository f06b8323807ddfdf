// Package vectors keeps the embeddings of one workspace's passages. It holds no text, and all of it can be rebuilt.
package vectors

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
)

// Store is safe for use by many goroutines and processes. A model is named by any string that identifies it.
type Store interface {
	// IDs lists, sorted, the points held for a model.
	IDs(ctx context.Context, model string) ([]string, error)
	// Add stores points of one size. The first points of a model replace all those of other models.
	Add(ctx context.Context, model string, points []Point) error
	Remove(ctx context.Context, model string, ids []string) error
	// Vectors returns those of the points that are held, by id.
	Vectors(ctx context.Context, model string, ids []string) (map[string][]float32, error)
	// Similarities returns the exact cosine of each point that the query admits, by id.
	Similarities(ctx context.Context, model string, query Query) (map[string]float64, error)
	Close() error
}

// Point is the vector, of length one, of a passage.
type Point struct {
	// ID comes from NewID.
	ID     string
	Vector []float32
	// Roles may read it, and it applies to Scopes. An empty list sets no limit.
	Roles, Scopes []string
}

// Query compares a vector with those of the listed points that a caller may read and that are in scope.
type Query struct {
	Vector []float32
	IDs    []string
	// Roles are the caller's. Scopes, if there are any, keep the points that have one of them, or none at all.
	Roles, Scopes []string
}

// Admits reports whether the query's roles and scopes let through a point that has those given.
func (q Query) Admits(roles, scopes []string) bool {
	return meets(roles, q.Roles) && (len(q.Scopes) == 0 || meets(scopes, q.Scopes))
}

func meets(limits, given []string) bool {
	return len(limits) == 0 || slices.ContainsFunc(limits, func(limit string) bool { return slices.Contains(given, limit) })
}

// Dot returns the dot product of two vectors of one size.
func Dot(a, b []float32) (sum float64) {
	for i, v := range a {
		sum += float64(v) * float64(b[i])
	}
	return sum
}

// NewID derives a point's id from all that makes it. It has the form of a UUID, as Qdrant demands.
func NewID(text string, roles, scopes []string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q%q%q", text, roles, scopes))
	return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}

// Tag returns a short name for any string, fit for a file or a collection.
func Tag(name string) string {
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%x", sum[:8])
}
