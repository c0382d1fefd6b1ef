package value

import (
	"encoding/json"
	"math"
	"reflect"
	"strings"
	"testing"
	"unsafe"

	"github.com/rung-ladder/rung/runtime/internal/tensor"
)

// FuzzParse holds the parser and the writer to encoding/json.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		`{"size":[36,36],"mine":[[3,11],[4,10]],"water":{"rle":[0,11,1,2]},"to_move":true,"x":null}`,
		` [ 1 , -0 , 0.5 , 1e3 , -2E-7 , 1e300 , 9223372036854775807 , -9223372036854775808 , 18446744073709551616 ] `,
		`["", "é\u00e9\ud83d\ude00\ud83d", "\"\\\n", "` + "\xff" + `"]`,
		`[1,]`, `[,1]`, `[01,2]`, `[1,2`, `{"a":1,}`, `{"a"}`, `{1:2}`, `-`, `1.`, `.5`, `1e`, `1e999`, `tru`, `"a`, `"\x"`, "\"\n\"", `1 2`, "1\x00", ``,
		`[123456789012345678,1234567890123456789,12345678901234567890,1]`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var want, got any
		wantErr := json.Unmarshal([]byte(text), &want)
		v, err := new(Arena).Parse([]byte(text))
		if err != nil && strings.Contains(err.Error(), "nested") {
			return
		}
		if (err != nil) != (wantErr != nil) {
			t.Fatalf("got %v, but encoding/json gives %v", err, wantErr)
		}
		if err != nil {
			return
		}
		written, err := Append(nil, v, math.MaxInt)
		if err != nil || json.Unmarshal(written, &got) != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("written again it is %s (%v)", written, err)
		}
	})
}

func TestParseMemberReadsNoFurther(t *testing.T) {
	var arena Arena
	text := []byte(`{"a":{"b":1},"b":[2],"c":oops`)
	if v, err := arena.ParseMember(text, "b"); err != nil || v.Brief() != "[2]" {
		t.Errorf("b is %s (%v)", v.Brief(), err)
	}
	if _, err := arena.ParseMember(text, "d"); err == nil {
		t.Error("looking for d met no error")
	}
}

func TestDataIsAlignedAndJoinsWhenAdjacent(t *testing.T) {
	var arena Arena
	for round := range 3 {
		for n := range 200 {
			arena.Bytes(n % 7)
			if data := arena.Data(tensor.F64, n+1); uintptr(unsafe.Pointer(&data[0]))%8 != 0 {
				t.Fatalf("round %d: buffer %d is not aligned", round, n)
			}
		}
		arena.Reset()
	}
	first, second := arena.Data(tensor.I8, 3), arena.Data(tensor.I8, 5)
	if joined, ok := Join(first, second); !ok || len(joined) != 8 {
		t.Error("neighbours do not join")
	}
	if _, ok := Join(second, first); ok {
		t.Error("buffers join in the wrong order")
	}
}
