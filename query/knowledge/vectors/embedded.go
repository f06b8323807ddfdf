package vectors

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync"

	"bizguard/internal/layers"
	"bizguard/internal/pack"
)

// embedded keeps one view for a model. Of two processes that write at once the later wins, and what the other added
// is embedded again.
type embedded struct {
	folder  layers.Folder
	writing sync.Mutex
}

// Embedded returns the store in a folder, which it makes when there is something to keep.
func Embedded(dir string) Store { return &embedded{folder: layers.Folder(dir)} }

func (e *embedded) Close() error { return nil }

func (e *embedded) IDs(_ context.Context, model string) ([]string, error) {
	view, _ := e.folder.Load(model)
	ids := view.Names("")
	for _, id := range ids {
		view.Get(id) // damage shows only when a block is read
	}
	if view.Err() != nil {
		return nil, e.folder.Drop(model)
	}
	return ids, nil
}

func (e *embedded) Add(_ context.Context, model string, points []Point) error {
	var records []layers.Record
	for _, point := range points {
		vector, err := binary.Append(nil, binary.LittleEndian, point.Vector)
		if err != nil {
			return err
		}
		value := pack.Write(func(w *pack.Writer) {
			pack.WriteList(w, point.Roles, (*pack.Writer).String)
			pack.WriteList(w, point.Scopes, (*pack.Writer).String)
			w.String(string(vector))
		})
		records = append(records, layers.Put(point.ID, value, nil))
	}
	if err := e.write(model, records); err != nil || len(points) == 0 {
		return err
	}
	return e.folder.Drop(slices.DeleteFunc(e.folder.IDs(), func(other string) bool { return other == model })...)
}

func (e *embedded) Remove(_ context.Context, model string, ids []string) error {
	var records []layers.Record
	for _, id := range ids {
		records = append(records, layers.Remove(id))
	}
	return e.write(model, records)
}

func (e *embedded) write(model string, records []layers.Record) error {
	if len(records) == 0 {
		return nil
	}
	e.writing.Lock()
	defer e.writing.Unlock()
	view, _ := e.folder.Load(model)
	return e.folder.Save(model, view.With(records))
}

// each yields those of the points that are held.
func (e *embedded) each(model string, ids []string, yield func(Point)) error {
	view, _ := e.folder.Load(model)
	for _, id := range ids {
		value, ok := view.Get(id)
		if !ok {
			continue
		}
		r := pack.Read(value)
		point := Point{ID: id, Roles: pack.ReadList(&r, (*pack.Reader).String), Scopes: pack.ReadList(&r, (*pack.Reader).String)}
		raw := []byte(r.String())
		point.Vector = make([]float32, len(raw)/4)
		if _, err := binary.Decode(raw, binary.LittleEndian, point.Vector); err != nil {
			return err
		}
		yield(point)
	}
	return view.Err()
}

func (e *embedded) Vectors(_ context.Context, model string, ids []string) (map[string][]float32, error) {
	found := map[string][]float32{}
	return found, e.each(model, ids, func(p Point) { found[p.ID] = p.Vector })
}

func (e *embedded) Similarities(_ context.Context, model string, query Query) (map[string]float64, error) {
	found := map[string]float64{}
	var mismatch error
	err := e.each(model, query.IDs, func(p Point) {
		if len(p.Vector) != len(query.Vector) {
			mismatch = fmt.Errorf("a stored vector has %d dimensions, not %d", len(p.Vector), len(query.Vector))
		} else if query.Admits(p.Roles, p.Scopes) {
			found[p.ID] = Dot(p.Vector, query.Vector)
		}
	})
	return found, errors.Join(err, mismatch)
}
