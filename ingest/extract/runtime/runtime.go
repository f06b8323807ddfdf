// Package runtime puts into the graph what starts by the clock, and the calls that traces have seen.
package runtime

import "bizguard/ingest/link"

// The extractors.
var (
	Jobs   = link.Extractor{Name: "jobs", Link: jobs}
	Traces = link.Extractor{Name: "traces", Link: declareTrace, Join: joinTrace}
)
