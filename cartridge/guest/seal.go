package guest

// A wave_state is packed bytes in base64, six bytes to eight characters, and
// then eight characters of checksum. The alphabet is base64's own, but in ASCII
// order (+/0-9A-Za-z), so that a whole word converts at once with no table.
// The checksum turns a state that was cut or changed on the way into BAD_STATE
// before any game reads it. It is no defence against forgery.

const (
	groupBytes = 6
	groupChars = 8
)

// seal writes packed bytes as a JSON string, padded with zeros to a whole group.
func (w *Writer) seal(packed []byte) {
	groups := (len(packed) + groupBytes - 1) / groupBytes
	packed = append(packed, make([]byte, 8)...) // for the padding and the last load
	w.begin('"')
	w.reserve((groups + 1) * groupChars)
	text := w.buf[w.n:][:groups*groupChars]

	var sum uint64
	for ; len(text) >= 8 && len(packed) >= 8; text, packed = text[groupChars:], packed[groupBytes:] {
		chars := spell(spread(load64(packed)))
		store64(text, chars)
		sum = mix(sum, chars)
	}
	store64(w.buf[w.n+groups*groupChars:], spell(spread(sum)))
	w.n += (groups + 1) * groupChars
	w.put(`"`, ',')
}

// unseal returns the bytes that seal wrote, with their padding.
func unseal(text string) (packed []byte, ok bool) {
	if text == "" || len(text)%groupChars != 0 {
		return nil, false
	}
	groups := len(text)/groupChars - 1
	packed = make([]byte, groups*groupBytes+2) // for the last store

	var sum uint64
	for rest := packed; len(text) > 8 && len(rest) >= 8; text, rest = text[groupChars:], rest[groupBytes:] {
		chars := loadText64(text)
		store64(rest, gather(unspell(chars)))
		sum = mix(sum, chars)
	}
	return packed[:groups*groupBytes], loadText64(text) == spell(spread(sum))
}

func mix(sum, word uint64) uint64 {
	sum = (sum ^ word) * 0x9E3779B97F4A7C15
	return sum ^ sum>>32
}

// Each of the four steps below is small enough to be inlined. In them, adding
// 0x80-n to a byte of ASCII sets its top bit if it was at least n.

// spread deals the low 48 bits of a word into its bytes, six to each.
func spread(v uint64) uint64 {
	v = v&0xFFFFFF | v<<8&0xFFFFFF_00000000
	v = v&0x00000FFF_00000FFF | v<<4&0x0FFF0000_0FFF0000
	return v&0x003F003F_003F003F | v<<2&0x3F003F00_3F003F00
}

func spell(v uint64) uint64 {
	return v + '+'*lanes + (3*((v+(0x80-1)*lanes)>>7&lanes) + 7*((v+(0x80-12)*lanes)>>7&lanes) + 6*((v+(0x80-38)*lanes)>>7&lanes))
}

func unspell(v uint64) uint64 {
	return v - '+'*lanes - (3*((v+(0x80-'/')*lanes)>>7&lanes) + 7*((v+(0x80-'A')*lanes)>>7&lanes) + 6*((v+(0x80-'a')*lanes)>>7&lanes))
}

func gather(v uint64) uint64 {
	v = v&0x003F003F_003F003F | v>>2&0x0FC00FC0_0FC00FC0
	v = v&0x00000FFF_00000FFF | v>>4&0x00FFF000_00FFF000
	return v&0xFFFFFF | v>>8&0xFFFFFF_000000
}
