// Package bottest assembles tiny WASI programs for tests to enter.
package bottest

import (
	"encoding/binary"
	"slices"
)

// A Bot is a WASI program of a few hundred bytes, which compiles at once. Admission
// starts a program anew for each case, so what it does after its first turn shows only in a match.
type Bot struct {
	// Answer is its action on every turn, and Log what it writes to standard error.
	Answer, Log string
	// Spin is how often it goes round an empty loop, on each turn but its first.
	Spin int32
	// Quits has it exit after its first turn.
	Quits bool
}

// Wasm assembles the program.
func (b Bot) Wasm() []byte {
	const (
		i32, block, loop, end, branch, branchIf = 0x7f, 0x02, 0x03, 0x0b, 0x0c, 0x0d
		void, call, drop, get, tee, set, load   = 0x40, 0x10, 0x1a, 0x20, 0x22, 0x21, 0x28
		isZero, subtract, leave                 = 0x45, 0x6b, 0x0f
		read, write                             = 0, 1
		// Memory holds three iovecs, the count that a call returns, the texts, and from 4 KiB the view.
		viewVec, answerVec, logVec, count, texts, view = 0, 8, 16, 24, 28, 4096
	)
	answer := b.Answer + "\n"
	var data []byte
	for _, word := range []int{view, 60_000, texts, len(answer), texts + len(answer), len(b.Log), 0} {
		data = binary.LittleEndian.AppendUint32(data, uint32(word))
	}
	data = append(data, answer+b.Log...)

	io := func(function byte, fd, vector int32) []byte {
		return slices.Concat(constant(fd), constant(vector), constant(1), constant(count), []byte{call, function, drop})
	}
	again := []byte{branch, 0}
	if b.Quits {
		again = nil
	}
	body := slices.Concat(
		[]byte{1, 1, i32, loop, void}, // One local: the rounds left to spin.
		io(read, 0, viewVec),
		constant(count), []byte{load, 2, 0, isZero, 0x04, void, leave, end},
		[]byte{block, void, get, 0, isZero, branchIf, 0, loop, void, get, 0}, constant(1), []byte{subtract, tee, 0, branchIf, 0, end, end},
		constant(b.Spin), []byte{set, 0},
		io(write, 2, logVec), io(write, 1, answerVec),
		again, []byte{end, end})

	return program(1, body, segment(0, data))
}

// program returns a module that starts in body, and whose functions 0 and 1 are fd_read and fd_write.
func program(pages uint64, body []byte, segments ...[]byte) []byte {
	const i32 = 0x7f
	wasi := func(name string) []byte {
		return slices.Concat(sized([]byte("wasi_snapshot_preview1")), sized([]byte(name)), []byte{0, 0})
	}
	return slices.Concat(
		[]byte("\x00asm\x01\x00\x00\x00"),
		section(1, []byte{0x60, 4, i32, i32, i32, i32, 1, i32}, []byte{0x60, 0, 0}),
		section(2, wasi("fd_read"), wasi("fd_write")),
		section(3, []byte{1}),
		section(5, binary.AppendUvarint([]byte{0}, pages)),
		section(7, append(sized([]byte("_start")), 0, 2), append(sized([]byte("memory")), 2, 0)),
		section(10, sized(body)),
		section(11, segments...),
	)
}

func segment(at int32, data []byte) []byte {
	return slices.Concat([]byte{0}, constant(at), opEnd, sized(data))
}

// constant is i32.const of a number that is not negative.
func constant(n int32) []byte {
	code := []byte{0x41}
	for ; n >= 0x40; n >>= 7 {
		code = append(code, byte(n)|0x80)
	}
	return append(code, byte(n))
}

func sized(body []byte) []byte { return append(binary.AppendUvarint(nil, uint64(len(body))), body...) }

func section(id byte, items ...[]byte) []byte {
	return append([]byte{id}, sized(append([]byte{byte(len(items))}, slices.Concat(items...)...))...)
}
