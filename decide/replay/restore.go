package replay

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"bizguard/ingest/source"
	"bizguard/ingest/workspace"
	"bizguard/internal/lists"
	"bizguard/internal/problem"
)

// CodeInputsGone says that a decision's inputs are not all there.
const CodeInputsGone = "INPUTS_GONE"

func gone(what string) error {
	return problem.Problem{Code: CodeInputsGone, Message: "the journal lacks " + what + ", which the decision read",
		Remedy: "Its inputs may have been pruned. Replay a bundle that was exported before."}
}

// Restore returns the files of the base, by path, with the content of those that are wanted, and the edits.
// Root is the tree that the inputs name, or nil. Content may lack its credentials, and then not fit its hash.
func (s Store) Restore(ctx context.Context, in *Inputs, root source.Tree, wanted func(path string) bool) (state State, err error) {
	var present map[string]string
	if state.Hashes, present, err = s.files(ctx, in, root); err != nil {
		return state, err
	}
	var fromRoot, fromBlobs, ids []string
	for _, path := range slices.Sorted(maps.Keys(state.Hashes)) {
		if hash := state.Hashes[path]; wanted(path) && present[path] == hash {
			fromRoot = append(fromRoot, path)
		} else if wanted(path) {
			fromBlobs, ids = append(fromBlobs, path), append(ids, blobID(path, hash))
		}
	}
	for _, e := range in.Edits {
		ids = append(ids, blobID(e.OldPath, e.OldHash), blobID(e.NewPath, e.NewHash))
	}
	blobs, err := s.Blobs.GetBlobs(ctx, ids)
	if state.Contents = map[string][]byte{}; err == nil && root != nil {
		state.Contents, err = source.ReadAll(root, fromRoot...)
	}
	get := func(path, hash string) []byte {
		content, found := blobs[blobID(path, hash)]
		if hash == "" {
			return nil
		} else if !found && err == nil {
			err = gone("a version of " + path)
		}
		return lists.OrEmpty(content)
	}
	for _, path := range fromBlobs {
		state.Contents[path] = get(path, state.Hashes[path])
	}
	for _, e := range in.Edits {
		e.Old, e.New = get(e.OldPath, e.OldHash), get(e.NewPath, e.NewHash)
		state.Edits = append(state.Edits, e)
	}
	return state, err
}

// files returns the hashes of the base's files, and of those that root has now.
func (s Store) files(ctx context.Context, in *Inputs, root source.Tree) (base, present map[string]string, err error) {
	base, present = map[string]string{}, map[string]string{}
	if root != nil {
		files, err := root.Files()
		if err != nil {
			return nil, nil, err
		}
		for _, f := range files {
			base[f.Path], present[f.Path] = f.Hash, f.Hash
		}
		for _, f := range looseNow(root) {
			delete(base, f.Path)
		}
	}
	lists, err := s.Blobs.GetBlobs(ctx, in.Loose)
	if err != nil {
		return nil, nil, err
	}
	for _, id := range in.Loose {
		var files []source.File
		if json.Unmarshal(lists[id], &files) != nil {
			return nil, nil, gone(fmt.Sprint("the list of files ", id))
		}
		for _, f := range files {
			base[f.Path] = f.Hash
		}
	}
	maps.Copy(base, in.Overlay)
	maps.DeleteFunc(base, func(_, hash string) bool { return hash == "" })
	return base, present, nil
}

func looseNow(root source.Tree) []source.File {
	_, loose, _ := workspace.Makeup(root)
	return loose
}

// Change returns the recorded change as edits to root, and whether it is the same to the byte.
func (s Store) Change(ctx context.Context, in *Inputs, root source.Tree) (change source.Change, exact bool, err error) {
	base, present, err := s.files(ctx, in, root)
	if err != nil {
		return change, false, err
	}
	state, err := s.Restore(ctx, in, root, func(path string) bool { return base[path] != present[path] })
	before := &source.Edited{Base: root, Written: state.Contents, Removed: map[string]bool{}}
	for path := range present {
		if base[path] == "" {
			before.Removed[path] = true
		}
	}
	exact = len(state.Withheld()) == 0
	for path, content := range state.Contents {
		exact = exact && source.Hash(content) == base[path]
	}
	return source.Change{Before: before, Edits: state.Change().Edits}, exact, err
}

// Mark adds to a set the blobs that some inputs need, apart from those of a team server's tree.
func (s Store) Mark(ctx context.Context, in *Inputs, needed map[string]bool) error {
	for _, e := range in.Edits {
		needed[blobID(e.OldPath, e.OldHash)], needed[blobID(e.NewPath, e.NewHash)] = true, true
	}
	for path, hash := range in.Overlay {
		needed[blobID(path, hash)] = true
	}
	lists, err := s.Blobs.GetBlobs(ctx, slices.DeleteFunc(slices.Clone(in.Loose), func(id string) bool { return needed[id] }))
	for id, list := range lists {
		var files []source.File
		if err := json.Unmarshal(list, &files); err != nil {
			return fmt.Errorf("the list of files %s: %w", id, err)
		}
		needed[id] = true
		for _, f := range files {
			needed[blobID(f.Path, f.Hash)] = true
		}
	}
	return err
}
