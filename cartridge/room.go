package cartridge

import (
	"cmp"
	"encoding/json"

	"github.com/rung-ladder/rung/internal/envelope"
)

// A JavaScript game parses a whole replay in its heap, where a value takes far
// more room than its text.
const (
	defaultHeapMiB = 16
	// heapParts is how many times over the heap must hold what the deltas weigh.
	// The rest is for the rules and the frames.
	heapParts = 2

	scriptByteWeight, scriptValueWeight, scriptObjectWeight = 4, 64, 160
	// scriptPlainWeight is that of an object with about ten short members.
	scriptPlainWeight = 2048
)

// scriptHeap is the heap of a JavaScript game in bytes, and 0 for any other game.
func scriptHeap(bundle *Bundle) int {
	text, scripted := bundle.File(DocumentFile)
	if !scripted {
		return 0
	}
	var document struct{ Runtime struct{ MemoryMiB uint8 } }
	_ = json.Unmarshal(text, &document) // A document that names no heap has the default.
	return int(cmp.Or(document.Runtime.MemoryMiB, defaultHeapMiB)) << 20
}

// DeltaRoom is what a match's deltas may [Game.Weigh] together, if the game is
// to be sure of decoding them.
func (g *Game) DeltaRoom() int {
	if g.heap == 0 {
		return envelope.MaxDeltaBytes
	}
	return min(g.heap/heapParts, envelope.MaxDeltaBytes)
}

// PlainWeight is what an honest action may well add to a delta on every turn,
// however small the game's room is. It is 0 for a game with all of [envelope.MaxDeltaBytes].
func (g *Game) PlainWeight() int {
	if g.heap == 0 {
		return 0
	}
	return scriptPlainWeight
}

// Weigh returns the bytes that a delta takes when its replay is decoded.
func (g *Game) Weigh(delta []byte) int {
	if g.heap == 0 {
		return len(delta) + len(",")
	}
	weight := scriptByteWeight * len(delta)
	for _, char := range delta {
		switch char {
		case ',', ':':
			weight += scriptValueWeight
		case '{', '[':
			weight += scriptObjectWeight
		}
	}
	return weight
}
