package knowledge

import (
	"cmp"
	"context"
	"slices"

	"bizguard/query/knowledge/vectors"
)

// A passage that lies near many others also lies near many queries that it does not answer. So a share of its
// closeness to its neighbours is taken off, and one that stands alone gains.
const (
	neighbours, crowdingWeight = 10, 0.4
	// maxCrowding keeps an answer that many documents repeat from being lost.
	maxCrowding = 0.08
	// maxCompared bounds the work, which grows with the square. It is above MaxLimit.
	maxCompared = 200
)

// discountCrowding corrects the closeness of the closest passages, by how they differ from their average.
func (h *Hub) discountCrowding(ctx context.Context, visible []*Passage, closeness []float64, b baseline) error {
	order := make([]int, len(visible))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(closeness[j], closeness[i]) })
	compared := make([]*Passage, min(len(order), maxCompared))
	for i := range compared {
		compared[i] = visible[order[i]]
	}
	found, err := h.Store.Vectors(ctx, h.Model.ID(), idsOf(compared))
	if err != nil {
		return err
	}
	if slices.ContainsFunc(compared, func(p *Passage) bool { return len(found[p.id]) != len(b.centre) }) {
		return errVectorsMoved
	}
	cosines := foreignCosines(compared, found)
	if slices.ContainsFunc(cosines, func(row []float64) bool { return len(row) < neighbours }) {
		return nil // too few to tell
	}
	crowding := make([]float64, len(compared))
	for i, row := range cosines {
		slices.Sort(row)
		crowding[i] = b.scale(mean(row[len(row)-neighbours:]) - blandness*vectors.Dot(b.centre, found[compared[i].id]))
	}
	usual := mean(crowding)
	for i, c := range crowding {
		closeness[order[i]] -= max(-maxCrowding, min(crowdingWeight*(c-usual), maxCrowding))
	}
	return nil
}

// foreignCosines compares each passage with those of other documents. A long document is not a crowd.
func foreignCosines(passages []*Passage, vector map[string][]float32) [][]float64 {
	rows := make([][]float64, len(passages))
	for i, p := range passages {
		for j, other := range passages[:i] {
			if p.Document != other.Document {
				cosine := vectors.Dot(vector[p.id], vector[other.id])
				rows[i], rows[j] = append(rows[i], cosine), append(rows[j], cosine)
			}
		}
	}
	return rows
}

func mean(values []float64) (sum float64) {
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}
