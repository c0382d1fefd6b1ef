//go:build interop

package graph

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/runtime/internal/graph/internal/onnx"
	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

func oracle(t *testing.T, args ...string) {
	t.Helper()
	out, err := exec.Command(testenv.Tool(t, "py/bin/python"), append([]string{"testdata/oracle.py"}, args...)...).CombinedOutput()
	if t.Logf("%s", out); err != nil {
		t.Fatal(err)
	}
}

func writeCase(t *testing.T, path string, file []byte, inputs []*tensor.Tensor) {
	var b builder
	for _, in := range inputs {
		b.constant(in)
	}
	for suffix, data := range map[string][]byte{".onnx": file, ".case": b.file()} {
		if err := os.WriteFile(path+suffix, data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func readFile(t *testing.T, path string) []byte {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// eachCase runs the cases in dir, and hands check each output beside the expected one.
func eachCase(t *testing.T, dir string, check func(got, want *tensor.Tensor) error) int {
	paths, _ := filepath.Glob(filepath.Join(dir, "*.case"))
	for _, path := range paths {
		path = strings.TrimSuffix(path, ".case")
		t.Run(filepath.Base(path), func(t *testing.T) {
			model, err := onnx.Decode(readFile(t, path+".case"))
			if err != nil {
				t.Fatal(err)
			}
			given := map[string][]*tensor.Tensor{}
			for _, init := range model.Graph.Initializers {
				given[init.Name] = append(given[init.Name], init.Value)
			}
			got, _, err := mustLoad(t, readFile(t, path+".onnx"), fastest()).NewSession().Run(given["in"], Limits{}, Need{})
			if err != nil || len(got) != len(given["out"]) {
				t.Fatalf("%d outputs, want %d: %v", len(got), len(given["out"]), err)
			}
			for i, want := range given["out"] {
				if got[i].String() != want.String() {
					t.Errorf("output %d is %v, want %v", i, got[i], want)
				} else if err := check(got[i], want); err != nil {
					t.Errorf("output %d: %v", i, err)
				}
			}
		})
	}
	return len(paths)
}

func widened(t *tensor.Tensor) []float64 {
	values := make([]float64, t.Len())
	for i := range values {
		switch t.DType {
		case tensor.F16:
			values[i] = float64(tensor.F16ToF32(tensor.View[uint16](t)[i]))
		case tensor.BF16:
			values[i] = float64(tensor.BF16ToF32(tensor.View[uint16](t)[i]))
		case tensor.F32:
			values[i] = float64(tensor.View[float32](t)[i])
		case tensor.F64:
			values[i] = tensor.View[float64](t)[i]
		}
	}
	return values
}

func allClose(got, want *tensor.Tensor, relative, absolute float64) error {
	if !want.DType.Float() && !slices.Equal(got.Data, want.Data) {
		return fmt.Errorf("the bytes are %v, want %v", got.Data, want.Data)
	}
	wanted := widened(want)
	for i, g := range widened(got) {
		w := wanted[i]
		if g != w && (g == g || w == w) && (math.IsInf(w, 0) || !(math.Abs(g-w) <= absolute+relative*math.Abs(w))) {
			return fmt.Errorf("element %d of %v is %g, want %g", i, got, g, w)
		}
	}
	return nil
}

// closeAtScale allows for sums that another order of adding rounds differently.
func closeAtScale(got, want *tensor.Tensor) error {
	values := append(widened(want), 1)
	return allClose(got, want, 0, 1e-4*max(slices.Max(values), -slices.Min(values)))
}

func TestInteropNodeTests(t *testing.T) {
	dir := t.TempDir()
	oracle(t, append([]string{"nodes", dir}, Operators()...)...)
	// This one's expected values were rounded to f16 at each step of a softmax, and ours only at its end.
	rough := t.TempDir()
	for _, suffix := range []string{".onnx", ".case"} {
		name := "test_attention_4d_causal_fp16_expanded" + suffix
		if err := os.Rename(filepath.Join(dir, name), filepath.Join(rough, name)); err != nil {
			t.Fatal(err)
		}
	}
	n := eachCase(t, rough, func(got, want *tensor.Tensor) error { return allClose(got, want, 2e-3, 1e-7) })
	// The tolerances are those of the onnx package's own runner.
	n += eachCase(t, dir, func(got, want *tensor.Tensor) error {
		if want.DType == tensor.BF16 {
			return allClose(got, want, 0x1p-6, 1e-7)
		}
		return allClose(got, want, 1e-3, 1e-7)
	})
	if t.Logf("ran %d node tests", n); n < 1350 {
		t.Error("that is too few")
	}
}

func TestInteropGraphsAgreeWithOnnxruntime(t *testing.T) {
	dir, count := t.TempDir(), long(600, 5000)
	for seed := range count {
		file, inputs := randomGraph(t, uint64(seed))
		writeCase(t, filepath.Join(dir, fmt.Sprint(seed)), file, inputs)
	}
	for _, name := range sharedModels {
		file := readModel(t, name)
		writeCase(t, filepath.Join(dir, name), file, boards(rand.New(rand.NewPCG(1, 1)), mustLoad(t, file, fastest()), 30, 44))
	}
	oracle(t, "run", dir)
	if n := eachCase(t, dir, closeAtScale); n != count+len(sharedModels) {
		t.Errorf("ran %d graphs", n)
	}
}

func TestInteropSubgraphsAndTreesAgreeWithOnnxruntime(t *testing.T) {
	dir, cases := t.TempDir(), workedCases()
	for _, c := range cases {
		file, inputs := c.file()
		writeCase(t, filepath.Join(dir, c.name), file, inputs)
	}
	count := long(30, 600)
	for seed := range uint64(count) {
		file, inputs := nestedGraph(t, seed)
		writeCase(t, filepath.Join(dir, fmt.Sprint("nested ", seed)), file, inputs)
		file, inputs = randomForest(seed, 5, 4, 20)
		writeCase(t, filepath.Join(dir, fmt.Sprint("forest ", seed)), file, inputs)
	}
	oracle(t, "run", dir)
	if n := eachCase(t, dir, closeAtScale); n != len(cases)+2*count {
		t.Errorf("ran %d graphs", n)
	}
}

func TestInteropArm64GivesTheSameBits(t *testing.T) {
	qemu, err := exec.LookPath("qemu-aarch64")
	if err != nil || runtime.GOOS != "linux" {
		testenv.Skip(t, "qemu-aarch64 is missing; install qemu-user")
	}
	cmd := exec.Command("go", "test", "-exec", qemu, "-run", "EveryMachine|Convolve|EverySet|FMA|EdgeCases", ".", "./internal/kernel")
	cmd.Env = append(os.Environ(), "GOARCH=arm64")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}
