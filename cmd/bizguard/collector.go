package main

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// The heap grows to firstGoal before the first collection, which most checks never reach. After that it grows to five
// times what is live, up to roomyGoal, but by half at least. Past roomyGoal it doubles, as is usual in Go.
const (
	firstGoal = 64 << 20
	roomyGoal = 330 << 20
	// overhead is room for the runtime's own tables.
	overhead = 40 << 20
	// firstPercent gives firstGoal, since Go's least goal is 4 MiB for each 100 percent.
	firstPercent = 100 * firstGoal / (4 << 20)
)

func paceCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		setPace(firstPercent)
	}
}

// setPace sets the collector's percentage, and the next one after each collection.
func setPace(percent int) {
	debug.SetGCPercent(percent)
	runtime.AddCleanup(new([64]byte), func(struct{}) {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		live := int(max(1, sample[0].Value.Uint64()))
		growth, limit := live, math.MaxInt
		if live < roomyGoal {
			growth = max(live/2, min(firstGoal+4*live, roomyGoal-live))
			// On busy cores this runs long after a collection, and until then only the limit holds the heap back.
			limit = max(roomyGoal, live+growth) + overhead
		}
		debug.SetMemoryLimit(int64(limit))
		setPace(min(firstPercent, 100*growth/live))
	}, struct{}{})
}
