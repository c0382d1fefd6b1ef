// Package registry finds games for the command line: among the built-in ones, in a
// games.toml, and in a cache of every engine that was played here.
package registry

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cmd/rung/internal/roster"
	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/manifest"
	"github.com/rung-ladder/rung/internal/rawjson"
	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/runtime/model"
)

const maxFileBytes = 1 << 20

// Options say where a [Registry] looks.
type Options struct {
	// Home is the cache folder.
	Home string
	// File is the games.toml to read. If it is empty, it is the first there is of
	// ./games.toml, ./tinybrains.toml and registry.toml in Home.
	File string
	// Builtins are hidden by any listed game of the same slug.
	Builtins []cartridge.Builtin
	// Download gets a pinned release. The title is what people are told is being fetched.
	Download func(ctx context.Context, address, title string) ([]byte, error)
}

// A Registry finds bundles by slug, by path or by their engine's digest.
type Registry struct {
	options Options
	file    string
	listed  map[string]listing
}

// listing is one game of games.toml.
type listing struct {
	Name      string `toml:"name"`
	Path      string `toml:"path"`
	Repo      string `toml:"repo"`
	Release   string `toml:"release"`
	Artifacts struct {
		File   string `toml:"file"`
		SHA256 string `toml:"sha256"`
	} `toml:"artifacts"`
	Engine string         `toml:"engine"`
	Head   userfile.Table `toml:"head"`
}

// Open reads the list of games, and reports every mistake in it.
func Open(options Options) (*Registry, error) {
	r := &Registry{options: options}
	if options.File != "" {
		return r, r.read(options.File)
	}
	for _, name := range []string{"games.toml", "tinybrains.toml", filepath.Join(options.Home, "registry.toml")} {
		if err := r.read(name); !errors.Is(err, fs.ErrNotExist) {
			return r, err
		}
	}
	return r, nil
}

func (r *Registry) read(name string) error {
	data, err := userfile.Read(name, maxFileBytes)
	if err != nil {
		return err
	}
	var file struct {
		Games map[string]listing `toml:"games"`
	}
	if err := userfile.TOML(name, data, &file); err != nil {
		return err
	}
	r.file, r.listed = name, file.Games
	var problems []error
	for _, slug := range slices.Sorted(maps.Keys(r.listed)) {
		if err := r.listed[slug].check(slug); err != nil {
			problems = append(problems, fmt.Errorf("%s: games.%s: %w", name, slug, err))
		}
	}
	return errors.Join(problems...)
}

func (l listing) check(slug string) error {
	switch {
	case !manifest.IsSlug(slug):
		return errors.New("a slug is a lower-case letter, then at most 63 of a-z, 0-9 and -")
	case l.Path != "":
		return nil
	case l.Repo == "" || l.Release == "" || l.Artifacts.File == "" || l.Engine == "":
		return errors.New("needs a path, or all of repo, release, artifacts and engine")
	case !digest.Valid(l.Engine) || !digest.Valid(l.Artifacts.SHA256):
		return errors.New("engine and artifacts.sha256 must each be sha256: and 64 lower-case hex digits")
	}
	return nil
}

// Slugs lists the games: the built-in ones, then those of games.toml.
func (r *Registry) Slugs() []string {
	slugs := lo.Map(r.options.Builtins, func(builtin cartridge.Builtin, _ int) string { return builtin.Slug })
	return lo.Union(slugs, slices.Sorted(maps.Keys(r.listed)))
}

// Source says where a slug's bundle comes from: "built in", a path or a release.
func (r *Registry) Source(slug string) string {
	l, listed := r.listed[slug]
	switch {
	case !listed:
		return "built in"
	case l.Path == "":
		return l.Repo + "@" + l.Release
	}
	return roster.Relative(filepath.Dir(r.file), l.Path)
}

// Slug returns the slug that name spells in any letter case. The empty name
// means the first of Slugs.
func (r *Registry) Slug(name string) (string, bool) {
	for _, slug := range r.Slugs() {
		if name == "" || strings.EqualFold(slug, name) {
			return slug, true
		}
	}
	return "", false
}

// Find returns the game whose [Registry.Slug] name is, or else the bundle at that path.
func (r *Registry) Find(ctx context.Context, name string) (*cartridge.Bundle, error) {
	if slug, ok := r.Slug(name); ok {
		return r.open(ctx, slug)
	}
	bundle, err := cartridge.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%.200q is neither a game nor a bundle's path; the games are %s", name, strings.Join(r.Slugs(), ", "))
	}
	return bundle, err
}

func (r *Registry) open(ctx context.Context, slug string) (*cartridge.Bundle, error) {
	if _, listed := r.listed[slug]; !listed {
		at := slices.IndexFunc(r.options.Builtins, func(b cartridge.Builtin) bool { return b.Slug == slug })
		return cartridge.Read(r.options.Builtins[at].Files)
	}
	bundle, err := r.openListed(ctx, slug)
	if err != nil {
		return nil, fmt.Errorf("%s: games.%s: %w", r.file, slug, err)
	}
	return bundle, nil
}

func (r *Registry) openListed(ctx context.Context, slug string) (bundle *cartridge.Bundle, err error) {
	l := r.listed[slug]
	if l.Path != "" {
		bundle, err = cartridge.Open(r.Source(slug))
	} else {
		bundle, err = r.openRelease(ctx, l)
	}
	if err != nil {
		return nil, err
	}
	if bundle.Slug != slug {
		return nil, fmt.Errorf("that bundle is the game %q", bundle.Slug)
	}
	if l.Name != "" {
		bundle.Manifest.Name = l.Name
	}
	if l.Head.Value == nil {
		return bundle, nil
	}
	text, err := rawjson.Encode(l.Head.Value)
	if err != nil {
		return nil, fmt.Errorf("head: %w", err)
	}
	head, err := model.ParseHead(text)
	if err != nil {
		return nil, fmt.Errorf("head: %w", err)
	}
	return bundle.WithHead(head), nil
}

// Keep puts a bundle in the cache, so that its replays still open once the game
// has been rebuilt or removed.
func (r *Registry) Keep(bundle *cartridge.Bundle) error {
	kept := r.cachePath("bundles", bundle.Digest)
	if _, err := os.Stat(kept); err == nil {
		return nil
	}
	return bundle.Save(kept)
}

// FindEngine returns the bundle whose component has that digest: the named
// game's if it is that one, else a built-in game's former one, else one that was
// kept. If there is none, the error wraps fs.ErrNotExist.
func (r *Registry) FindEngine(ctx context.Context, name, engine string) (*cartridge.Bundle, error) {
	if bundle, err := r.Find(ctx, name); err == nil && bundle.Digest == engine {
		return bundle, nil
	}
	for _, builtin := range r.options.Builtins {
		if slices.Contains(builtin.FormerEngines(), engine) {
			return builtin.FormerBundle(engine)
		}
	}
	if digest.Valid(engine) {
		if bundle, err := cartridge.Open(r.cachePath("bundles", engine)); err == nil && bundle.Digest == engine {
			return bundle, nil
		}
	}
	return nil, fmt.Errorf("the engine %.71s: %w", engine, fs.ErrNotExist)
}

func (r *Registry) cachePath(folder, digest string) string {
	return filepath.Join(r.options.Home, folder, strings.TrimPrefix(digest, "sha256:")+".tar.gz")
}
