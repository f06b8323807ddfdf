package neo4j

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"bizguard/internal/journal"
)

const (
	batchBlobs     = 1000
	batchBlobBytes = 8 << 20
	blobsInKeys    = `UNWIND range(0, size($keys) - 1) AS i MATCH (b:Blob {key: $keys[i]}) USING INDEX b:Blob(key)`
)

// PutBlob implements journal.Backend.
func (j *Journal) PutBlob(ctx context.Context, id string, data []byte) error {
	return j.PutBlobs(ctx, map[string][]byte{id: data})
}

// GetBlob implements journal.Backend.
func (j *Journal) GetBlob(ctx context.Context, id string) ([]byte, error) {
	blobs, err := j.GetBlobs(ctx, []string{id})
	data, found := blobs[id]
	if err == nil && !found {
		return nil, fmt.Errorf("%w: %s", journal.ErrNoBlob, id)
	}
	return data, err
}

// PutBlobs durably stores those of the blobs, by id, that are not there. After an error some may be stored.
func (j *Journal) PutBlobs(ctx context.Context, blobs map[string][]byte) error {
	if err := j.prepare(ctx); err != nil {
		return err
	}
	// Writers that lock in one order cannot deadlock.
	ids := slices.Sorted(maps.Keys(blobs))
	var rows []any
	size := 0
	for i, id := range ids {
		rows, size = append(rows, row{j.key(id), escape(id), blobs[id]}), size+len(blobs[id])
		if len(rows) < batchBlobs && size < batchBlobBytes && i < len(ids)-1 {
			continue
		}
		if _, err := j.query(ctx, `
			UNWIND $rows AS row MERGE (b:Blob {key: row[0]})
			ON CREATE SET b.workspace = $workspace, b.id = row[1], b.data = row[2]`, params{"rows": rows}); err != nil {
			return err
		}
		rows, size = nil, 0
	}
	return nil
}

// GetBlobs returns those of the blobs that are there, by id. It does not check them against their ids.
func (j *Journal) GetBlobs(ctx context.Context, ids []string) (map[string][]byte, error) {
	return findBlobs(ctx, j, ids, `b.data`, func(value any) []byte {
		data, _ := value.([]byte)
		return data
	})
}

// HasBlobs returns the set of the ids that are there.
func (j *Journal) HasBlobs(ctx context.Context, ids []string) (map[string]bool, error) {
	return findBlobs(ctx, j, ids, `true`, func(any) bool { return true })
}

func findBlobs[T any](ctx context.Context, j *Journal, ids []string, column string, read func(any) T) (map[string]T, error) {
	found := map[string]T{}
	for batch := range slices.Chunk(ids, batchBlobs) {
		rows, err := j.query(ctx, blobsInKeys+` RETURN i, `+column, params{"keys": j.keys(batch)})
		if err != nil {
			return nil, err
		}
		for _, r := range rows {
			found[batch[integer(r[0])]] = read(r[1])
		}
	}
	return found, nil
}
