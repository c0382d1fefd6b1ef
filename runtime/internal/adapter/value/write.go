package value

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
)

// ErrTooLarge says that a value's JSON passes a limit of length or depth.
var ErrTooLarge = errors.New("the value is too large or too deep to write")

// Append appends v as compact JSON, and gives up once out is longer than
// limit. NaN and the infinities are null.
func Append(out []byte, v Value, limit int) ([]byte, error) {
	w := writer{out, limit}
	if !w.value(v, 0) {
		return w.out, ErrTooLarge
	}
	return w.out, nil
}

// Brief returns the start of v's JSON, for a message.
func (v Value) Brief() string {
	const most = 40
	if v.kind == Tensor {
		return "a tensor " + v.Tensor().String()
	}
	out, err := Append(nil, v, most)
	if err != nil {
		return strings.ToValidUTF8(string(out[:min(len(out), most)]), "") + "..."
	}
	return string(out)
}

type writer struct {
	out   []byte
	limit int
}

func (w *writer) value(v Value, depth int) bool {
	if depth > MaxDepth {
		return false
	}
	switch v.kind {
	case Null:
		w.out = append(w.out, "null"...)
	case Bool:
		w.out = strconv.AppendBool(w.out, v.Truthy())
	case Int, Float:
		w.out = appendNumber(w.out, v)
	case String:
		w.string(v.Text())
	case Array:
		w.out = append(w.out, '[')
		for i, item := range v.Items() {
			if w.comma(i); !w.value(item, depth+1) {
				return false
			}
		}
		w.out = append(w.out, ']')
	case Object:
		w.out = append(w.out, '{')
		for i, member := range v.Members() {
			w.comma(i)
			w.string(member.Key.Text())
			if w.out = append(w.out, ':'); !w.value(member.Value, depth+1) {
				return false
			}
		}
		w.out = append(w.out, '}')
	case Tensor:
		return w.tensor(v)
	}
	return len(w.out) <= w.limit
}

func (w *writer) comma(i int) {
	if i > 0 {
		w.out = append(w.out, ',')
	}
}

func (w *writer) string(text string) {
	if len(text) > w.limit {
		text = text[:w.limit] // It is too long either way.
	}
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' }) {
		quoted, _ := json.Marshal(text) // A string always encodes.
		w.out = append(w.out, quoted...)
		return
	}
	w.out = append(append(append(w.out, '"'), text...), '"')
}

func (w *writer) tensor(v Value) bool {
	t := v.Tensor()
	if len(t.Data) > w.limit {
		return false
	}
	w.out = append(w.out, `{"tensor":{"dtype":"`+t.DType.String()+`","shape":[`...)
	for i, size := range t.Shape {
		w.comma(i)
		w.out = strconv.AppendInt(w.out, int64(size), 10)
	}
	w.out = append(w.out, `],"data":"`...)
	w.out = append(base64.StdEncoding.AppendEncode(w.out, t.Data), `"}}`...)
	return len(w.out) <= w.limit
}

// appendNumber appends the shortest text that reads back as the number v.
func appendNumber(out []byte, v Value) []byte {
	if n, ok := v.Whole(); ok {
		return strconv.AppendInt(out, n, 10)
	}
	switch size := math.Abs(v.Float()); {
	case size < 0x1p63:
		return strconv.AppendFloat(out, v.Float(), 'f', -1, 64)
	case size <= math.MaxFloat64:
		out = strconv.AppendFloat(out, v.Float(), 'e', -1, 64)
		sign := bytes.LastIndexByte(out, '+')
		return slices.Delete(out, sign, sign+1)
	}
	return append(out, "null"...)
}
