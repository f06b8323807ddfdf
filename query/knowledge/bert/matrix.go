package bert

import "gonum.org/v1/gonum/blas/gonum"

const cachedValues = 6 << 10

// matrix holds rows that start stride values apart.
type matrix struct {
	data                  []float32
	rows, columns, stride int
}

func newMatrix(rows, columns int) matrix {
	return matrix{make([]float32, rows*columns), rows, columns, columns}
}

func (m matrix) row(i int) []float32 { return m.data[i*m.stride:][:m.columns] }

// slice returns a view of some columns.
func (m matrix) slice(from, columns int) matrix {
	return matrix{m.data[from:], m.rows, columns, m.stride}
}

func (m matrix) transposed() matrix {
	t := newMatrix(m.columns, m.rows)
	for i := range m.rows {
		for j, v := range m.row(i) {
			t.data[j*t.stride+i] = v
		}
	}
	return t
}

// dots sets out[i][j] to the dot product of row i of a and row j of b. Sgemm cuts rows into short blocks, and is
// slower than whole dot products over as many rows of b as stay in the first-level cache.
func dots(a, b, out matrix) {
	block := max(1, cachedValues/b.columns)
	for from := 0; from < b.rows; from += block {
		for i := range a.rows {
			left, into := a.row(i), out.row(i)
			for j := from; j < min(from+block, b.rows); j++ {
				into[j] = gonum.Implementation{}.Sdot(a.columns, left, 1, b.row(j), 1)
			}
		}
	}
}
