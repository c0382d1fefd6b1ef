// Command bundles builds the built-in games into cartridge/games/<slug>/bundle.
// Run it from the top of the checkout:
//
//	go run ./tools/bundles [-check] [SLUG...]
//
// With -check it writes nothing, and fails if a bundle differs from its source.
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/kit"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

func main() {
	check := flag.Bool("check", false, "compare the bundles with their sources, and write nothing")
	flag.Parse()
	if err := run(context.Background(), *check, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, check bool, slugs []string) error {
	const games = "cartridge/games"
	if len(slugs) == 0 {
		sources, _ := filepath.Glob(games + "/*/cartridge.toml") // The pattern is sound.
		for _, source := range sources {
			slugs = append(slugs, filepath.Base(filepath.Dir(source)))
		}
	}
	if len(slugs) == 0 {
		return errors.New("there are no games in " + games + "; run this from the top of the checkout")
	}
	box, err := sandbox.New(config.Sandbox{})
	if err != nil {
		return err
	}
	defer box.Close()

	var failures []error
	for _, slug := range slugs {
		bundle, err := kit.Build(ctx, box, nil, filepath.Join(games, slug))
		if err != nil {
			return err
		}
		fmt.Println(slug, bundle.Digest)
		if dir := filepath.Join(games, slug, "bundle"); check {
			failures = append(failures, compare(dir, bundle))
		} else {
			failures = append(failures, bundle.Save(dir))
		}
	}
	return errors.Join(failures...)
}

func compare(dir string, built *cartridge.Bundle) error {
	kept, err := cartridge.Open(dir)
	if err != nil {
		return err
	}
	names := slices.Compact(slices.Sorted(slices.Values(append(kept.Files(), built.Files()...))))
	stale := slices.DeleteFunc(names, func(name string) bool {
		old, wasThere := kept.File(name)
		fresh, isThere := built.File(name)
		return wasThere == isThere && bytes.Equal(old, fresh)
	})
	if len(stale) > 0 {
		return fmt.Errorf("%s differs from its source in %s; run `go run ./tools/bundles`", dir, strings.Join(stale, ", "))
	}
	return nil
}
