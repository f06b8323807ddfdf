package neo4j

import (
	"context"
	"maps"
	"slices"
)

const (
	batchBlobs     = 1000
	batchBlobBytes = 8 << 20
	blobsInKeys    = `UNWIND range(0, size($keys) - 1) AS i MATCH (b:Blob {key: $keys[i]}) USING INDEX b:Blob(key)`
)

// PutBlobs implements journal.Blobs.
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

// GetBlobs implements journal.Blobs.
func (j *Journal) GetBlobs(ctx context.Context, ids []string) (map[string][]byte, error) {
	return findBlobs(ctx, j, ids, `b.data`, func(value any) []byte {
		data, _ := value.([]byte)
		return data
	})
}

// HasBlobs implements journal.Blobs.
func (j *Journal) HasBlobs(ctx context.Context, ids []string) (map[string]bool, error) {
	return findBlobs(ctx, j, ids, `true`, func(any) bool { return true })
}

// ListBlobs implements journal.Blobs.
func (j *Journal) ListBlobs(ctx context.Context) (ids []string, err error) {
	rows, err := j.query(ctx, `MATCH (b:Blob {workspace: $workspace}) RETURN b.id`, nil)
	for _, r := range rows {
		ids = append(ids, unescape(r[0]))
	}
	return ids, err
}

// DeleteBlobs implements journal.Blobs.
func (j *Journal) DeleteBlobs(ctx context.Context, ids []string) error {
	for batch := range slices.Chunk(ids, batchBlobs) {
		if _, err := j.query(ctx, blobsInKeys+` DELETE b`, params{"keys": j.keys(batch)}); err != nil {
			return err
		}
	}
	return nil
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
