package vectors_test

import (
	"fmt"
	"maps"
	"math"
	"net"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"bizguard/internal/testkit"
	"bizguard/query/knowledge/vectors"
	"bizguard/query/knowledge/vectors/qdrant"
)

func TestEmbedded(t *testing.T) {
	dir := t.TempDir()
	suite(t, func(_ *testing.T, namespace string) vectors.Store {
		return vectors.Embedded(filepath.Join(dir, namespace))
	})
}

func TestQdrant(t *testing.T) {
	address := startQdrant(t)
	suite(t, func(t *testing.T, namespace string) vectors.Store {
		store, err := qdrant.Open(address, "", namespace)
		testkit.Check(t, err)
		t.Cleanup(func() { _ = store.Close() })
		return store
	})
}

func point(name string, angle float64, roles, scopes []string) vectors.Point {
	return vectors.Point{ID: vectors.NewID(name, nil, nil), Vector: []float32{float32(math.Cos(angle)), float32(math.Sin(angle))}, Roles: roles, Scopes: scopes}
}

func ids(points ...vectors.Point) (list []string) {
	for _, p := range points {
		list = append(list, p.ID)
	}
	slices.Sort(list)
	return list
}

func wantHeld(t *testing.T, store vectors.Store, model string, points ...vectors.Point) {
	t.Helper()
	held, err := store.IDs(t.Context(), model)
	if testkit.Check(t, err); !slices.Equal(held, ids(points...)) {
		t.Fatalf("%s holds %d points %.3q, want %d", model, len(held), held[:min(5, len(held))], len(points))
	}
}

func suite(t *testing.T, open func(t *testing.T, namespace string) vectors.Store) {
	public, secret := point("public", 0, nil, nil), point("secret", 1, []string{"security", "audit"}, nil)
	orders, both := point("orders", 2, nil, []string{"orders"}), point("both", 3, []string{"audit"}, []string{"billing", "orders"})
	all, east := []vectors.Point{public, secret, orders, both}, []float32{1, 0}
	filled := func(t *testing.T) vectors.Store {
		store := open(t, t.Name())
		testkit.Check(t, store.Add(t.Context(), "m", all))
		return store
	}

	t.Run("an empty store is no error", func(t *testing.T) {
		store := open(t, t.Name())
		wantHeld(t, store, "m")
		testkit.Check(t, store.Remove(t.Context(), "m", ids(public)))
		found, err := store.Similarities(t.Context(), "m", vectors.Query{Vector: east, IDs: ids(public)})
		testkit.Check(t, err)
		held, err := store.Vectors(t.Context(), "m", ids(public))
		if testkit.Check(t, err); len(found)+len(held) > 0 {
			t.Fatal(found, held)
		}
	})
	t.Run("filters", func(t *testing.T) {
		store := filled(t)
		for _, c := range []struct {
			query vectors.Query
			want  []string
		}{
			{vectors.Query{IDs: ids(all...)}, ids(public, orders)},
			{vectors.Query{IDs: ids(all...), Roles: []string{"other", "security"}}, ids(public, secret, orders)},
			{vectors.Query{IDs: ids(all...), Roles: []string{"audit"}}, ids(all...)},
			{vectors.Query{IDs: ids(all...), Roles: []string{"audit"}, Scopes: []string{"billing"}}, ids(public, secret, both)},
			{vectors.Query{IDs: ids(all...), Scopes: []string{"billing"}}, ids(public)},
			{vectors.Query{IDs: ids(orders, secret)}, ids(orders)},
			{vectors.Query{}, nil},
		} {
			c.query.Vector = east
			found, err := store.Similarities(t.Context(), "m", c.query)
			if testkit.Check(t, err); !slices.Equal(slices.Sorted(maps.Keys(found)), c.want) {
				t.Errorf("%+v found %v, want %v", c.query, found, c.want)
			}
		}
	})
	t.Run("cosines and vectors are exact", func(t *testing.T) {
		store := filled(t)
		found, err := store.Similarities(t.Context(), "m", vectors.Query{Vector: east, IDs: ids(all...), Roles: []string{"audit"}})
		testkit.Check(t, err)
		held, err := store.Vectors(t.Context(), "m", ids(all...))
		testkit.Check(t, err)
		for angle, p := range all {
			if math.Abs(found[p.ID]-math.Cos(float64(angle))) > 1e-6 || len(held[p.ID]) != 2 || math.Abs(vectors.Dot(held[p.ID], p.Vector)-1) > 1e-6 {
				t.Errorf("at the angle %d: cosine %v, vector %v", angle, found[p.ID], held[p.ID])
			}
		}
	})
	t.Run("removals and repeats last", func(t *testing.T) {
		store := filled(t)
		testkit.Check(t, store.Add(t.Context(), "m", all[:1]))
		testkit.Check(t, store.Remove(t.Context(), "m", ids(orders, both)))
		wantHeld(t, open(t, t.Name()), "m", public, secret)
	})
	t.Run("a new model replaces the old in its workspace only", func(t *testing.T) {
		store, other := filled(t), open(t, t.Name()+" other")
		testkit.Check(t, other.Add(t.Context(), "m", all))
		wider := vectors.Point{ID: public.ID, Vector: []float32{0, 0, 1}}
		testkit.Check(t, store.Add(t.Context(), "n", []vectors.Point{wider}))
		wantHeld(t, store, "n", wider)
		wantHeld(t, store, "m")
		wantHeld(t, other, "m", all...)
	})
	t.Run("more than a page", func(t *testing.T) {
		store, many := open(t, t.Name()), []vectors.Point{}
		for i := range 1100 {
			many = append(many, point(fmt.Sprint(i), float64(i), nil, nil))
		}
		testkit.Check(t, store.Add(t.Context(), "m", many))
		wantHeld(t, store, "m", many...)
		found, err := store.Similarities(t.Context(), "m", vectors.Query{Vector: east, IDs: ids(many...)})
		if testkit.Check(t, err); len(found) != len(many) {
			t.Fatal(len(found))
		}
	})
}

func TestEmbeddedForgetsWhatIsDamaged(t *testing.T) {
	dir := t.TempDir()
	testkit.Check(t, vectors.Embedded(dir).Add(t.Context(), "m", []vectors.Point{point("a", 0, nil, nil)}))
	files, _ := filepath.Glob(filepath.Join(dir, "*.layer"))
	content, err := os.ReadFile(files[0])
	testkit.Check(t, err)
	content[len(content)/2] ^= 0xff
	testkit.Check(t, os.WriteFile(files[0], content, 0o600))
	wantHeld(t, vectors.Embedded(dir), "m")
}

func TestQdrantThatHangsUpIsAnError(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Check(t, err)
	defer listener.Close()
	go func() {
		for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
			_ = connection.Close()
		}
	}()
	store, err := qdrant.Open("http://"+listener.Addr().String(), "", "w")
	testkit.Check(t, err)
	defer store.Close()
	if _, err := store.IDs(t.Context(), "m"); err == nil {
		t.Fatal("it read as empty")
	}
}
