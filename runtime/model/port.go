package model

import (
	"fmt"
	"slices"

	"github.com/rung-ladder/rung/internal/inference"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

func find(ports []tensor.Port, name string) int {
	return slices.IndexFunc(ports, func(p tensor.Port) bool { return p.Name == name })
}

// bindings are the sizes that names have taken so far in one turn.
type bindings []tensor.Dim

// check compares a tensor with its declaration, and binds the names that are new.
func (b *bindings) check(p tensor.Port, t *tensor.Tensor) error {
	fits := t.DType == p.DType && len(t.Shape) == len(p.Shape)
	for i := 0; fits && i < len(p.Shape); i++ {
		d, size := p.Shape[i], t.Shape[i]
		if d.Name == "" {
			fits = d.Size == size
		} else if was := b.bind(d.Name, size); was != size {
			return fmt.Errorf("%q is %v, but is declared %v%v, and %s is already %d", p.Name, t, p.DType, p.Shape, d.Name, was)
		}
	}
	if !fits {
		return fmt.Errorf("%q is %v, but is declared %v%v", p.Name, t, p.DType, p.Shape)
	}
	return nil
}

func (b *bindings) bind(name string, size int) int {
	for _, d := range *b {
		if d.Name == name {
			return d.Size
		}
	}
	*b = append(*b, tensor.Dim{Size: size, Name: name})
	return size
}

// export names the tensors up to the first that is missing.
func export(ports []tensor.Port, tensors []*tensor.Tensor) []inference.Tensor {
	exported := make([]inference.Tensor, 0, len(tensors))
	for i, t := range tensors {
		if t == nil {
			break
		}
		data := t.Data
		if data == nil {
			data = []byte{}
		}
		exported = append(exported, inference.Tensor{Name: ports[i].Name, DType: t.DType.String(), Shape: append([]int{}, t.Shape...), Data: data})
	}
	return exported
}
