package messaging

import (
	"maps"
	"slices"
	"strings"

	"bizguard/graphdb"
	"bizguard/ingest/extract/data"
	"bizguard/ingest/format/debezium"
	"bizguard/ingest/link"
)

// captureChanges makes each write to a table a send, where a connector turns that table into the
// topic. It reports whether there is such a write.
func captureChanges(out *emitter, d destination) (found bool) {
	if d.broker != kafkaBroker || d.form != plain {
		return false
	}
	files := link.Documents[debezium.File](out.Program, debezium.Reader.Format)
	for _, file := range slices.Sorted(maps.Keys(files)) {
		for _, connector := range files[file].Connectors {
			database, table, ok := connector.Source(d.name)
			if !ok {
				continue
			}
			for _, write := range out.Program.EdgesTo(data.ID(database, strings.ToLower(table), "")) {
				if write.Type != graphdb.Writes {
					continue
				}
				found, write.Type, write.Detail = true, graphdb.Publishes, ""
				if out.first([2]any{write, d.id()}) {
					connect(out.Unit, write, d)
				}
			}
		}
	}
	return found
}
