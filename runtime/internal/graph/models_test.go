package graph

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/runtime/internal/graph/internal/kernel"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

var sharedModels = []string{"nano", "micro", "nano-memory", "percell", "torch-depthwise", "torch-resnet", "torch-roll"}

var ceilings = Limits{Work: maxWork, MemoryBytes: maxMemoryBytes}

func readModel(t testing.TB, name string) []byte {
	t.Helper()
	file, err := os.ReadFile(testenv.Data(t, "models", name, "model.onnx"))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func mustLoad(t testing.TB, file []byte, set *kernel.Set) *Graph {
	t.Helper()
	g, err := Load(file, set.Name)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func fastest() *kernel.Set { return kernel.Available()[0] }

// boards draws planes of zeros and ones for each input.
func boards(random *rand.Rand, g *Graph, rows, cols int) (inputs []*tensor.Tensor) {
	for _, port := range g.Inputs {
		t := tensor.New(tensor.I8, 1, port.Shape[1].Size, rows, cols)
		for i := range t.Data {
			t.Data[i] = byte(random.IntN(5) / 4)
		}
		inputs = append(inputs, t)
	}
	return inputs
}

func someOf(random *rand.Rand, n, rows, cols int) (cells []tensor.Cell) {
	for range n {
		cells = append(cells, tensor.Cell{Row: random.IntN(rows), Col: random.IntN(cols)})
	}
	return cells
}

// difference compares what need asks for, bit for bit.
func difference(got, want []*tensor.Tensor, need Need) error {
	for i, w := range want {
		if got[i].String() != w.String() {
			return fmt.Errorf("output %d is %v, want %v", i, got[i], w)
		}
		e := need.of(i)
		if e == someCells && len(w.Shape) == 4 && w.Shape[0] == 1 {
			size, rows, cols := w.DType.Size(), w.Shape[2], w.Shape[3]
			for _, c := range need.Cells {
				for at := (c.Row*cols + c.Col) * size; c.Row < rows && c.Col < cols && at < len(w.Data); at += rows * cols * size {
					if !bytes.Equal(got[i].Data[at:at+size], w.Data[at:at+size]) {
						return fmt.Errorf("output %d, %v, differs at %v", i, w, c)
					}
				}
			}
		} else if e != nothing && !bytes.Equal(got[i].Data, w.Data) {
			return fmt.Errorf("output %d, %v, differs", i, w)
		}
	}
	return nil
}

// checkPaths runs a file eagerly on the portable kernels, and wants the same bits
// and charges from every kernel's plans, dense and sparse, whatever the arena held.
func checkPaths(t *testing.T, random *rand.Rand, file []byte, inputs []*tensor.Tensor) []*tensor.Tensor {
	t.Helper()
	want, wantUsage, wantErr := mustLoad(t, file, kernel.Portable).NewSession().runEager(inputs, ceilings)
	rows, cols := 1, 1
	if wantErr == nil && len(want[0].Shape) == 4 {
		rows, cols = max(1, want[0].Shape[2]), max(1, want[0].Shape[3])
	}
	first := make([]bool, len(want)+1)
	first[0] = true
	for _, set := range kernel.Available() {
		s := mustLoad(t, file, set).NewSession()
		needs := []Need{{Sparse: true, Cells: someOf(random, 2, rows, cols), Outputs: first}}
		if set != kernel.Portable {
			needs = append(needs, Need{}, needs[0], Need{Sparse: true}, Need{Sparse: true, Cells: someOf(random, 40, rows, cols)})
		}
		for _, need := range needs {
			for i := range s.arena {
				s.arena[i] = 0x7f
			}
			got, usage, err := s.Run(inputs, Limits{}, need)
			if (err == nil) != (wantErr == nil) || err == nil && usage != wantUsage {
				t.Fatalf("%s: got %+v, %v; want %+v, %v", set.Name, usage, err, wantUsage, wantErr)
			}
			if err := difference(got, want, need); err != nil {
				t.Fatalf("%s, %+v: %v", set.Name, need, err)
			}
		}
	}
	return want
}

func TestSharedModelsGiveTheSameBitsOnEveryPath(t *testing.T) {
	for _, name := range sharedModels {
		t.Run(name, func(t *testing.T) {
			random, file := rand.New(rand.NewPCG(1, 1)), readModel(t, name)
			if checkPaths(t, random, file, boards(random, mustLoad(t, file, fastest()), 17, 67)) == nil {
				t.Error("the model did not run")
			}
		})
	}
}

func TestATurnAllocatesNothing(t *testing.T) {
	for _, name := range sharedModels {
		random, g := rand.New(rand.NewPCG(2, 2)), mustLoad(t, readModel(t, name), fastest())
		s, inputs, need := g.NewSession(), boards(random, g, 24, 24), Need{Sparse: true, Cells: someOf(random, 5, 24, 24)}
		if n := testing.AllocsPerRun(3, func() {
			if _, _, err := s.Run(inputs, Limits{}, need); err != nil {
				t.Fatal(err)
			}
		}); n != 0 {
			t.Errorf("%s: %v allocations in a turn", name, n)
		}
	}
}

func BenchmarkSharedModels(b *testing.B) {
	for _, name := range sharedModels {
		random, g := rand.New(rand.NewPCG(3, 3)), mustLoad(b, readModel(b, name), fastest())
		inputs := boards(random, g, 64, 96)
		for kind, need := range map[string]Need{"dense": {}, "sparse": {Sparse: true, Cells: someOf(random, 10, 64, 96)}} {
			b.Run(name+"/"+kind, func(b *testing.B) {
				for s := g.NewSession(); b.Loop(); {
					if _, _, err := s.Run(inputs, Limits{}, need); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
