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
	text := w.buf[w.n:]

	var sum uint64
	for i := range groups {
		chars := encodeGroup(load64(packed[i*groupBytes : i*groupBytes+8]))
		store64(text[i*groupChars:i*groupChars+8], chars)
		sum = mix(sum, chars)
	}
	store64(text[groups*groupChars:], encodeGroup(sum))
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
	for i := range groups {
		chars := load64(text[i*groupChars : i*groupChars+8])
		store64(packed[i*groupBytes:i*groupBytes+8], decodeGroup(chars))
		sum = mix(sum, chars)
	}
	return packed[:groups*groupBytes], load64(text[groups*groupChars:]) == encodeGroup(sum)
}

func mix(sum, word uint64) uint64 {
	sum = (sum ^ word) * 0x9E3779B97F4A7C15
	return sum ^ sum>>32
}

// atLeast has 1 in each byte where word, whose bytes are ASCII, has at least bound.
func atLeast(word, bound uint64) uint64 {
	return (word + (0x80-bound)*lanes) >> 7 & lanes
}

// encodeGroup turns the low 48 bits of a word into eight characters.
func encodeGroup(v uint64) uint64 {
	v = v&0xFFFFFF | v<<8&0xFFFFFF_00000000
	v = v&0x00000FFF_00000FFF | v<<4&0x0FFF0000_0FFF0000
	v = v&0x003F003F_003F003F | v<<2&0x3F003F00_3F003F00
	return v + '+'*lanes + 3*atLeast(v, 1) + 7*atLeast(v, 12) + 6*atLeast(v, 38)
}

func decodeGroup(v uint64) uint64 {
	v -= '+'*lanes + 3*atLeast(v, '/') + 7*atLeast(v, 'A') + 6*atLeast(v, 'a')
	v = v&0x003F003F_003F003F | v>>2&0x0FC00FC0_0FC00FC0
	v = v&0x00000FFF_00000FFF | v>>4&0x00FFF000_00FFF000
	return v&0xFFFFFF | v>>8&0xFFFFFF_000000
}
