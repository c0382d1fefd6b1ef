package sandbox_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

func TestAProgramIsToldOfAnExceptionThatItDidNotCatch(t *testing.T) {
	m := &wasm.Module{Memory: &wasm.Limits{Min: 1}}
	m.Tags = []uint32{m.AddType(wasm.FuncType{})}
	m.Exports = []wasm.Export{{Name: "_start", Index: m.AddFunc(wasm.FuncType{}, wasm.Code{}.Op(wasm.Throw, 0))}}
	bot := must(newSandbox(t, config.Sandbox{}).LoadProgram(t.Context(), m.Encode()))
	process := must(bot.Start(t.Context(), terms.Terms{}, 0, nil))
	defer process.Close()
	if _, _, err := process.Ask(t.Context(), []byte("turn")); !strings.Contains(fmt.Sprint(err), "an exception that nothing caught") {
		t.Errorf("got %v", err)
	}
}
