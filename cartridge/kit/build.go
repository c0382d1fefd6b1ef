package kit

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/internal/source"
	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/fetch"
	"github.com/rung-ladder/rung/internal/fileset"
	"github.com/rung-ladder/rung/internal/viewer"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// Build makes an unsigned bundle of the game in dir, which holds:
//
//	cartridge.toml   the game's name, limits, head and description
//	*.go             its main package, unless cartridge.toml names a module
//	arcade.json      or else, with src/, its rules in JavaScript
//	boards/*.json    its boards, from which its limits on a board are derived
//	schemas/         view.json and action.json, if it has them
//	baselines/       NAME.wasm, NAME/main.go, or NAME/model.onnx and manifest.json
//	starters/        a first bot for competitors, in a folder for each language
//	docs/, viewer/   its pages for competitors, and its viewer
//
// It runs the engine in box to check the boards and draw the reference
// observations. Only rules in JavaScript need the fetcher.
// One source and one toolchain give the same bytes on every machine.
func Build(ctx context.Context, box *sandbox.Sandbox, fetcher *fetch.Fetcher, dir string) (*cartridge.Bundle, error) {
	src, err := source.Read(dir)
	if err != nil {
		return nil, err
	}
	files, err := src.Manifests()
	if err != nil {
		return nil, err
	}
	// A mistake in a manifest shows before the compiler has been waited for.
	const standIn = "engine.wasm"
	files[standIn] = nil
	if _, err := cartridge.New(files); err != nil {
		return nil, fmt.Errorf("%s: %w", src.Path(source.File), err)
	}
	delete(files, standIn)
	component := "tb-" + src.Game + ".wasm"
	if src.IsScript() {
		files[component], files[cartridge.DocumentFile], err = src.Script(ctx, fetcher)
	} else {
		files[component], err = src.Component(ctx)
	}
	if err != nil {
		return nil, err
	}
	if files["reference/observations.json"], err = drawReference(ctx, box, src, files); err != nil {
		return nil, err
	}

	if err := addFolders(ctx, src, files); err != nil {
		return nil, err
	}
	viz, err := viewer.Build(src.Path("viewer"), viewer.Engine{Game: src.Game, Digest: digest.Of(files[component]), Component: component})
	if err != nil {
		return nil, err
	}
	maps.Copy(files, viz)
	return cartridge.New(files)
}

// addFolders adds the folders that go into a bundle under their own names.
func addFolders(ctx context.Context, src *source.Source, files fileset.Set) error {
	baselines, errBaselines := src.Baselines(ctx)
	starters, errStarters := src.Starters()
	docs, errDocs := src.Folder("docs")
	manifests, errManifests := src.Folder("manifests")
	for folder, set := range map[string]fileset.Set{"baselines/": baselines, "starters/": starters, "docs/": docs, "manifests/": manifests} {
		for name, data := range set {
			files[folder+name] = data
		}
	}
	return errors.Join(errBaselines, errStarters, errDocs, errManifests)
}

func drawReference(ctx context.Context, box *sandbox.Sandbox, src *source.Source, files fileset.Set) ([]byte, error) {
	bundle, err := cartridge.New(files)
	if err != nil {
		return nil, err
	}
	game, err := cartridge.Load(ctx, box, bundle)
	if err != nil {
		return nil, err
	}
	defer game.Close()
	for _, board := range game.Boards() {
		if err := game.CheckBoard(ctx, board); err != nil {
			return nil, fmt.Errorf("%s: %w", src.Path(src.Boards+"/"+board.ID+".json"), err)
		}
	}
	return src.Reference.Draw(ctx, game)
}
