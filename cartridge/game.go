package cartridge

import (
	"context"

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/cartridge/internal/plugin"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// A Game is a bundle whose component is ready to be called. It keeps nothing
// between calls, and goroutines may share it.
//
// A call that the cartridge refuses or fails gives a [*sandbox.Error].
type Game struct {
	// Bundle is what the game was loaded from.
	*Bundle
	engine *sandbox.Component
	heap   int
}

// Load compiles a bundle's component and tries each function that it declares.
// It checks no signature: a server calls [Bundle.Verify] first. A component that
// can never run gives a refusal.
//
// The sandbox's overrides know the component by its plugin name, tb.<slug>.
func Load(ctx context.Context, box *sandbox.Sandbox, bundle *Bundle) (*Game, error) {
	functions := lo.Map(bundle.plugin.Functions, func(function plugin.Function, _ int) string { return function.Name })
	engine, err := box.Load(ctx, bundle.plugin.Name, bundle.Component(), functions...)
	if refused, ok := refusal.As(err); ok {
		return nil, refuse(refused.Code, "%s: %s", bundle.component, refused.Detail)
	} else if err != nil {
		return nil, err
	}
	return &Game{bundle, engine, scriptHeap(bundle)}, nil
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
	return sandbox.BadResult(g.function(label), message)
}
