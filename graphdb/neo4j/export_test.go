package neo4j

import "context"

// Query runs a statement as a person would.
func (s *Store) Query(ctx context.Context, cypher string) ([][]any, error) {
	return s.query(ctx, cypher, nil)
}
