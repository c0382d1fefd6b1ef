package sandbox

import (
	"bytes"
	"encoding/binary"
	"regexp"
	"unicode/utf8"

	"github.com/rung-ladder/rung/internal/rawjson"
	"github.com/rung-ladder/rung/runtime/internal/vm"
)

// The canonical ABI's layout of result<string, plugin-error>. The tags are
// single bytes, and the padding after them may hold anything.
const (
	returnBytes  = 24
	tagAt        = 0
	textAt       = 4 // the output, or the error's code
	classAt      = 12
	messageAt    = 16
	tagOK        = 0
	classOfInput = 0
)

var wellFormedCode = regexp.MustCompile(`^[A-Z][A-Z0-9_]{0,63}$`)

// call is one passage through the canonical ABI.
type call struct {
	*Component
	guest    *vm.Instance
	function string
}

func (c call) run(fresh bool, input []byte) ([]byte, error) {
	if !utf8.Valid(input) || !utf8.ValidString(c.function) {
		return nil, failure(callerInput, c.function, "the input is not UTF-8")
	}
	if fresh {
		if err := c.initialize(); err != nil {
			return nil, err
		}
	}
	name, err := c.lower([]byte(c.function))
	if err != nil {
		return nil, err
	}
	text, err := c.lower(input)
	if err != nil {
		return nil, err
	}
	area, err := c.guest.Call(c.binding.Invoke, name, uint32(len(c.function)), text, uint32(len(input)))
	if err != nil {
		return nil, err
	}
	output, failed := c.lift(uint32(area))
	if c.binding.PostReturn != "" && (failed == nil || failed.category != trap) {
		if _, err := c.guest.Call(c.binding.PostReturn, uint32(area)); err != nil {
			return nil, err
		}
	}
	if failed != nil {
		return nil, failed
	}
	return output, nil
}

func (c call) initialize() error {
	if err := c.guest.Start(); err != nil {
		return err
	}
	for _, name := range c.binding.Initialize {
		if _, err := c.guest.Call(name); err != nil {
			return err
		}
	}
	return nil
}

// lower copies text into memory that the guest allocates.
func (c call) lower(text []byte) (uint32, error) {
	result, err := c.guest.Call(c.binding.Realloc, 0, 0, 1, uint32(len(text)))
	if err != nil {
		return 0, err
	}
	to, ok := c.bytes(uint32(result), uint32(len(text)))
	if !ok {
		return 0, c.broke("its allocator returned an address outside memory")
	}
	copy(to, text)
	return uint32(result), nil
}

// lift copies the result out of the guest.
func (c call) lift(address uint32) ([]byte, *Error) {
	area, ok := c.bytes(address, returnBytes)
	if !ok || address%4 != 0 {
		return nil, c.broke("its result is misaligned or outside memory")
	}
	if area[tagAt] > 1 || area[tagAt] != tagOK && area[classAt] > 1 {
		return nil, c.broke("its result has an unknown tag")
	}
	text, failed := c.text(area[textAt:])
	if failed != nil {
		return nil, failed
	}
	if area[tagAt] == tagOK {
		if !rawjson.Valid(text) {
			return nil, failure(badResult, c.function, "the output is not JSON: %s", oneLine(string(text[:min(len(text), 64)])))
		}
		return bytes.Clone(text), nil
	}

	message, failed := c.text(area[messageAt:])
	if failed != nil {
		return nil, failed
	}
	if !wellFormedCode.Match(text) {
		return nil, failure(badCode, c.function, "the error code %.64q is not 1 to 64 capitals, digits and underscores", text)
	}
	category := guestError
	if area[classAt] == classOfInput {
		category = callerInput
	}
	return nil, &Error{Code: string(text), Message: oneLine(string(message)), category: category, function: c.function}
}

// text follows an address and a length.
func (c call) text(span []byte) ([]byte, *Error) {
	text, ok := c.bytes(binary.LittleEndian.Uint32(span), binary.LittleEndian.Uint32(span[4:]))
	switch most := c.limits.MaxResponseBytes; {
	case !ok:
		return nil, c.broke("it returned a string outside memory")
	case len(text) > most:
		return nil, failure(responseSize, c.function, "the output is %d bytes; the most is %d", len(text), most)
	case !utf8.Valid(text):
		return nil, c.broke("it returned a string that is not UTF-8")
	}
	return text, nil
}

func (c call) bytes(address, length uint32) ([]byte, bool) {
	memory := c.guest.Memory()
	if uint64(address)+uint64(length) > uint64(len(memory)) {
		return nil, false
	}
	return memory[address:][:length], true
}

func (c call) broke(how string) *Error {
	return failure(trap, c.function, "the component broke the ABI: %s", how)
}
