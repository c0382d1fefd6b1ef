package wasm

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// everything has each kind of section and segment.
func everything() *Module {
	m := &Module{
		Types:   []FuncType{{}},
		Imports: []Import{{"env", "tick", 0}},
		Tables:  []Table{{FuncRef, Limits{Min: 4}}, {ExternRef, Limits{1, 2, true}}},
		Memory:  &Limits{1, 3, true},
		Globals: []Global{{F64, false, Code{}.Const(F64, 7)}, {FuncRef, true, Code{}.Op(RefFunc, 3)}},
		Exports: []Export{{"memory", KindMemory, 0}, {"run", KindFunc, 2}},
		Start:   new(uint32(0)),
		Elements: []Element{
			{Active, 0, 1, FuncRef, []uint32{4}}, {Passive, 0, 0, FuncRef, []uint32{Null, 0}}, {Declared, 0, 0, FuncRef, []uint32{3}},
		},
		Data: []Data{{Active, 8, []byte("hello")}, {Passive, 0, []byte("later")}},
	}
	m.AddFunc(FuncType{}, Code{}.Op(Call, 1)) // unreachable
	m.AddFunc(Signature("iI:i"), Code{}.Op(Block, Void).Op(LocalGet, 0).BrTable([]uint32{0, 0}).Op(End).
		I32(0).I32(0).I32(5).Op(MemoryInit, 1, 0).Op(Call, 5).I32(-1), I32, I32, V128)
	for range 3 {
		m.AddFunc(FuncType{}, nil)
	}
	return m
}

func TestRoundTrip(t *testing.T) {
	got, err := Decode(everything().Encode())
	if diff := cmp.Diff(everything(), got, cmpopts.EquateEmpty()); err != nil || diff != "" {
		t.Fatal(err, diff)
	}
}

func TestSignedNumbers(t *testing.T) {
	for _, n := range []int64{0, 63, 64, -64, -65, math.MaxInt32, math.MinInt32, math.MaxInt32 + 1, math.MinInt32 - 1, math.MaxInt64, math.MinInt64} {
		for _, bits := range []int{32, 64} {
			r := NewReader(Code{}.Signed(n))
			got := r.Signed(bits)
			if fits := bits == 64 || n == int64(int32(n)); fits != (r.Err() == nil) || fits && got != n {
				t.Errorf("%d in %d bits: got %d, %v", n, bits, got, r.Err())
			}
		}
	}
}

func TestDropUnreachable(t *testing.T) {
	m := everything()
	m.DropUnreachable()
	calls := slices.DeleteFunc(m.Funcs[0].Body.Decoded(), func(in Instruction) bool { return in.Op != Call })
	if len(m.Funcs) != 4 || m.Exports[1].Index != 1 || m.Elements[0].Items[0] != 3 || calls[0].Index != 4 {
		t.Errorf("got %+v", m)
	}
}

func TestRefusals(t *testing.T) {
	changed := func(change func(*Module)) []byte {
		m := everything()
		change(m)
		return m.Encode()
	}
	body := func(c Code) []byte { return changed(func(m *Module) { m.AddFunc(FuncType{}, c) }) }
	for want, binary := range map[string][]byte{
		"an empty file":                    nil,
		"the data ends too soon":           everything().Encode()[:40],
		"section 1 is unknown, repeated":   append(everything().Encode(), sectionType, 1, 0),
		"4294967295 types; the most":       []byte(Preamble + "\x01\x05\xff\xff\xff\xff\x0f"),
		"a number is too large":            []byte(Preamble + "\x01\x05\xff\xff\xff\xff\x1f"),
		"there is no global 2":             body(Code{}.Op(GlobalGet, 2)),
		"there is no local 0":              body(Code{}.Op(LocalSet, 0)),
		"there is no label 1":              body(Code{}.BrTable([]uint32{1, 0})),
		"there is no function 7":           body(Code{}.Op(Call, 7)),
		"there is no type 2":               body(Code{}.Op(Block, 2).Op(End)),
		"there is no table 2":              body(Code{}.Op(TableCopy, 0, 2)),
		"there is no data segment 2":       body(Code{}.Op(DataDrop, 2)),
		"an else has no if":                body(Code{}.Op(Else)),
		"bytes left over":                  body(Code{}.Op(End)),
		"0x12 is not in WebAssembly 2.0":   body(Code{0x12, 0}),
		"vector instruction is padded":     body(append(Code{0xfd, 0x8c, 0x00}, make([]byte, 16)...)),
		"nested more than 10000 deep":      body(slices.Repeat(Code{}.Op(Block, Void), maxNesting+1)),
		"a function of 2097154 bytes":      body(make(Code, maxBodyBytes)),
		"too many locals":                  changed(func(m *Module) { m.Funcs[0].Locals = slices.Repeat([]ValueType{I32}, maxLocals+1) }),
		"131073 table entries":             changed(func(m *Module) { m.Tables[0].Min = MaxTableEntries + 1 }),
		"65537 pages of memory":            changed(func(m *Module) { m.Memory = &Limits{Min: maxMemoryPages + 1} }),
		"100001 data segments":             changed(func(m *Module) { m.Data = make([]Data, maxSegments+1) }),
		"data segment lies outside":        changed(func(m *Module) { m.Data[0].Offset = math.MaxUint32 }),
		"element segment lies outside":     changed(func(m *Module) { m.Elements[0].Offset = 4 }),
		"initial value is not a plain con": changed(func(m *Module) { m.Globals[0].Init = Code{}.Op(GlobalGet, 0) }),
	} {
		if _, err := Decode(binary); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(everything().Encode())
	f.Fuzz(func(t *testing.T, binary []byte) {
		m, err := Decode(binary)
		if err != nil {
			return
		}
		encoded := m.Encode()
		again, err := Decode(encoded)
		if err != nil || !bytes.Equal(again.Encode(), encoded) {
			t.Fatalf("the module does not survive encoding: %v", err)
		}
		m.DropUnreachable()
		if _, err := Decode(m.Encode()); err != nil {
			t.Fatalf("after dropping functions: %v", err)
		}
	})
}
