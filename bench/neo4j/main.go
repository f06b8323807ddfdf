// Command neo4j times loading a generated graph into the Neo4j at BIZGUARD_NEO4J_URI, and impact
// queries on it. It checks each answer against the embedded store's. See docs/neo4j.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"time"

	"bizguard/graphdb"
	"bizguard/graphdb/embedded"
	"bizguard/graphdb/neo4j"
)

var (
	edges    = flag.Int("edges", 1_000_000, "the least number of edges")
	queries  = flag.Int("queries", 1000, "impact queries from methods drawn at random")
	maxNodes = flag.Int("max-nodes", 1000, "the most nodes in a bounded answer")
	keep     = flag.Bool("keep", false, "leave the graph in the database, and use one that is there")
)

func main() {
	flag.Parse()
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func open(namespace string) (*neo4j.Store, error) {
	return neo4j.Open(neo4j.Options{URI: os.Getenv("BIZGUARD_NEO4J_URI"), Namespace: namespace})
}

// warmUpEdges is enough for the server's JVM to compile what a load runs.
const warmUpEdges = 150_000

func run(ctx context.Context) (err error) {
	warmUp, err := open("bench-warm-up")
	if err != nil {
		return err
	}
	defer warmUp.Close()
	defer func() { err = errors.Join(err, warmUp.Prune(ctx, nil)) }()
	fmt.Print("warm-up ")
	if err := load(ctx, warmUp, graphdb.Delta{ID: "warm-up", Parts: newCompany(warmUpEdges, 1).parts()}); err != nil {
		return err
	}
	store, err := open(fmt.Sprint("bench-", *edges))
	if err != nil {
		return err
	}
	defer store.Close()
	dir, err := os.MkdirTemp("", "bench-neo4j")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if !*keep {
		defer func() { err = errors.Join(err, store.Prune(ctx, nil)) }()
	}

	c, local := newCompany(*edges, 1), embedded.Open(dir)
	whole := graphdb.Delta{ID: "whole", Parts: c.parts()}
	if err := errors.Join(local.Push(ctx, whole), load(ctx, store, whole)); err != nil {
		return err
	}
	edit := graphdb.Delta{ID: fmt.Sprint("edit ", time.Now()), Base: whole.ID, Parts: []graphdb.Part{c.file(0, 1, 0)}}
	start := time.Now()
	if err := store.Push(ctx, edit); err != nil {
		return err
	}
	fmt.Printf("push of one changed file: %v\n", time.Since(start).Round(time.Millisecond))

	got, err := store.Open(ctx, whole.ID)
	if err != nil {
		return err
	}
	want, err := local.Open(ctx, whole.ID)
	if err != nil {
		return err
	}
	return impact(ctx, c, got, want)
}

func load(ctx context.Context, store graphdb.Store, whole graphdb.Delta) error {
	held, err := store.Snapshots(ctx)
	if err != nil || slices.Contains(held, whole.ID) {
		return err
	}
	nodes, edges := 0, 0
	for _, part := range whole.Parts {
		nodes, edges = nodes+len(part.Nodes), edges+len(part.Edges)
	}
	start := time.Now()
	if err := store.Push(ctx, whole); err != nil {
		return err
	}
	took := time.Since(start)
	fmt.Printf("load: %d edges and %d nodes in %v, %.0f edges a second\n", edges, nodes, took.Round(time.Millisecond), float64(edges)/took.Seconds())
	return nil
}

func impact(ctx context.Context, c company, got, want graphdb.Graph) error {
	const warmUp = 200
	var methods, everyHub, someHubs []string
	for range warmUp + *queries {
		methods = append(methods, c.anyMethod())
	}
	for n := range hubs {
		if everyHub = append(everyHub, hubID(n)); n%20 == 0 {
			someHubs = append(someHubs, hubID(n))
		}
	}
	for _, round := range []struct {
		name     string
		seeds    []string
		maxNodes int
	}{
		{"warm-up", methods[:warmUp], *maxNodes},
		{"methods and hubs, bounded", slices.Concat(methods[warmUp:], everyHub), *maxNodes},
		{"hubs alone, bounded", everyHub, *maxNodes},
		{"methods, whole answer", methods[warmUp:], 0},
		{"hubs, whole answer", someHubs, 0},
	} {
		var times []time.Duration
		reached := 0
		for _, seed := range round.seeds {
			took, size, err := timed(ctx, got, want, graphdb.ReachQuery{Seeds: []string{seed}, MaxNodes: round.maxNodes})
			if err != nil {
				return err
			}
			times, reached = append(times, took), reached+size
		}
		slices.Sort(times)
		at := func(percent int) time.Duration {
			return times[(len(times)-1)*percent/100].Round(100 * time.Microsecond)
		}
		fmt.Printf("impact, %-26s %5d queries, %6d nodes each: p50 %v, p95 %v, max %v\n", round.name, len(times), reached/len(times), at(50), at(95), at(100))
	}
	return nil
}

func timed(ctx context.Context, got, want graphdb.Graph, query graphdb.ReachQuery) (took time.Duration, size int, err error) {
	start := time.Now()
	answer, err := got.Reach(ctx, query)
	took = time.Since(start)
	expected, localErr := want.Reach(ctx, query)
	if err = errors.Join(err, localErr); err == nil && (answer.Truncated != expected.Truncated || !slices.Equal(answer.Hops, expected.Hops)) {
		err = fmt.Errorf("the stores differ on the impact of %s", query.Seeds)
	}
	return took, len(answer.Hops), err
}
