package guest

import (
	"bytes"
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

// FuzzParse holds the parser and the writer to encoding/json.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		`{"a":[1,-0,2.5e+3,true,false,null],"a":{"\u00e9\ud83d\ude00\ud800":"\"\\\/\b\f\n\r\t"}}`, ` [ ] `, `"long enough for whole words é"`,
		``, `[1,]`, `{"a":1,}`, `{"a"}`, `01`, `-`, `1.`, `1e`, `tru`, `"\x"`, "\"\x01\"", `"\u12g4"`, `[] []`, `{1:2}`,
		`[9223372036854775807,9223372036854775808,-9223372036854775808,-9223372036854775809,18446744073709551616]`,
		`["N","\u004e","n","NE",7,["N"],"-",""]`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		value, err := Parse(text)
		if !utf8.ValidString(text) || strings.Count(text, "[")+strings.Count(text, "{") > maxDepth {
			return // The ABI carries only UTF-8, and the limits on depth differ.
		}
		if valid := json.Valid([]byte(text)); valid != (err == nil) {
			t.Fatalf("valid is %v, but Parse says %v", valid, err)
		}
		if err == nil {
			want := decode(t, []byte(text))
			var w Writer
			rewrite(t, &w, value, want)
			if got := decode(t, w.Bytes()); !reflect.DeepEqual(got, want) {
				t.Fatalf("came back as %s", w.Bytes())
			}
		}
	})
}

func decode(t *testing.T, text []byte) (value any) {
	dec := json.NewDecoder(bytes.NewReader(text))
	dec.UseNumber()
	if err := dec.Decode(&value); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return value
}

// rewrite copies a value through the accessors that want calls for.
func rewrite(t *testing.T, w *Writer, v Value, want any) {
	switch want := want.(type) {
	case map[string]any:
		w.BeginObject()
		for key, member := range want {
			rewrite(t, w.Key(key), v.Get(key), member)
		}
		w.EndObject()
	case []any:
		letters := ""
		w.BeginArray()
		for i, item := range v.Items {
			rewrite(t, w, item, want[i])
			letters += map[bool]string{true: "N", false: "-"}[want[i] == "N"]
		}
		w.EndArray()
		if got := v.Letters("N", '-'); got != letters {
			t.Fatalf("the letters of %s are %q", v.Raw(), got)
		}
	case string:
		text, _ := v.Text()
		w.String(text)
	case bool:
		truth, _ := v.Bool()
		w.Bool(truth)
	case json.Number:
		number, ok := v.Int(math.MinInt, math.MaxInt)
		if exact, err := want.Int64(); ok != (err == nil) || ok && exact != int64(number) {
			t.Fatalf("%s reads as %d, %v", want, number, ok)
		}
		if ok && number != 0 {
			w.Int(number)
		} else {
			w.Value(v)
		}
	default:
		w.Null()
	}
}

func drawSet(t *rapid.T) (set Bits, n int) {
	n = rapid.IntRange(1, 3000).Draw(t, "n")
	set = NewBits(n)
	for _, start := range rapid.SliceOfN(rapid.IntRange(0, n-1), 0, 40).Draw(t, "starts") {
		for i := range min(rapid.IntRange(1, 1200).Draw(t, "run"), n-start) {
			set[(start+i)>>6] ^= 1 << ((start + i) & 63)
		}
	}
	return set, n
}

func TestRunsAreCanonicalAndReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		set, n := drawSet(t)
		var want []int
		for i := range n {
			if i == 0 || set.Has(i) != set.Has(i-1) {
				want = append(want, int(set[i>>6]>>(i&63)&1), 0)
			}
			want[len(want)-1]++
		}
		var runs, plain Writer
		runs.Runs(set, n)
		plain.Ints(want...)
		if text, _ := json.Marshal(want); !bytes.Equal(runs.Bytes(), text) || !bytes.Equal(plain.Bytes(), text) {
			t.Fatalf("got %s and %s, want %s", runs.Bytes(), plain.Bytes(), text)
		}
		value, _ := Parse(string(runs.Bytes()))
		if back, ok := value.Runs(n); !ok || !slices.Equal(back, set) {
			t.Fatal("the runs read back differently")
		}
	})
}

func TestPairIsInts(t *testing.T) {
	numbers := []int{-1, 0, 9, 10, 99, 100, 999, 1000}
	var fast, plain Writer
	for _, a := range numbers {
		for _, b := range numbers {
			fast.Pair(a, b)
			plain.Ints(a, b)
		}
	}
	if !bytes.Equal(fast.Bytes(), plain.Bytes()) {
		t.Errorf("got %s", fast.Bytes())
	}
}

func TestStateRoundTrips(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		set, n := drawSet(t)
		number, big, text := rapid.Int().Draw(t, "int"), rapid.Uint64().Draw(t, "uint"), rapid.String().Draw(t, "text")
		var p Packer
		p.Int(number)
		p.Bits(set)
		p.Uint64(big)
		p.String(text)
		p.Bool(true)
		size := len(p.Packed())

		var w Writer
		w.seal(p.Packed())
		var sealed string
		if err := json.Unmarshal(w.Bytes(), &sealed); err != nil {
			t.Fatal(err)
		}
		packed, ok := unseal(sealed)
		u := NewUnpacker(packed[:size])
		if !ok || u.Int(number, number) != number || !slices.Equal(u.Bits(n), set) || u.Uint64() != big || u.String() != text || !u.Bool() || !u.Done() {
			t.Fatal("the state read back differently")
		}

		short := NewUnpacker(packed[:rapid.IntRange(0, size-1).Draw(t, "cut")])
		_, _, _, _, _ = short.Int(number, number), short.Bits(n), short.Uint64(), short.String(), short.Bool()
		if short.Done() {
			t.Fatal("a state that was cut short passed")
		}
	})
}

func TestRandIsSplitmix64(t *testing.T) {
	var random Rand
	if a, b := random.Next(), random.Next(); a != 0xE220A8397B1DCDAF || b != 0x6E789E6AA1B965F4 {
		t.Errorf("got %X, %X", a, b)
	}
}

func TestGrid(t *testing.T) {
	for text, want := range map[string]string{
		`[".#.","#.x"]`:  `[".#.","#.x"]`,
		`[".#."]`:        "MAP_BAD_SHAPE: the grid must be a list of 2 strings, one for each row",
		`["...","...."]`: "MAP_BAD_SHAPE: row 1 has 4 squares, not 3",
		`["...",7]`:      "MAP_BAD_SHAPE: row 1 has 0 squares, not 3",
		`["..é","..."]`:  `MAP_BAD_SHAPE: (0, 2) is "é", which is none of .#x`,
	} {
		value, _ := Parse(text)
		var w Writer
		sets, err := value.Grid(2, 3, ".#x")
		if err == nil {
			w.Grid(2, 3, ".#x", sets[1:]...)
		}
		if string(w.Bytes()) != want && (err == nil || err.Error() != want) {
			t.Errorf("%s: got %s, %v", text, w.Bytes(), err)
		}
	}
}
