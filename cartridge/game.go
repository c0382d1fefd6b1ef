package cartridge

import (
	"context"
	"errors"

	"github.com/rung-ladder/rung/cartridge/internal/plugin"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// A Game is a bundle whose component is ready to be called. It keeps nothing
// between calls, and goroutines may share it.
//
// A call that the cartridge refuses or fails gives a [*sandbox.Error].
type Game struct {
	*Bundle
	engine *sandbox.Component
	heap   int
}

// Load compiles a bundle's component and tries each function that it declares.
// It checks no signature: a server calls [Bundle.Verify] first. A component that
// can never run gives a [*Refusal].
//
// The sandbox's overrides know the component by its plugin name, tb.<slug>.
func Load(ctx context.Context, box *sandbox.Sandbox, bundle *Bundle) (*Game, error) {
	engine, err := box.Load(ctx, bundle.plugin.Name, bundle.Component())
	if err != nil {
		return nil, refuseComponent(bundle, err)
	}
	functions := make([]string, len(bundle.plugin.Functions))
	for i, function := range bundle.plugin.Functions {
		functions[i] = function.Name
	}
	if err := engine.SelfTest(ctx, functions...); err != nil {
		return nil, errors.Join(refuseComponent(bundle, err), engine.Close())
	}
	return &Game{bundle, engine, scriptHeap(bundle)}, nil
}

func refuseComponent(bundle *Bundle, err error) error {
	var call *sandbox.Error
	if errors.As(err, &call) && call.Retryable() {
		return err
	}
	if errors.As(err, new(*sandbox.LoadError)) {
		return refuse(codeComponent, "%s: %v", bundle.component, err)
	}
	return err
}

// Close frees the compiled code.
func (g *Game) Close() error { return g.engine.Close() }

// Engine returns the loaded component, for measuring calls or reusing an instance.
func (g *Game) Engine() *sandbox.Component { return g.engine }

// Call makes one raw call to the function of that label, such as "step".
// "replay-decode" runs under the sandbox's long ceilings.
func (g *Game) Call(ctx context.Context, label string, input []byte) ([]byte, error) {
	engine := g.engine
	if label == plugin.Decode {
		engine = engine.Long()
	}
	output, usage, err := engine.Measure(ctx, g.function(label), input)
	return output, markOverrun(err, usage, engine.Limits())
}

func (g *Game) function(label string) string { return g.plugin.Name + "." + label }

// badResult blames the cartridge for an answer that is JSON but breaks the contract.
func (g *Game) badResult(label, message string) error {
	return &sandbox.Error{Category: sandbox.BadResult, Function: g.function(label), Code: "BAD_RESULT", Message: message}
}
