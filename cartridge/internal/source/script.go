package source

import (
	"context"
	"fmt"
	"os"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/script"
	"github.com/rung-ladder/rung/internal/fetch"
	"github.com/rung-ladder/rung/internal/rawjson"
)

// IsScript reports whether the rules are JavaScript, in a game document.
func (s *Source) IsScript() bool {
	_, err := os.Stat(s.Path(cartridge.DocumentFile))
	return err == nil
}

// Script packs those rules, and returns them with the whole document.
func (s *Source) Script(ctx context.Context, fetcher *fetch.Fetcher) (component, document []byte, err error) {
	doc, err := script.ReadFolder(os.DirFS(s.Dir))
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", s.Dir, err)
	}
	if _, _, err := script.Page(&doc); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", s.Path("src"), err)
	}
	engine, err := fetcher.Get(ctx, fetch.QuickJS)
	if err != nil {
		return nil, nil, err
	}
	if component, err = script.Component(ctx, engine, s.Game, &doc); err != nil {
		return nil, nil, err
	}
	document, err = rawjson.Encode(doc)
	return component, document, err
}
