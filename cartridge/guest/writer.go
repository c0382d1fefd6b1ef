package guest

import "math/bits"

// A Writer builds compact JSON and places the commas itself. In an object, call
// Key before each value. The zero Writer is ready for use.
//
//	w.Key("size").Ints(rows, cols)
//	w.Key("names").BeginArray()
//	w.String("north")
//	w.EndArray()
type Writer struct {
	// Every value in buf[:n] is followed by a comma, which a closing bracket
	// overwrites. So no write has to ask what came before it.
	buf []byte
	n   int
}

func newWriter(room int) *Writer {
	return &Writer{buf: make([]byte, room)}
}

// Bytes returns what has been written, which should be one whole value.
func (w *Writer) Bytes() []byte {
	return w.buf[:max(w.n-1, 0)]
}

// reserve makes sure that size more bytes fit.
func (w *Writer) reserve(size int) {
	if w.n+size > len(w.buf) {
		w.grow(size)
	}
}

//go:noinline
func (w *Writer) grow(size int) {
	buf := make([]byte, max(2*len(w.buf), w.n+size))
	copy(buf, w.buf[:w.n])
	w.buf = buf
}

func (w *Writer) put(text string, last byte) {
	w.reserve(len(text) + 1)
	w.n += copy(w.buf[w.n:], text)
	w.buf[w.n] = last
	w.n++
}

func (w *Writer) begin(bracket byte) {
	w.reserve(1)
	w.buf[w.n] = bracket
	w.n++
}

func (w *Writer) end(bracket byte) {
	w.reserve(2)
	if w.buf[w.n-1] == ',' {
		w.n--
	}
	w.buf[w.n], w.buf[w.n+1] = bracket, ','
	w.n += 2
}

// BeginObject opens an object.
func (w *Writer) BeginObject() { w.begin('{') }

// EndObject closes an object.
func (w *Writer) EndObject() { w.end('}') }

// BeginArray opens an array.
func (w *Writer) BeginArray() { w.begin('[') }

// EndArray closes an array.
func (w *Writer) EndArray() { w.end(']') }

// Key names the next value, and returns w for writing it.
func (w *Writer) Key(name string) *Writer {
	if skipPlain(name, 0) < len(name) {
		w.String(name)
		w.buf[w.n-1] = ':'
		return w
	}
	w.reserve(len(name) + len(`"":`))
	buf := w.buf[w.n:][:len(name)+len(`"":`)]
	buf[0], buf[len(buf)-2], buf[len(buf)-1] = '"', '"', ':'
	copy(buf[1:], name)
	w.n += len(buf)
	return w
}

// Null writes null.
func (w *Writer) Null() { w.put("null", ',') }

// Bool writes true or false.
func (w *Writer) Bool(value bool) {
	if value {
		w.put("true", ',')
	} else {
		w.put("false", ',')
	}
}

// Value writes parsed JSON back as it came, and null for an absent Value.
func (w *Writer) Value(value Value) {
	if !value.Exists() {
		w.Null()
		return
	}
	w.put(value.Raw(), ',')
}

// String writes text, which must be UTF-8, as a string.
func (w *Writer) String(text string) {
	const hex = "0123456789abcdef"
	w.begin('"')
	for plain := skipPlain(text, 0); plain < len(text); plain = skipPlain(text, 0) {
		w.put(text[:plain], '\\')
		if char := text[plain]; char < ' ' {
			w.put("u00", hex[char>>4])
			w.put("", hex[char&15])
		} else {
			w.put("", char)
		}
		text = text[plain+1:]
	}
	w.put(text, '"')
	w.begin(',')
}

// numberRoom is the most that a number and its comma take.
const numberRoom = len("-9223372036854775808,")

// Int writes a number.
func (w *Writer) Int(value int) {
	w.reserve(numberRoom)
	if uint(value) < uint(len(numerals)) {
		w.n = putSmall(w.buf, w.n, value)
	} else {
		w.n = putNumber(w.buf, w.n, value)
	}
}

// Pair is Ints for two numbers, such as a row and a column, and faster.
func (w *Writer) Pair(a, b int) {
	if max(uint(a), uint(b)) >= uint(len(numerals)) {
		w.Ints(a, b)
		return
	}
	w.reserve(16)
	buf := (*[16]byte)(w.buf[w.n:])
	first, second := uint64(numerals[a])<<8|'[', uint64(numerals[b])
	middle := (bits.Len64(first) + 7) >> 3 & 7
	comma := (bits.Len64(second) - 1) &^ 7 & 63 // the place of its bits
	store64(buf[:], first)
	store64(buf[middle:], second^(','^']'|','<<8)<<comma)
	w.n += middle + comma>>3 + len("],")
}

// Ints writes an array of numbers.
func (w *Writer) Ints(values ...int) {
	w.reserve(len(values)*numberRoom + len("[],"))
	buf, n := w.buf, w.n
	buf[n] = '['
	n++
	for _, value := range values {
		if uint(value) < uint(len(numerals)) {
			n = putSmall(buf, n, value)
		} else {
			n = putNumber(buf, n, value)
		}
	}
	if len(values) > 0 {
		n--
	}
	buf[n], buf[n+1] = ']', ','
	w.n = n + 2
}

// numerals holds the digits of each small number and a comma, lowest byte first.
var numerals = func() (table [1000]uint32) {
	for number := range table {
		var text [numberRoom]byte
		putNumber(text[:], 0, number)
		table[number] = uint32(load64(text[:]))
	}
	return table
}()

// putSmall is putNumber without a branch, for the numbers in numerals.
func putSmall(buf []byte, at, value int) int {
	numeral := numerals[value]
	store32(buf[at:at+4], numeral)
	return at + (bits.Len64(uint64(numeral))+7)>>3
}

// putNumber writes a number and a comma at buf[at:], and returns where they end.
func putNumber(buf []byte, at, value int) int {
	at += len(appendInt(buf[at:at], value))
	buf[at] = ','
	return at + 1
}

func appendInt(text []byte, value int) []byte {
	size := uint64(value)
	if value < 0 {
		text, size = append(text, '-'), -size
	}
	first := len(text)
	for more := true; more; more = size > 0 {
		text, size = append(text, '0'+byte(size%10)), size/10
	}
	for low, high := first, len(text)-1; low < high; low, high = low+1, high-1 {
		text[low], text[high] = text[high], text[low]
	}
	return text
}
