package bert

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
)

// maxHeader is the format's own limit on the size of its header.
const maxHeader = 100 << 20

// safetensors is a file of an 8-byte length, a JSON header of that length, and the tensors' bytes.
type safetensors struct {
	file       *os.File
	start, end int64
	tensors    map[string]tensor
}

type tensor struct {
	Type    string   `json:"dtype"`
	Offsets [2]int64 `json:"data_offsets"`
}

func openSafetensors(path string) (*safetensors, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	s := &safetensors{file: file}
	if err := s.readHeader(); err != nil {
		return nil, errors.Join(fmt.Errorf("%s is not a safetensors file: %w", path, err), file.Close())
	}
	return s, nil
}

func (s *safetensors) readHeader() (err error) {
	var size uint64
	if err := binary.Read(s.file, binary.LittleEndian, &size); err != nil {
		return err
	}
	if size > maxHeader {
		return errors.New("its header is too long (is it a Git LFS pointer?)")
	}
	s.start = 8 + int64(size)
	if err := json.NewDecoder(io.LimitReader(s.file, int64(size))).Decode(&s.tensors); err != nil {
		return err
	}
	s.end, err = s.file.Seek(0, io.SeekEnd)
	return err
}

// table is a matrix on disk.
type table struct {
	file              *os.File
	name, format      string
	offset            int64
	rows, width, size int
}

// read fills into with whole rows, from one on.
func (t table) read(row int, into []float32) error {
	if row < 0 || row+len(into)/t.width > t.rows {
		return fmt.Errorf("%s: %s has no row %d", t.file.Name(), t.name, row)
	}
	raw := make([]byte, len(into)*t.size)
	if _, err := t.file.ReadAt(raw, t.offset+int64(row*t.width*t.size)); err != nil {
		return err
	}
	switch t.format {
	case "F32":
		for i := range into {
			into[i] = math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i:]))
		}
	case "BF16":
		for i := range into {
			into[i] = math.Float32frombits(uint32(binary.LittleEndian.Uint16(raw[2*i:])) << 16)
		}
	case "F16":
		for i := range into {
			// Moved into place, the bits read as the value divided by 2^112, the difference of the exponents' biases.
			half := uint32(binary.LittleEndian.Uint16(raw[2*i:]))
			into[i] = math.Float32frombits(half&0x8000<<16|half&0x7fff<<13) * 0x1p112
		}
	}
	return nil
}

// reader takes tensors from a file, and keeps the first error.
type reader struct {
	from *safetensors
	err  error
}

func (r *reader) table(name string, width int) table {
	found, ok := r.from.tensors[name]
	size := map[string]int{"F32": 4, "BF16": 2, "F16": 2}[found.Type]
	length := found.Offsets[1] - found.Offsets[0]
	switch path := r.from.file.Name(); {
	case r.err != nil:
	case !ok:
		r.err = fmt.Errorf("%s has no tensor %s", path, name)
	case size == 0:
		r.err = fmt.Errorf("%s: %s is of type %s, not F32, BF16 or F16", path, name, found.Type)
	case found.Offsets[0] < 0 || length <= 0 || found.Offsets[1] > r.from.end-r.from.start:
		r.err = fmt.Errorf("%s is cut short at %s", path, name)
	default:
		return table{r.from.file, name, found.Type, r.from.start + found.Offsets[0], int(length) / size / width, width, size}
	}
	return table{}
}

func (r *reader) matrix(name string, rows, width int) []float32 {
	t := r.table(name, width)
	if r.err == nil && t.rows != rows {
		r.err = fmt.Errorf("%s: %s does not have the size that config.json gives", t.file.Name(), name)
	}
	if r.err != nil {
		return nil
	}
	values := make([]float32, rows*width)
	r.err = t.read(0, values)
	return values
}

func (r *reader) linear(name string, in, out int) linear {
	return linear{matrix{r.matrix(name+".weight", out, in), out, in, in}, r.matrix(name+".bias", 1, out)}
}

func (r *reader) layerNorm(name string, width int, epsilon float64) layerNorm {
	return layerNorm{r.matrix(name+".weight", 1, width), r.matrix(name+".bias", 1, width), epsilon}
}
