package kernel

import (
	"math"

	"github.com/rung-ladder/rung/internal/guard"
)

const (
	// A block is the output channels that one pass over the cells computes.
	blockVectors = 3
	maxTileCells = 8
	// A chunk of cells goes through every block while its inputs are in cache.
	// Its size is whole tiles of any set.
	chunkCells = 96
	// Assembly cannot be preempted, and subnormal numbers slow it fifty times.
	// So one call takes at most this many rows over all its cells, or one tile.
	rowsInOneCall = 1 << 16
)

// Cell is one place in a convolution's output.
type Cell struct{ Row, Col int32 }

// Tap is one position of a convolution's window. For a cell it reads Channels
// values, from X[Rows[cell.Row]+Cols[cell.Col]] on. Strides, dilation, padding
// and wrapping are all in those two tables.
type Tap struct {
	X          []float32
	Rows, Cols []int32
	Channels   int
}

// Job is a convolution or matrix product whose channels are adjacent in memory.
// Each output starts at its bias and takes one fused multiply-add for each
// channel of each tap, in order.
type Job struct {
	// Taps must not be empty, nor any tap's Channels zero.
	Taps []Tap
	// Weights comes from Pack.
	Weights []float32
	Outputs int
	// Depthwise makes output i read only channel i of each tap.
	Depthwise bool
	// Integer makes each input and weight a word of two int16s, and each bias and
	// output an int32, in a float32's place. The sums are exact, and wrap.
	Integer bool
	// Relu turns results below zero into zero. It is for floats.
	Relu bool
	// A cell's outputs go to Out[cell.Row*RowStep+cell.Col*ColStep] on.
	Out              []float32
	RowStep, ColStep int

	// The state of the current pass, which the assembly reads.
	block *float32
	first int
	last  [maxTileCells]Cell

	// Guard, if set, may abandon the job between two calls to assembly.
	Guard *guard.Guard
}

// tile computes one block for count cells, a multiple of its own number.
type tile struct {
	cells int
	run   func(job *Job, cells *Cell, count int)
}

// Filter says where the weight of an output, tap and channel is: at the sum of
// each index times its step.
type Filter struct {
	Outputs, Taps, Channels          int
	OutputStep, TapStep, ChannelStep int
	Depthwise                        bool
	// Terms is 0 for floats. For integers, Channels counts words, each of which
	// holds so many channels: 1 or 2.
	Terms int
}

// PackedLen is how many elements Pack needs, for any set.
func (f Filter) PackedLen() int {
	return (f.Outputs + Slack - 1) / Slack * Slack * (f.Taps*f.Channels + 1)
}

// blockAt returns the width of the block that starts at an output. Four vectors
// go as two and two, since a block of one is the slowest.
func (s *Set) blockAt(first, outputs int) int {
	vectors := (outputs - first + s.lanes - 1) / s.lanes
	if vectors == 4 {
		return 2 * s.lanes
	}
	return min(vectors, blockVectors) * s.lanes
}

// Pack lays weights out for Convolve: for each block its biases, then a row for
// each channel of each tap. A nil bias is zero.
func (s *Set) Pack(dst []float32, f Filter, weights, bias []float32) {
	s.eachBlock(dst, f, bias, func(rows []float32, first, used, width int) {
		for tap := range f.Taps {
			for channel := range f.Channels {
				from := weights[first*f.OutputStep+tap*f.TapStep+channel*f.ChannelStep:]
				for i := range rows[:used] {
					rows[i] = from[i*f.OutputStep]
				}
				rows = rows[width:]
			}
		}
	})
}

// eachBlock writes each block's biases, and has fill write its rows, which start as zeros.
func (s *Set) eachBlock(dst []float32, f Filter, bias []float32, fill func(rows []float32, first, used, width int)) {
	for first, width := 0, 0; first < f.Outputs; first += width {
		width = s.blockAt(first, f.Outputs)
		used, block := min(width, f.Outputs-first), dst[:width*(f.Taps*f.Channels+1)]
		if clear(block); bias != nil {
			copy(block, bias[first:first+used])
		}
		fill(block[width:], first, used, width)
		dst = dst[len(block):]
	}
}

