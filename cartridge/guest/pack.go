package guest

// A Packer writes a match's state compactly. The bytes need no version, as
// only the build that wrote them reads them. The zero Packer is ready for use.
type Packer struct {
	buf []byte
}

// Packed returns what has been written.
func (p *Packer) Packed() []byte { return p.buf }

// Uint64 writes a number in one byte for each seven bits that it needs.
func (p *Packer) Uint64(value uint64) {
	for ; value >= 0x80; value >>= 7 {
		p.buf = append(p.buf, byte(value)|0x80)
	}
	p.buf = append(p.buf, byte(value))
}

// Int writes a number, in fewer bytes the nearer it is to zero.
func (p *Packer) Int(value int) {
	p.Uint64(uint64(value<<1 ^ value>>63))
}

// Bool writes true or false.
func (p *Packer) Bool(value bool) {
	if value {
		p.Uint64(1)
	} else {
		p.Uint64(0)
	}
}

// String writes text and its length.
func (p *Packer) String(text string) {
	p.Uint64(uint64(len(text)))
	p.buf = append(p.buf, text...)
}

// Bytes writes a length and returns that many zero bytes for the caller to
// fill before it next uses p. It is the fast way to write a long list.
func (p *Packer) Bytes(length int) []byte {
	p.Uint64(uint64(length))
	return p.extend(length)
}

func (p *Packer) extend(length int) []byte {
	p.buf = append(p.buf, make([]byte, length)...)
	return p.buf[len(p.buf)-length:]
}

// Bits writes a set, but not its size. Empty words take one bit each.
func (p *Packer) Bits(set Bits) {
	marks := (len(set) + 7) / 8
	room := p.extend(marks + 8*len(set))
	used := marks
	for i, word := range set {
		if word != 0 {
			room[i>>3] |= 1 << (i & 7)
			store64(room[used:used+8], word)
			used += 8
		}
	}
	p.buf = p.buf[:len(p.buf)-len(room)+used]
}

// An Unpacker reads what a [Packer] wrote, in the same order. It never fails
// midway: once something is missing or out of its range, each read gives the
// lowest value allowed, and the call is then refused as BAD_STATE.
type Unpacker struct {
	buf []byte
	at  int
	bad bool
}

// NewUnpacker returns a reader of packed bytes, for tests of a game's Unpack.
func NewUnpacker(packed []byte) *Unpacker {
	return &Unpacker{buf: packed}
}

// Done reports whether all was read and nothing was wrong.
func (u *Unpacker) Done() bool {
	return !u.bad && u.at == len(u.buf)
}

// Require marks the state as bad unless ok. It reports whether all is well so far.
func (u *Unpacker) Require(ok bool) bool {
	if !ok {
		u.bad, u.at = true, len(u.buf)
	}
	return !u.bad
}

// Uint64 reads what Packer.Uint64 wrote.
func (u *Unpacker) Uint64() (value uint64) {
	for shift := 0; shift < 64 && u.at < len(u.buf); shift += 7 {
		next := u.buf[u.at]
		u.at++
		value |= uint64(next&0x7f) << (shift & 63)
		if next < 0x80 {
			return value
		}
	}
	u.Require(false)
	return 0
}

// Int reads what Packer.Int wrote, which must be from low to high.
func (u *Unpacker) Int(low, high int) int {
	folded := u.Uint64()
	value := int(folded>>1) ^ -int(folded&1)
	if !u.Require(low <= value && value <= high) {
		return low
	}
	return value
}

// Bool reads what Packer.Bool wrote.
func (u *Unpacker) Bool() bool {
	value := u.Uint64()
	return u.Require(value <= 1) && value == 1
}

// String reads what Packer.String wrote.
func (u *Unpacker) String() string {
	return string(u.Bytes())
}

// Bytes reads what was put into the result of Packer.Bytes.
func (u *Unpacker) Bytes() []byte {
	return u.take(u.Uint64())
}

func (u *Unpacker) take(length uint64) []byte {
	if !u.Require(length <= uint64(len(u.buf)-u.at)) {
		return nil
	}
	start := u.at
	u.at += int(length)
	return u.buf[start:u.at:u.at]
}

// Bits reads what Packer.Bits wrote for a set of the numbers below n.
func (u *Unpacker) Bits(n int) Bits {
	set := NewBits(n)
	marks := u.take(uint64(len(set)+7) / 8)
	buf, at := u.buf, u.at
	for i, mark := range marks {
		for index := i << 3; mark != 0; index, mark = index+1, mark>>1 {
			if mark&1 == 0 {
				continue
			}
			if index >= len(set) || at+8 > len(buf) {
				u.Require(false)
				return NewBits(n)
			}
			set[index] = load64(buf[at : at+8])
			at += 8
		}
	}
	u.at = at
	if !u.Require(n&63 == 0 || set[len(set)-1]>>(n&63) == 0) {
		clear(set)
	}
	return set
}
