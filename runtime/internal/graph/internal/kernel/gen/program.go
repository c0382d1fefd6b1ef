package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// value is one step of an elementwise function.
type value struct {
	op   string
	args []*value
	// A constant has its bits. An input or parameter has its name.
	bits uint32
	name string
}

var p, q, r = &value{op: "param", name: "p"}, &value{op: "param", name: "q"}, &value{op: "param", name: "r"}

func step(op string, args ...*value) *value { return &value{op: op, args: args} }

func raw(bits uint32) *value { return &value{op: "const", bits: bits} }
func num(x float32) *value   { return raw(math.Float32bits(x)) }

func add(a, b *value) *value { return step("add", a, b) }
func sub(a, b *value) *value { return step("sub", a, b) }
func mul(a, b *value) *value { return step("mul", a, b) }
func div(a, b *value) *value { return step("div", a, b) }
func sqrt(a *value) *value   { return step("sqrt", a) }
func and(a, b *value) *value { return step("and", a, b) }
func xor(a, b *value) *value { return step("xor", a, b) }

// lower and higher give b on a tie, or if either is NaN.
func lower(a, b *value) *value  { return step("lower", a, b) }
func higher(a, b *value) *value { return step("higher", a, b) }

// less and ordered (not NaN) are conditions, for pick.
func less(a, b *value) *value               { return step("less", a, b) }
func ordered(a *value) *value               { return step("ordered", a) }
func pick(condition, yes, no *value) *value { return step("pick", condition, yes, no) }

// toExponent shifts a's low bits into the exponent's place.
func toExponent(a *value) *value { return step("exponent", a) }

// integer is the int32 that has a's bits.
func integer(a *value) *value { return step("integer", a) }

// uniform values are the same in every lane, and are loaded where they are used.
func (v *value) uniform() bool { return v.op == "const" || v.op == "param" }

// A function runs as several interleaved streams, each with eight registers.
// The last register of the first two streams holds a step's uniform values.
const streamRegisters = 8

// program is a function's steps in order; the last is its result.
type program struct {
	steps    []*value
	register map[*value]int
}

func compile(def definition) *program {
	prog := &program{register: map[*value]int{}}
	lastUse := map[*value]*value{}
	var visit func(*value)
	visit = func(v *value) {
		if v.uniform() || slices.Contains(prog.steps, v) {
			return
		}
		for _, arg := range v.args {
			visit(arg)
		}
		for _, arg := range v.args {
			lastUse[arg] = v
		}
		prog.steps = append(prog.steps, v)
	}
	visit(def.body(&value{op: "input", name: "a"}, &value{op: "input", name: "b"}))

	holds := make([]*value, streamRegisters-1)
	for _, v := range prog.steps {
		release := func() {
			for i, held := range holds {
				if lastUse[held] == v {
					holds[i] = nil
				}
			}
		}
		// NEON builds these in their own register while it still reads the arguments.
		if v.op != "lower" && v.op != "higher" && v.op != "pick" {
			release()
		}
		prog.register[v] = slices.Index(holds, nil)
		holds[prog.register[v]] = v
		release()
	}
	return prog
}

// walk calls load for each uniform argument of each step, then emit for each
// stream, with the registers of the step and its arguments.
func (prog *program) walk(streams int, load func(v *value, register int), emit func(v *value, stream, dst int, args []int)) {
	for _, v := range prog.steps {
		args, spare := make([]int, len(v.args)), streamRegisters-1
		for i, arg := range v.args {
			if arg.uniform() {
				load(arg, spare)
				args[i], spare = spare, spare+streamRegisters
			}
		}
		for stream := range streams {
			for i, arg := range v.args {
				if !arg.uniform() {
					args[i] = stream*streamRegisters + prog.register[arg]
				}
			}
			emit(v, stream, stream*streamRegisters+prog.register[v], args)
		}
	}
}

func (prog *program) result(stream int) int {
	return stream*streamRegisters + prog.register[prog.steps[len(prog.steps)-1]]
}

// paramOffset is where a parameter lies among a vectorFunc's arguments.
func paramOffset(v *value) int { return 32 + 4*strings.Index("pqr", v.name) }

// pool is the constants of one assembly file.
type pool []uint32

func (c *pool) offset(bits uint32) int {
	if !slices.Contains(*c, bits) {
		*c = append(*c, bits)
	}
	return 4 * slices.Index(*c, bits)
}

// inGo spells each step in Go. Converting a product forbids fusing it.
var inGo = map[string]string{
	"add": "%s + %s", "sub": "%s - %s", "mul": "float32(%s * %s)", "div": "%s / %s",
	"sqrt":     "float32(math.Sqrt(float64(%s)))",
	"integer":  "float32(int32(math.Float32bits(%s)))",
	"and":      "math.Float32frombits(math.Float32bits(%s) & math.Float32bits(%s))",
	"xor":      "math.Float32frombits(math.Float32bits(%s) ^ math.Float32bits(%s))",
	"exponent": "math.Float32frombits(math.Float32bits(%s) << 23)",
	"lower":    "choose(%[1]s < %[2]s, %[1]s, %[2]s)", "higher": "choose(%[1]s > %[2]s, %[1]s, %[2]s)",
	"less": "%s < %s", "ordered": "!math.IsNaN(float64(%s))", "pick": "choose(%s, %s, %s)",
}

func portable() *file {
	f := new(file)
	f.line("%spackage kernel\n\nimport \"math\"\n\nconst (", header)
	for i, def := range funcs {
		f.line("// %s is %s.", def.name, def.doc)
		if i == 0 {
			f.line("%s Func = iota", def.name)
		} else {
			f.line("%s", def.name)
		}
	}
	f.line("funcCount\n)\n\nvar funcsPortable = [funcCount]func(dst, a, b []float32, p, q, r float32){")
	for _, def := range funcs {
		prog := compile(def)
		f.line("%s: func(dst, a, b []float32, p, q, r float32) {\nfor i := range dst {", def.name)
		for i, v := range prog.steps {
			if v.op == "input" {
				f.line("v%d := %s[i]", i, v.name)
				continue
			}
			var args []any
			for _, arg := range v.args {
				args = append(args, prog.spell(arg))
			}
			f.line("v%d := %s", i, fmt.Sprintf(inGo[v.op], args...))
		}
		f.line("dst[i] = v%d\n}\n},", len(prog.steps)-1)
	}
	f.line("}")
	return f
}

func (prog *program) spell(v *value) string {
	switch x := math.Float32frombits(v.bits); {
	case v.op == "param":
		return v.name
	case v.op != "const":
		return fmt.Sprint("v", slices.Index(prog.steps, v))
	case v.bits == 1<<31 || x != x:
		return fmt.Sprintf("math.Float32frombits(%#x)", v.bits)
	default:
		return fmt.Sprint(x)
	}
}
