package wasm

const (
	nameSection     = "name"
	functionsByName = 1 // the id of that part of the section
)

// FunctionNames returns the names that a binary gives its functions, by index.
// They are for debuggers, so they may be missing, repeated or wrong.
func FunctionNames(binary []byte) (map[uint32]string, error) {
	names := map[uint32]string{}
	readPart := func(r *Reader) {
		r.Each("names", maxImports+maxFuncs, func() {
			index := r.U32()
			names[index] = r.Name()
		})
	}
	r := NewReader(binary)
	r.Bytes(uint32(len(Preamble)))
	for r.More() {
		id := r.Byte()
		r.Sized(func(r *Reader) {
			if id != sectionCustom || r.Name() != nameSection {
				r.Rest()
			}
			for r.More() {
				if r.Byte() == functionsByName {
					r.Sized(readPart)
				} else {
					r.Bytes(r.U32())
				}
			}
		})
	}
	return names, r.Err()
}
