package kernel

import "unsafe"

const square = 8

// transposeFunc moves squares of eight cells by up to eight channels, between
// cells that are cellStep bytes apart and planes that are planeStep bytes apart.
type transposeFunc func(cells, planes unsafe.Pointer, cellStep, planeStep, channels, squares int)

// Interleave sets cells[i*channels+c] to planes[c*planeStep+i] for i below n.
// It may overwrite the Slack elements that follow.
func (s *Set) Interleave(cells, planes []float32, channels, planeStep, n int) {
	interleave(s.interleave, cells, planes, channels, planeStep, n)
}

// InterleaveI8 is Interleave from bytes.
func (s *Set) InterleaveI8(cells []float32, planes []int8, channels, planeStep, n int) {
	interleave(s.interleaveI8, cells, planes, channels, planeStep, n)
}

func interleave[T int8 | float32](fast transposeFunc, cells []float32, planes []T, channels, planeStep, n int) {
	done := transpose(fast, cells, planes, channels, planeStep, n)
	for c := range channels {
		for i, v := range planes[c*planeStep:][done:n] {
			cells[(done+i)*channels+c] = float32(v)
		}
	}
}

// Deinterleave is the inverse of Interleave. It writes nothing else.
func (s *Set) Deinterleave(planes, cells []float32, channels, planeStep, n int) {
	done := transpose(s.deinterleave, cells, planes, channels, planeStep, n)
	for c := range channels {
		plane := planes[c*planeStep:][:n]
		for i := done; i < n; i++ {
			plane[i] = cells[i*channels+c]
		}
	}
}

// transpose runs fast over the whole squares and returns how many cells that was.
func transpose[T int8 | float32](fast transposeFunc, cells []float32, planes []T, channels, planeStep, n int) int {
	if fast == nil || n < square || channels == 0 {
		return 0
	}
	_, _ = cells[n*channels+square-1], planes[(channels-1)*planeStep+n-1]
	const chunk = 16 * square
	whole := n &^ (square - 1)
	for i := 0; i < whole; i += chunk {
		// The last channels go first: they alone spill into the next cell.
		for c := (channels - 1) &^ (square - 1); c >= 0; c -= square {
			fast(unsafe.Pointer(&cells[i*channels+c]), unsafe.Pointer(&planes[c*planeStep+i]),
				4*channels, int(unsafe.Sizeof(planes[0]))*planeStep, min(square, channels-c), min(chunk, whole-i)/square)
		}
	}
	return whole
}
