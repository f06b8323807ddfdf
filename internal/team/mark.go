package team

import (
	"context"
	"errors"

	"bizguard/internal/journal"
	"bizguard/internal/problem"
)

// Mark adds to a set the blobs that the latest commits need, and those of the trees with some ids.
func (r *Registry) Mark(ctx context.Context, trees []string, marked map[string]bool) error {
	mounts, err := r.mounts(ctx)
	if err != nil {
		return err
	}
	for _, id := range trees {
		more, err := r.mountsOf(ctx, id)
		if errors.Is(err, journal.ErrNoBlob) {
			continue // pruned already
		} else if err != nil {
			return err
		}
		marked["sha256:"+id], mounts = true, append(mounts, more...)
	}
	for _, m := range mounts {
		if marked[m.Manifest] {
			continue
		}
		manifest, err := r.manifest(ctx, m.Manifest)
		if cause, _ := errors.AsType[problem.Problem](err); err != nil && cause.Code != CodeSourcesMissing {
			return err
		}
		marked[m.Manifest] = true
		for path, hash := range manifest {
			marked[sourceID(path, hash)] = true
		}
	}
	return nil
}
