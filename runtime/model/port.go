package model

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/rung-ladder/rung/internal/inference"
	"github.com/rung-ladder/rung/runtime/internal/adapter"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// port is an input or output as the manifest declares it.
type port struct {
	name    string
	dtype   tensor.DType
	shape   []dim
	adapter *adapter.Program // of an input
}

func find(ports []port, name string) int {
	return slices.IndexFunc(ports, func(p port) bool { return p.name == name })
}

// dim is a fixed size, or a name. In bindings it is both.
type dim struct {
	size int
	name string
}

func (d dim) String() string {
	if d.name != "" {
		return d.name
	}
	return strconv.Itoa(d.size)
}

// bindings are the sizes that names have taken so far in one turn.
type bindings []dim

// check compares a tensor with its declaration, and binds the names that are new.
func (b *bindings) check(p port, t *tensor.Tensor) error {
	fits := t.DType == p.dtype && len(t.Shape) == len(p.shape)
	for i := 0; fits && i < len(p.shape); i++ {
		d, size := p.shape[i], t.Shape[i]
		if d.name == "" {
			fits = d.size == size
		} else if was := b.bind(d.name, size); was != size {
			return fmt.Errorf("%q is %v, but is declared %v%v, and %s is already %d", p.name, t, p.dtype, p.shape, d.name, was)
		}
	}
	if !fits {
		return fmt.Errorf("%q is %v, but is declared %v%v", p.name, t, p.dtype, p.shape)
	}
	return nil
}

func (b *bindings) bind(name string, size int) int {
	for _, d := range *b {
		if d.name == name {
			return d.size
		}
	}
	*b = append(*b, dim{size, name})
	return size
}

// export names the tensors up to the first that is missing.
func export(ports []port, tensors []*tensor.Tensor) []inference.Tensor {
	exported := make([]inference.Tensor, 0, len(tensors))
	for i, t := range tensors {
		if t == nil {
			break
		}
		data := t.Data
		if data == nil {
			data = []byte{}
		}
		exported = append(exported, inference.Tensor{Name: ports[i].name, DType: t.DType.String(), Shape: append([]int{}, t.Shape...), Data: data})
	}
	return exported
}
