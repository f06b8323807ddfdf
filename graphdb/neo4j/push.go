package neo4j

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"bizguard/graphdb"
)

// A version is a part without repeats, and the number that it is stored under.
type version struct {
	graphdb.Part
	digest string
	number int
}

// Push implements graphdb.Store. It sends only the parts that no held snapshot has.
func (s *Store) Push(ctx context.Context, delta graphdb.Delta) error {
	if delta.ID == "" {
		return errors.New("a snapshot needs an id")
	}
	versions := map[string]*version{}
	for _, part := range delta.Parts {
		v, err := newVersion(part)
		if err != nil {
			return err
		}
		versions[part.Owner] = v
	}
	return s.write(ctx, func(w *writer) error { return w.push(ctx, delta, versions) })
}

func newVersion(part graphdb.Part) (*version, error) {
	v := &version{Part: graphdb.Part{
		Owner:    part.Owner,
		Edges:    slices.Compact(slices.SortedFunc(slices.Values(part.Edges), graphdb.CompareEdges)),
		Unknowns: slices.Compact(slices.SortedFunc(slices.Values(part.Unknowns), graphdb.CompareUnknowns)),
	}}
	hash, declared := sha256.New(), map[string]bool{}
	line := func(kind, packed string) { _, _ = hash.Write([]byte(kind + packed + "\x00")) }
	for _, n := range part.Nodes {
		if _, known := graphdb.Kinds[n.Type]; !known {
			return nil, fmt.Errorf("%s: node %s has the unknown type %q", part.Owner, n.ID, n.Type)
		}
		if !declared[n.ID] {
			declared[n.ID] = true
			v.Nodes = append(v.Nodes, n)
			line("n", declaration{node: n}.pack())
		}
	}
	for _, e := range v.Edges {
		if _, known := graphdb.Flows[e.Type]; !known {
			return nil, fmt.Errorf("%s: an edge from %s has the unknown type %q", part.Owner, e.From, e.Type)
		}
		line("e", pack(e.From, e.To, string(e.Type), e.File, strconv.Itoa(e.Line), e.Detail, strconv.Itoa(e.Site)))
	}
	for _, u := range v.Unknowns {
		line("u", pack(u.Code, u.File, strconv.Itoa(u.Line), u.Message, u.Remedy, u.Node, u.Detail))
	}
	v.digest = base64.RawURLEncoding.EncodeToString(hash.Sum(nil))
	return v, nil
}

func (w *writer) push(ctx context.Context, delta graphdb.Delta, versions map[string]*version) error {
	if _, held, err := w.snapshot(ctx, delta.ID); held || err != nil {
		return err
	}
	base, held, err := w.snapshot(ctx, delta.Base)
	if err != nil {
		return err
	}
	if !held && delta.Base != "" {
		return noSnapshot(delta.Base)
	}
	parts, missing, err := w.reuse(ctx, base, versions, delta.Removed)
	if err != nil {
		return err
	}
	fresh := w.allocate(missing)
	parts = parts.union(fresh)
	if err := w.beginShowing(ctx, parts); err != nil {
		return err
	}
	redeclared, err := w.load(ctx, missing)
	if err != nil {
		return err
	}
	if err := w.mark(ctx, w.unsure.without(fresh), parts, redeclared); err != nil {
		return err
	}
	// A commit does not become visible all at once, so the Snapshot gets one of its own.
	if err := w.flush(ctx); err != nil {
		return err
	}
	if _, err := w.run(ctx, 1, `
		MATCH (w:Workspace {workspace: $workspace}) SET w.pushes = coalesce(w.pushes, 0) + 1
		CREATE (:Snapshot {key: $key, token: $token, workspace: $workspace, id: $id, base: $base,
			seq: w.pushes, pushed: datetime(), parts: $parts})`,
		params{
			"key": w.key(delta.ID), "token": rand.Text(), "id": escape(delta.ID),
			"base": optional(escape(delta.Base)), "parts": parts.param(),
		}); err != nil {
		return err
	}
	w.held = w.held.union(parts)
	return w.endShowing(ctx, delta.ID, parts)
}

// reuse returns the stored parts that the new snapshot has, and by owner the versions still to be stored.
func (w *writer) reuse(ctx context.Context, base partSet, versions map[string]*version, removed []string) (partSet, []*version, error) {
	owners := slices.Concat(slices.Collect(maps.Keys(versions)), removed)
	stored, err := runBatches(ctx, w, w.keys(owners), `
		UNWIND $rows AS key MATCH (p:Part {owner_key: key}) USING INDEX p:Part(owner_key)
		RETURN p.number, p.owner, p.digest`, nil)
	if err != nil {
		return nil, nil, err
	}
	var replaced, reused partSet
	unstored := maps.Clone(versions)
	for _, r := range stored {
		number, owner := integer(r[0]), unescape(r[1])
		replaced.add(number)
		if v := unstored[owner]; v != nil && v.digest == r[2] && w.held.has(number) {
			reused.add(number)
			delete(unstored, owner)
		}
	}
	var missing []*version
	for _, owner := range slices.Sorted(maps.Keys(unstored)) {
		missing = append(missing, unstored[owner])
	}
	return base.without(replaced).union(reused), missing, nil
}

// allocate gives each version the least free number.
func (w *writer) allocate(versions []*version) (fresh partSet) {
	number := 0
	for _, v := range versions {
		for w.taken.has(number) {
			number++
		}
		v.number = number
		w.taken.add(number)
		fresh.add(number)
	}
	return fresh
}
