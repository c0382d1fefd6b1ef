package kit_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/kit"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// Start a game, build it and hold it to the contract.
func Example() {
	ctx := context.Background()
	parent, err := os.MkdirTemp("", "")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(parent)
	dir := filepath.Join(parent, "harvest")
	if err := kit.New(dir, "go"); err != nil {
		log.Fatal(err)
	}

	box, err := sandbox.New(config.Sandbox{})
	if err != nil {
		log.Fatal(err)
	}
	defer box.Close()
	bundle, err := kit.Build(ctx, box, nil, dir)
	if err != nil {
		log.Fatal(err)
	}
	game, err := cartridge.Load(ctx, box, bundle)
	if err != nil {
		log.Fatal(err)
	}
	report, err := kit.Test(ctx, game)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(bundle.Slug, bundle.Baselines(), report.Err())
	// Output: harvest [greedy modest] <nil>
}
