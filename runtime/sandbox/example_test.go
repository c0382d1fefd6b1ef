package sandbox_test

import (
	"context"
	"fmt"
	"log"

	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

func Example() {
	ctx := context.Background()
	box, err := sandbox.New(config.Sandbox{CacheDir: cacheDir, Limits: config.Limits{FuelBackstop: 1_000_000}})
	if err != nil {
		log.Fatal(err)
	}
	defer box.Close()

	plugin, err := box.Load(ctx, "example", must(pluginBinary()))
	if err != nil {
		log.Fatal(err)
	}
	output, _ := plugin.Call(ctx, "echo", []byte(`{"hello":"world"}`))
	fmt.Println(string(output))
	_, err = plugin.Call(ctx, "loop", []byte("{}"))
	fmt.Println(err)
	// Output:
	// {"hello":"world"}
	// loop: FUEL: the call used more than 1000000 fuel
}
