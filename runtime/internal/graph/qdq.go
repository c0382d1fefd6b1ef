package graph

import "slices"

// joinDequantized lets a product of two dequantised tensors read their integers.
// It looks only at the file's structure, so it does the same on every machine.
func (g *Graph) joinDequantized() {
	makers := map[int]*node{}
	padded := func(in []int) []int { return slices.Concat(in, []int{absent})[:3] }
	for i := range g.nodes {
		n := &g.nodes[i]
		if n.Node == nil {
			continue
		}
		if len(n.in) >= 2 && makers[n.in[0]] != nil && makers[n.in[1]] != nil {
			first, second := makers[n.in[0]], makers[n.in[1]]
			if joined := n.Dequantizing(first.Node, second.Node); joined != nil {
				n.Node, n.in = joined, slices.Concat(padded(n.in), padded(first.in), padded(second.in))
			}
		}
		makers[n.out[0]] = n
	}
}
