package kernel

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/cpu"
)

// machine interprets the instructions that the convolution tiles use.
type machine struct {
	registers map[string]int
	vectors   map[string][16]float32
	equal     bool
	frame     [3]int
}

var (
	symbols = map[string]uintptr{
		"Job_Taps": unsafe.Offsetof(Job{}.Taps), "Job_Taps+8": unsafe.Offsetof(Job{}.Taps) + 8,
		"Job_Relu": unsafe.Offsetof(Job{}.Relu), "Job_Out": unsafe.Offsetof(Job{}.Out),
		"Job_RowStep": unsafe.Offsetof(Job{}.RowStep), "Job_ColStep": unsafe.Offsetof(Job{}.ColStep),
		"Job_block": unsafe.Offsetof(Job{}.block), "Job_first": unsafe.Offsetof(Job{}.first),
		"Tap_X": unsafe.Offsetof(Tap{}.X), "Tap_Rows": unsafe.Offsetof(Tap{}.Rows), "Tap_Cols": unsafe.Offsetof(Tap{}.Cols),
		"Tap_Channels": unsafe.Offsetof(Tap{}.Channels), "Tap__size": unsafe.Sizeof(Tap{}),
		"job+0": 0, "cells+8": 8, "count+16": 16,
	}
	memoryOperand = regexp.MustCompile(`^([^(]*)\((\w+)\)(?:\((\w+)\*4\))?$`)
	parsed        = map[string][]string{}
)

func constant(text string) int {
	n, _ := strconv.Atoi(text)
	return n + int(symbols[text])
}

func (m *machine) address(operand string) int {
	if parsed[operand] == nil {
		parsed[operand] = memoryOperand.FindStringSubmatch(operand)
	}
	parts := parsed[operand]
	return constant(parts[1]) + m.registers[parts[2]] + 4*m.registers[parts[3]]
}

func at[T any](m *machine, operand string) *T {
	address := m.address(operand)
	return *(**T)(unsafe.Pointer(&address))
}

func inMemory(operand string) bool { return strings.HasSuffix(operand, ")") }

func (m *machine) read(operand string) int {
	if inMemory(operand) {
		return *at[int](m, operand)
	}
	return m.registers[operand] + constant(strings.TrimPrefix(operand, "$"))
}

func (m *machine) write(operand string, v int) {
	if m.equal = v == 0; inMemory(operand) {
		*at[int](m, operand) = v
	} else {
		m.registers[operand] = v
	}
}

func (m *machine) vector(operand string) [16]float32 {
	if inMemory(operand) {
		return *at[[16]float32](m, operand)
	}
	return m.vectors[operand]
}

func (m *machine) execute(op string, args []string) {
	first, last := args[0], args[len(args)-1]
	lanes := func(f func(a, b, old float32) float32) {
		a, b, out := m.vector(first), m.vector(args[1]), m.vector(last)
		for i := range out {
			out[i] = f(a[i], b[i], out[i])
		}
		m.vectors[last] = out
	}
	switch op {
	case "MOVQ":
		m.write(last, m.read(first))
	case "MOVL":
		m.write(last, int(*at[uint32](m, first)))
	case "MOVLQSX":
		m.write(last, int(*at[int32](m, first)))
	case "CMPL":
		m.equal = uint32(m.read(first)) == *at[uint32](m, last)
	case "ADDL":
		m.write(last, int(uint32(m.read(last))+*at[uint32](m, first)))
	case "LEAQ":
		m.write(last, m.address(first))
	case "ADDQ":
		m.write(last, m.read(last)+m.read(first))
	case "SUBQ":
		m.write(last, m.read(last)-m.read(first))
	case "IMULQ", "IMUL3Q":
		m.write(last, m.read(first)*m.read(args[1]))
	case "NEGQ":
		m.write(last, -m.read(last))
	case "INCQ":
		m.write(last, m.read(last)+1)
	case "CMPQ":
		m.equal = m.read(first) == m.read(last)
	case "CMPB":
		m.equal = int(*at[byte](m, first)) == m.read(last)
	case "VMOVUPS":
		if inMemory(last) {
			*at[[16]float32](m, last) = m.vector(first)
		} else {
			m.vectors[last] = m.vector(first)
		}
	case "VBROADCASTSS":
		m.vectors[last] = [16]float32(slices.Repeat([]float32{*at[float32](m, first)}, 16))
	case "VFMADD231PS":
		lanes(FMA)
	case "VPDPWSSD":
		lanes(addPairs)
	case "VPMADDWD":
		lanes(func(a, b, _ float32) float32 { return addPairs(a, b, 0) })
	case "VPADDD":
		lanes(func(a, b, _ float32) float32 { return math.Float32frombits(math.Float32bits(a) + math.Float32bits(b)) })
	case "VMAXPS":
		lanes(func(a, b, _ float32) float32 { return choose(b > a, b, a) })
	case "VPXORD":
		lanes(func(a, b, _ float32) float32 { return math.Float32frombits(math.Float32bits(a) ^ math.Float32bits(b)) })
	case "PCALIGN", "VZEROUPPER":
	default:
		panic("unknown instruction " + op)
	}
}

