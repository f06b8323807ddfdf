package bert

import (
	"errors"
	"math"
	"slices"
)

type layer struct {
	query, key, value, mix, up, down linear
	attentionNorm, outputNorm        layerNorm
}

// Embed returns the vector of a text, not scaled to any length. Text past the model's limit of tokens is ignored.
func (m *Model) Embed(text string) ([]float32, error) {
	x, err := m.input(m.tokenizer.encode(text, m.MaxTokens))
	if err != nil {
		return nil, err
	}
	for i, l := range m.layers {
		wanted := x
		if m.FirstToken && i == len(m.layers)-1 {
			wanted.rows = 1
		}
		x = l.forward(wanted, x, m.Heads)
	}
	mean := make([]float32, m.Width)
	for i := range x.rows {
		for j, v := range x.row(i) {
			mean[j] += v / float32(x.rows)
		}
	}
	return mean, nil
}

func (m *Model) input(tokens []int) (matrix, error) {
	x, positions, tokenType := newMatrix(len(tokens), m.Width), newMatrix(len(tokens), m.Width), make([]float32, m.Width)
	err := errors.Join(m.positions.read(m.firstPosition(), positions.data), m.tokenType.read(0, tokenType))
	for i := 0; i < len(tokens) && err == nil; i++ {
		err = m.words.read(tokens[i], x.row(i))
		add(x.row(i), tokenType)
	}
	m.norm.ofSum(x, positions)
	return x, err
}

// forward returns the layer's output for the wanted rows, which attend to all.
func (l layer) forward(wanted, all matrix, heads int) matrix {
	queries, keys, values := l.query.apply(wanted), l.key.apply(all), l.value.apply(all).transposed()
	size := all.columns / heads
	attended, weights := newMatrix(wanted.rows, all.columns), newMatrix(wanted.rows, all.rows)
	for from := 0; from < all.columns; from += size {
		dots(queries.slice(from, size), keys.slice(from, size), weights)
		for i := range weights.rows {
			softmax(weights.row(i), 1/math.Sqrt(float64(size)))
		}
		dots(weights, matrix{values.data[from*values.stride:], size, all.rows, values.stride}, attended.slice(from, size))
	}
	x := l.mix.apply(attended)
	l.attentionNorm.ofSum(x, wanted)
	inner := l.up.apply(x)
	for i, v := range inner.data {
		inner.data[i] = v / 2 * float32(1+math.Erf(float64(v)/math.Sqrt2))
	}
	out := l.down.apply(inner)
	l.outputNorm.ofSum(out, x)
	return out
}

type linear struct {
	weight matrix
	bias   []float32
}

func (l linear) apply(x matrix) matrix {
	out := newMatrix(x.rows, l.weight.rows)
	dots(x, l.weight, out)
	for i := range out.rows {
		add(out.row(i), l.bias)
	}
	return out
}

type layerNorm struct {
	weight, bias []float32
	epsilon      float64
}

// ofSum replaces each row of x with the normalised sum of it and the residual's row.
func (n layerNorm) ofSum(x, residual matrix) {
	for i := range x.rows {
		row := x.row(i)
		add(row, residual.row(i))
		var sum, squares float64
		for _, v := range row {
			sum, squares = sum+float64(v), squares+float64(v)*float64(v)
		}
		mean := sum / float64(len(row))
		scale := 1 / math.Sqrt(squares/float64(len(row))-mean*mean+n.epsilon)
		for j, v := range row {
			row[j] = float32((float64(v)-mean)*scale)*n.weight[j] + n.bias[j]
		}
	}
}

func softmax(row []float32, scale float64) {
	highest, sum := slices.Max(row), float32(0)
	for i, v := range row {
		row[i] = float32(math.Exp(float64(v-highest) * scale))
		sum += row[i]
	}
	for i := range row {
		row[i] /= sum
	}
}

func add(to, from []float32) {
	for i, v := range from {
		to[i] += v
	}
}
