package onnx

import (
	"encoding/binary"
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

var dtypes = map[int64]tensor.DType{
	1: tensor.F32, 2: tensor.U8, 3: tensor.I8, 4: tensor.U16, 5: tensor.I16, 6: tensor.I32, 7: tensor.I64,
	9: tensor.Bool, 10: tensor.F16, 11: tensor.F64, 12: tensor.U32, 13: tensor.U64, 16: tensor.BF16,
}

// DType translates the number of an element type.
func DType(number int64) (tensor.DType, error) {
	if d, ok := dtypes[number]; ok {
		return d, nil
	}
	return 0, fmt.Errorf("element type %d is not supported; use bool, an integer of 8 to 64 bits or a float of 16 to 64", number)
}

// listFields are the fields in which a tensor may list its elements one by one.
var listFields = map[protowire.Number]protowire.Type{4: fixed32, 5: varint, 7: varint, 10: fixed64, 11: varint}

func (d *decoder) tensor(b []byte) *Tensor {
	var (
		t        = new(Tensor)
		shape    []int
		number   int64
		raw      []byte
		external bool
	)
	d.entry()
	for f := range d.fields(b) {
		switch f.number {
		case 1:
			shape = d.dims(f, shape)
		case 2:
			number = d.int(f)
		case 8:
			t.Name = d.name(f)
		case 9:
			raw = d.bytes(f)
		case 14:
			external = d.int(f) == 1
		}
	}
	count := d.count(t.Name, shape)
	t.Stored = int64(max(1, count))
	dtype, err := DType(number)
	switch {
	case external:
		t.Unusable = fmt.Errorf("tensor %q keeps its data in another file; run `rung pack` to inline it", t.Name)
	case err != nil:
		t.Unusable = fmt.Errorf("tensor %q: %w", t.Name, err)
	case count > len(b) || len(raw) > 0 && len(raw) != count*dtype.Size():
		d.failf("tensor %q is declared as %v%v, but its data has another size", t.Name, dtype, shape)
	case d.hold(count * dtype.Size()):
		t.Value = tensor.New(dtype, shape...)
		if copy(t.Value.Data, raw) == 0 {
			d.listed(b, t)
		}
		if dtype == tensor.Bool {
			for i, v := range t.Value.Data {
				t.Value.Data[i] = min(v, 1)
			}
		}
	}
	return t
}

func (d *decoder) dims(f field, shape []int) []int {
	d.numbers(f, varint, func(v uint64) {
		if shape = append(shape, int(v)); len(shape) > MaxRank {
			d.failf("a tensor has more than %d axes", MaxRank)
		}
	})
	return shape
}

func (d *decoder) count(name string, shape []int) int {
	count, ok := tensor.Count(shape)
	if !ok {
		d.failf("tensor %q has the impossible shape %v", name, shape)
	}
	return count
}

// listed fills t from its list fields. Each element is the low bytes of its number.
func (d *decoder) listed(b []byte, t *Tensor) {
	data, width, n := t.Value.Data, t.Value.DType.Size(), 0
	for f := range d.fields(b) {
		wire, ok := listFields[f.number]
		if !ok {
			continue
		}
		d.numbers(f, wire, func(v uint64) {
			if n*width < len(data) {
				var word [8]byte
				binary.LittleEndian.PutUint64(word[:], v)
				copy(data[n*width:], word[:width])
			}
			n++
		})
	}
	if n != t.Value.Len() {
		d.failf("tensor %q is declared as %v, but lists %d elements", t.Name, t.Value, n)
	}
}

func (d *decoder) sparse(b []byte) *Tensor {
	var shape []int
	values, indices := new(Tensor), new(Tensor)
	d.entry()
	for f := range d.fields(b) {
		switch f.number {
		case 1:
			values = d.tensor(d.bytes(f))
		case 2:
			indices = d.tensor(d.bytes(f))
		case 3:
			shape = d.dims(f, shape)
		}
	}
	if values.Unusable != nil {
		return values
	}
	if values.Value == nil || indices.Value == nil || indices.Value.DType != tensor.I64 {
		d.failf("sparse tensor %q needs values and i64 indices", values.Name)
		return values
	}
	if !d.hold(d.count(values.Name, shape) * values.Value.DType.Size()) {
		return values
	}
	dense := tensor.New(values.Value.DType, shape...)
	if !scatter(dense, values.Value, indices.Value) {
		d.failf("sparse tensor %q has indices that do not fit its values or its shape %v", values.Name, shape)
	}
	values.Value = dense
	return values
}

// scatter writes values at indices, which are offsets or rows of coordinates.
func scatter(dense, values, indices *tensor.Tensor) bool {
	bounds := dense.Shape
	if len(indices.Shape) == 1 {
		bounds = []int{dense.Len()}
	}
	at, width := tensor.View[int64](indices), dense.DType.Size()
	if len(at) != values.Len()*len(bounds) {
		return false
	}
	for i := range values.Len() {
		offset := 0
		for axis, bound := range bounds {
			index := int(at[i*len(bounds)+axis])
			if index < 0 || index >= bound {
				return false
			}
			offset = offset*bound + index
		}
		copy(dense.Data[offset*width:], values.Data[i*width:][:width])
	}
	return true
}
