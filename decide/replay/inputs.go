// Package replay keeps the inputs of decisions, and packs them so that a decision can be made again anywhere.
//
// Keeping costs what a change touches: committed and published states are named, not copied, and
// each version of any other file is written once.
package replay

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"math/bits"
	"slices"
	"strings"

	"bizguard/ingest"
	"bizguard/ingest/governance"
	"bizguard/ingest/source"
	"bizguard/ingest/workspace"
	"bizguard/internal/journal"
	"bizguard/internal/lists"
	"bizguard/internal/problem"
)

// Setting is what an analysis depends on beside its change.
type Setting struct {
	// Repositories holds their folders.
	Repositories []string `json:"repositories,omitempty"`
	// Published says that they are those of a team server.
	Published bool `json:"published,omitempty"`
	// Offline is why the workspace's team server could not be used.
	Offline *problem.Problem `json:"offline,omitempty"`
}

// RepositoryOf returns the folder of the innermost repository that holds a path.
func (s Setting) RepositoryOf(path string) (found string) {
	for _, dir := range s.Repositories {
		if len(dir) > len(found) && strings.HasPrefix(path+"/", dir+"/") {
			found = dir
		}
	}
	return found
}

// Inputs names all that a decision's analysis read. The journal stores it.
type Inputs struct {
	Setting
	// Tree is a team server's tree, and Commits a workspace's. One of them is what the base starts from.
	Tree    string              `json:"tree,omitempty"`
	Commits workspace.Revisions `json:"commits,omitempty"`
	// Loose holds the blobs that list the files in no repository.
	Loose []string `json:"loose,omitempty"`
	// Overlay holds the hashes of the base's uncommitted files, and "" for those that are deleted.
	Overlay map[string]string `json:"overlay,omitempty"`
	Edits   []Edit            `json:"edits,omitempty"`
}

// Edit is an edit with the hashes of its two sides, which are empty where it has no content.
type Edit struct {
	source.Edit
	OldHash string `json:"old_hash,omitempty"`
	NewHash string `json:"new_hash,omitempty"`
}

// Store keeps inputs among a journal's blobs.
type Store struct {
	Blobs journal.Blobs
	// Conceal returns a file without those of its credentials that no analysis depends on.
	Conceal func(path string, content []byte) []byte
}

// maxUnread is the size past which a file that is only scanned for secrets is not kept.
const maxUnread = 1 << 20

func analysed(path string) bool {
	_, inside, governs := governance.Split(path)
	return ingest.Wanted(path) || governs && !strings.HasPrefix(inside, "knowledge/")
}

// blobID covers the path, on which Conceal depends.
func blobID(path, hash string) string {
	return fmt.Sprintf("input:%x", sha256.Sum256([]byte(path+"\x00"+hash)))
}

type version struct {
	path    string
	content []byte
}

// Keep stores what is new of a change, and returns the names of all.
func (s Store) Keep(ctx context.Context, change source.Change, setting Setting) (*Inputs, error) {
	in, versions := &Inputs{Setting: setting, Overlay: map[string]string{}}, map[string]version{}
	name := func(path string, content []byte) string {
		if content == nil {
			return ""
		}
		hash := source.Hash(content)
		versions[blobID(path, hash)] = version{path, content}
		return hash
	}
	for _, e := range change.Edits {
		edit := Edit{e, name(e.OldPath, e.Old), name(e.NewPath, e.New)}
		edit.Old, edit.New = nil, nil
		in.Edits = append(in.Edits, edit)
	}
	base := change.Before
	for edited, ok := base.(*source.Edited); ok; edited, ok = base.(*source.Edited) {
		for path, content := range edited.Written {
			if _, later := in.Overlay[path]; !later {
				in.Overlay[path] = name(path, lists.OrEmpty(content))
			}
		}
		for path := range edited.Removed {
			if _, later := in.Overlay[path]; !later {
				in.Overlay[path] = ""
			}
		}
		base = edited.Base
	}
	if commits, loose, ok := workspace.Makeup(base); ok {
		if in.Commits = commits; len(loose) > 0 {
			var err error
			if in.Loose, err = s.keepLoose(ctx, base, loose); err != nil {
				return nil, err
			}
		}
	} else if base != nil {
		in.Tree = base.ID()
	}
	return in, s.put(ctx, versions)
}

func (s Store) put(ctx context.Context, versions map[string]version) error {
	if len(versions) == 0 {
		return nil
	}
	held, err := s.Blobs.HasBlobs(ctx, slices.Collect(maps.Keys(versions)))
	if err != nil || len(held) == len(versions) {
		return err
	}
	blobs := map[string][]byte{}
	for id, v := range versions {
		switch {
		case held[id]:
		case len(v.content) > maxUnread && !analysed(v.path):
			blobs[id] = []byte(id)
		default:
			blobs[id] = s.Conceal(v.path, v.content)
		}
	}
	return s.Blobs.PutBlobs(ctx, blobs)
}

// keepLoose lists files in up to 64 blobs, so that one edit in a large folder rewrites one of them.
// A list is stored after its files, and so vouches for them.
func (s Store) keepLoose(ctx context.Context, tree source.Tree, files []source.File) (ids []string, err error) {
	lists := make([][]source.File, 1<<min(6, bits.Len(uint(len(files)/128))))
	for _, f := range files {
		at := int(crc32.ChecksumIEEE([]byte(f.Path)) % uint32(len(lists)))
		lists[at] = append(lists[at], f)
	}
	encoded := make([][]byte, len(lists))
	for i, list := range lists {
		encoded[i], _ = json.Marshal(list) // plain data
		ids = append(ids, journal.BlobID(encoded[i]))
	}
	held, err := s.Blobs.HasBlobs(ctx, ids)
	if err != nil {
		return nil, err
	}
	for i, list := range lists {
		if held[ids[i]] {
			continue
		}
		if err := s.keepFiles(ctx, tree, list); err != nil {
			return nil, err
		}
		if err := s.Blobs.PutBlobs(ctx, map[string][]byte{ids[i]: encoded[i]}); err != nil {
			return nil, err
		}
	}
	return ids, nil
}

func (s Store) keepFiles(ctx context.Context, tree source.Tree, files []source.File) error {
	ids := map[string]string{}
	for _, f := range files {
		if analysed(f.Path) {
			ids[f.Path] = blobID(f.Path, f.Hash)
		}
	}
	held, err := s.Blobs.HasBlobs(ctx, slices.Collect(maps.Values(ids)))
	if err != nil {
		return err
	}
	maps.DeleteFunc(ids, func(_, id string) bool { return held[id] })
	versions := map[string]version{}
	if err := tree.Read(slices.Sorted(maps.Keys(ids)), func(path string, content []byte) error {
		versions[ids[path]] = version{path, content}
		return nil
	}); err != nil {
		return err
	}
	return s.put(ctx, versions)
}
