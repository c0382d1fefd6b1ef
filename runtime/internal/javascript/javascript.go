// Package javascript turns QuickJS into an interpreter for seats.
//
// It is compiled once and started once, and each seat goes on from the memory
// that this leaves. The JavaScript in glue/ stands between it and a bot.
//
// All of this decides the fuel of a match. So once released, it can change only
// in a new version of the semantics.
package javascript

import (
	"crypto/sha256"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/runtime/internal/vm"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// revision is part of the names under which code and images are cached. Raise it with any change to
// how the Go in this package makes them.
const revision = 2

//go:embed glue/*.js
var glue embed.FS

// glueOrder has each module after those that it imports.
var glueOrder = strings.Fields("native text path files inspect events loop streams readline clone node modules failure admit play")

// Keys change whenever [Adapt] or [Start] would give other bytes for a build.
func Keys(build []byte) (code, image string) {
	code = fmt.Sprintf("quickjs %d %x", revision, sha256.Sum256(build))
	hash := sha256.New()
	for _, name := range glueOrder {
		fmt.Fprintf(hash, "%q", glueSource(name))
	}
	return code, fmt.Sprintf("%s %x", code, hash.Sum(nil))
}

func glueSource(name string) string {
	text, _ := glue.ReadFile("glue/" + name + ".js")
	return strings.ReplaceAll(string(text), "\r\n", "\n") // as a checkout on Windows may have them
}

// Start runs a fresh instance of the code until it is ready for a bot, and
// returns a module that is only its memory then.
func Start(guest *vm.Instance) (*wasm.Module, error) {
	if _, err := guest.Call(bootExport); err != nil {
		return nil, err
	}
	var names []string
	for _, n := range natives {
		names = append(names, n.name)
	}
	list, _ := json.Marshal(names)
	if err := evaluate(guest, "names", "globalThis.nativeNames = "+string(list)); err != nil {
		return nil, err
	}
	for _, name := range glueOrder {
		if err := evaluate(guest, name, glueSource(name)); err != nil {
			return nil, err
		}
	}
	memory := slices.Clone(guest.Memory())
	return &wasm.Module{Memory: &wasm.Limits{Min: uint32(len(memory) / wasm.PageBytes)}, Data: wasm.Segments(memory)}, nil
}

// evaluate runs a module of the glue. No entry can have a file of its name, which has a colon.
func evaluate(guest *vm.Instance, name, source string) error {
	both := source + "\x00rung:/" + name + ".js\x00"
	result, err := guest.Call(allocateExport, uint32(len(both)))
	if err != nil {
		return err
	}
	address := uint32(result)
	if uint64(address)+uint64(len(both)) > uint64(len(guest.Memory())) {
		return errors.New("it allocates outside its memory")
	}
	copy(guest.Memory()[address:], both)
	if _, err := guest.Call(evaluateExport, address, uint32(len(source)), address+uint32(len(source))+1); err != nil {
		return fmt.Errorf("it cannot run %s.js: %w", name, err)
	}
	return nil
}