// interpreted returns the routine of that name in the assembly.
func interpreted(assembly, name string) func(*Job, *Cell, int) {
	_, body, _ := strings.Cut(assembly, "TEXT ·"+name+"(SB)")
	body, _, _ = strings.Cut(body, "\n\tRET")
	lines := strings.Split(body, "\n")[1:]
	return func(job *Job, cells *Cell, count int) {
		m := &machine{registers: map[string]int{}, vectors: map[string][16]float32{}}
		var pinner runtime.Pinner
		defer pinner.Unpin()
		pinner.Pin(m)
		m.frame = [3]int{int(uintptr(unsafe.Pointer(job))), int(uintptr(unsafe.Pointer(cells))), count}
		m.registers["FP"] = int(uintptr(unsafe.Pointer(&m.frame)))
		for pc := 0; pc < len(lines); pc++ {
			switch op, args, _ := strings.Cut(strings.TrimSpace(lines[pc]), " "); {
			case op == "JNE" || op == "JEQ" || op == "JMP":
				if op == "JMP" || m.equal == (op == "JEQ") {
					pc = slices.Index(lines, args+":")
				}
			case !strings.HasSuffix(op, ":"):
				m.execute(op, strings.Split(args, ", "))
			}
		}
	}
}

func TestAVX512InAnInterpreter(t *testing.T) {
	assembly, err := os.ReadFile("gen_amd64.s")
	if err != nil {
		t.Fatal(err)
	}
	read := func(name string, t tiles) tiles {
		for i := range blockVectors {
			t.dense[i].run = interpreted(string(assembly), fmt.Sprint("dense", name, "x", i+1))
			t.depthwise[i].run = interpreted(string(assembly), fmt.Sprint("depthwise", name, "x", i+1))
			t.single[i].run = interpreted(string(assembly), fmt.Sprint("single", name, "x", i+1))
		}
		return t
	}
	s := &Set{Name: "interpreted", lanes: avx512.lanes, floats: read("AVX512", tilesAVX512)}
	for name, integers := range map[string]tiles{"IntegerAVX512": tilesIntegerAVX512, "IntegerVNNI": tilesIntegerVNNI} {
		s.integers = read(name, integers)
		checkIntegers(t, s, 25)
	}
	s.integers = tiles{}
	checkConvolve(t, s, 25)
	if !agree(s, Available()[0]) {
		t.Error("the check at start-up refuses a right set")
	}
	s.floats.dense[2] = s.floats.depthwise[2]
	if agree(s, Available()[0]) {
		t.Error("the check at start-up passes a wrong set")
	}
}

// A set that fails its check is left out, and so would escape the other tests.
func TestAVX512IsUsedWhereItRuns(t *testing.T) {
	if used := Available()[0] == avx512; used != cpu.X86.HasAVX512BW {
		t.Errorf("used is %t, on a processor where HasAVX512BW is %t", used, cpu.X86.HasAVX512BW)
	}
}
