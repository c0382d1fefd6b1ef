package rawjson

import (
	"encoding/json"
	"strings"
	"testing"
)

const sample = ` {"a" : [0,-0.5e+3,12E4,true,false,null,[],{ }],"b":[[10,-2],[0,[]],[[[[[[[[-0]]]]]]]]],"c":[[3,40],[0,-5]],` +
	`"d":[0,30,1,19,0,43,1,22,0,41,100,24,0,39,1,2500,0,0,9,1,26,0,37,1,27,0,37,1],"a long enough key\"":"é\u00Af\n, and a long value"} `

func agree(t *testing.T, text []byte) {
	if got, want := Valid(text), json.Valid(text); got != want {
		t.Fatalf("Valid(%.200q) = %v, want %v", text, got, want)
	}
}

func TestEveryChangeOfOneByte(t *testing.T) {
	for at := range len(sample) {
		agree(t, []byte(sample[:at]))
		agree(t, []byte(sample[:at]+sample[at+1:]))
		for c := range 256 {
			changed := []byte(sample)
			changed[at] = byte(c)
			agree(t, changed)
		}
	}
}

func TestEveryShortListOfIntegers(t *testing.T) {
	var extend func(text string)
	extend = func(text string) {
		if agree(t, []byte(text)); len(text) < 8 {
			for _, c := range "[],-07" {
				extend(text + string(c))
			}
		}
	}
	extend("[")
}

func TestEveryShortRunInsideALongList(t *testing.T) {
	var extend func(run string)
	extend = func(run string) {
		for lead := stretch - 4; lead < stretch+8; lead++ { // so that it falls on each edge of a word
			start := "[" + strings.Repeat("1", lead) + run
			agree(t, []byte(start+"]"))
			agree(t, []byte(start+"2,3,45,6,7]"))
		}
		if len(run) < 5 {
			for _, c := range "[],-07" {
				extend(run + string(c))
			}
		}
	}
	extend("")
}

func FuzzValid(f *testing.F) {
	f.Add([]byte(sample))
	for _, depth := range []int{maxDepth, maxDepth + 1} {
		f.Add([]byte(strings.Repeat("[", depth) + strings.Repeat("]", depth)))
	}
	f.Fuzz(agree)
}

// BenchmarkValid is what checking a call's output costs, beside encoding/json.
func BenchmarkValid(b *testing.B) {
	view := []byte(`{"mine":[` + strings.Repeat("[12,40],[7,103],", 200) + `[0,0]],"water":[` + strings.Repeat("0,30,1,19,", 400) + `0]}`)
	for name, valid := range map[string]func([]byte) bool{"rawjson": Valid, "std": json.Valid} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(view)))
			for b.Loop() {
				valid(view)
			}
		})
	}
}