// Convolve computes the cells, whose places in Out must ascend. It may overwrite
// up to Slack elements after a cell's outputs, unless they are a listed cell's.
// It checks no bounds.
func (s *Set) Convolve(job *Job, cells []Cell) {
	rows := 1 + len(job.Taps)
	if !job.Depthwise {
		for _, tap := range job.Taps {
			rows += tap.Channels - 1
		}
	}
	last := 0
	for last+s.blockAt(last, job.Outputs) < job.Outputs {
		last += s.blockAt(last, job.Outputs)
	}
	for len(cells) > 0 {
		some := cells[:min(chunkCells, len(cells))]
		cells = cells[len(some):]
		// The last block goes first: it alone spills into the next cell.
		s.pass(job, some, last, rows)
		for first := 0; first < last; first += s.blockAt(first, job.Outputs) {
			s.pass(job, some, first, rows)
		}
	}
}

func (s *Set) pass(job *Job, cells []Cell, first, rows int) {
	width := s.blockAt(first, job.Outputs)
	block := job.Weights[first*rows:][:width*rows]
	tiles := &s.floats
	if job.Integer {
		tiles = &s.integers
	}
	t := tiles.dense[width/s.lanes-1]
	if job.Depthwise {
		t = tiles.depthwise[width/s.lanes-1]
	}
	if t.run == nil {
		passPortable(job, cells, block, first, width)
		return
	}
	job.block, job.first = &block[0], first
	whole := len(cells) - len(cells)%t.cells
	for done, most := 0, max(1, rowsInOneCall/rows/t.cells)*t.cells; done < whole; done += most {
		n := min(most, whole-done)
		t.run(job, &cells[done], n)
		job.Guard.Did(n * len(block))
	}
	switch rest := len(cells) - whole; {
	case rest == 0:
	case rest <= max(1, t.cells/4) && !job.Depthwise:
		tiles.single[width/s.lanes-1].run(job, &cells[whole], rest)
		job.Guard.Did(rest * len(block))
	default:
		for i := range t.cells {
			job.last[i] = cells[min(whole+i, len(cells)-1)]
		}
		t.run(job, &job.last[0], t.cells)
		job.Guard.Did(t.cells * len(block))
	}
}

func passPortable(job *Job, cells []Cell, block []float32, first, width int) {
	multiplyAdd := FMA
	if job.Integer {
		multiplyAdd = addPairs
	}
	for _, cell := range cells {
		job.Guard.Did(len(block))
		sums := job.Out[int(cell.Row)*job.RowStep+int(cell.Col)*job.ColStep+first:][:width]
		weights := block[copy(sums, block):]
		for _, tap := range job.Taps {
			xs := tap.X[tap.Rows[cell.Row]+tap.Cols[cell.Col]:]
			if job.Depthwise {
				for i := range sums {
					sums[i] = multiplyAdd(xs[first+i], weights[i], sums[i])
				}
				weights = weights[width:]
				continue
			}
			for _, x := range xs[:tap.Channels] {
				for i := range sums {
					sums[i] = multiplyAdd(x, weights[i], sums[i])
				}
				weights = weights[width:]
			}
		}
		for i, sum := range sums {
			if job.Relu && sum < 0 {
				sums[i] = 0
			}
		}
	}
}

// FMA returns x*y + z, rounded once.
//
// The product is exact in float64, but the sum may round onto a point halfway
// between two float32s. Rounding it to odd keeps it on its own side.
func FMA(x, y, z float32) float32 {
	product := float64(x) * float64(y)
	sum := product + float64(z)
	bits := math.Float64bits(sum)
	if bits&(1<<28-1) != 0 {
		return float32(sum)
	}
	part := sum - product
	switch lost := (product - (sum - part)) + (float64(z) - part); {
	case lost > 0 && sum > 0, lost < 0 && sum < 0:
		bits++
	case lost > 0 && sum < 0, lost < 0 && sum > 0:
		bits--
	}
	return float32(math.Float64frombits(bits))
}
