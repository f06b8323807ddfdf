package neo4j

import "context"

// Query runs a statement as a person would.
func (s *Store) Query(ctx context.Context, cypher string) ([][]any, error) {
	return s.query(ctx, cypher, nil)
}

// Run runs a statement with parameters.
func (j *Journal) Run(ctx context.Context, cypher string, parameters map[string]any) error {
	_, err := j.query(ctx, cypher, parameters)
	return err
}
