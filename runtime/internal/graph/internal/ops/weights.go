package ops

import (
	"sync"

	"github.com/rung-ladder/rung/runtime/internal/graph/internal/kernel"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// Weights keeps a graph's constant filters packed, for all its sessions. Its
// room follows the constants' size; a filter that finds none is packed at each use.
type Weights struct {
	mu       sync.Mutex
	constant map[*tensor.Tensor]bool
	packed   map[filters][]float32
	room     int
}

// NewWeights takes the tensors that never change.
func NewWeights(constants []*tensor.Tensor) *Weights {
	w := &Weights{constant: map[*tensor.Tensor]bool{nil: true}, packed: map[filters][]float32{}, room: 1 << 20}
	for _, t := range constants {
		switch {
		case w.constant[t]:
		case t.DType == tensor.F32:
			w.room += t.Len() * 3 / 2
		case isByte(t.DType):
			w.room += t.Len()
		}
		w.constant[t] = true
	}
	return w
}

// filters is count filters of one shape, one after another in weights and bias.
type filters struct {
	kernel.Filter
	weights, bias *tensor.Tensor
	count         int
	// zeros are the zero points of 8-bit weights. Each filter takes the next so many, going round.
	zeros     *tensor.Tensor
	zerosEach int
}

func (f filters) pack(set *kernel.Set, dst []float32, i int) {
	var bias []float32
	if f.bias != nil {
		bias = tensor.View[float32](f.bias)[i*f.Outputs:]
	}
	first := i * f.Outputs * f.Taps * f.Channels
	if f.Terms == 0 {
		set.Pack(dst, f.Filter, tensor.View[float32](f.weights)[first:], bias)
		return
	}
	weights, zeros := BytesOf(f.weights), BytesOf(f.zeros)
	if weights.Data = weights.Data[first*f.Terms:]; f.zeros != nil {
		zeros.Data = zeros.Data[i*f.zerosEach%len(zeros.Data):][:f.zerosEach]
	}
	set.PackIntegers(dst, f.Filter, weights, zeros, bias)
}

// kept returns all the filters packed, or nil if they vary or there is no room.
func (e *Env) kept(f filters) []float32 {
	w := e.Weights
	if w == nil || !w.constant[f.weights] || !w.constant[f.bias] || !w.constant[f.zeros] {
		return nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	packed, size := w.packed[f], f.PackedLen()
	if packed == nil && f.count*size <= w.room {
		packed = kernel.Aligned(f.count * size)
		for i := range f.count {
			f.pack(e.Kernels, packed[i*size:], i)
		}
		w.packed[f], w.room = packed, w.room-len(packed)
	}
	return packed
}

// packed returns one filter, from those kept or else packed into scratch.
func (e *Env) packed(f filters, kept []float32, i int, scratch *tensor.Tensor) []float32 {
	if kept != nil {
		return kept[i*f.PackedLen():]
	}
	f.pack(e.Kernels, tensor.View[float32](scratch), i)
	return tensor.View[float32](scratch)
}
