// Package roster turns the words that name seats into entrants, and keeps the
// files that played so that their replays can be played again.
package roster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/inference"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/kalam"
)

// MaxFileBytes bounds each of an entry's files.
const MaxFileBytes = inference.MaxGraphBytes

const commandPrefix = "exec:"

// A Roster seats entries. They are freed with its shelf's sandbox.
type Roster struct {
	Shelf *kalam.Shelf
	Game  *cartridge.Bundle
	// Runtimes has the digest of the build for each kind of script that is not to run on the default.
	Runtimes map[string]string
	// Home is the cache folder.
	Home string
	// Stderr takes notices, and the standard error of commands.
	Stderr io.Writer
}

// Seats resolves each word: exec:COMMAND, or what [ReadWord] takes. Every word is read before any
// entry is loaded, which may be slow. Different words get different labels.
func (r *Roster) Seats(ctx context.Context, words ...string) ([]kalam.Seat, error) {
	seats, entries := map[string]kalam.Seat{}, map[string]Named{}
	for _, word := range words {
		var err error
		if _, read := entries[word]; strings.HasPrefix(word, commandPrefix) {
			seats[word], err = r.command(word)
		} else if !read {
			entries[word], err = ReadWord(ctx, r.Stderr, r.Game, word)
		}
		if err != nil {
			return nil, err
		}
	}
	wordsOf := map[string]int{}
	for _, word := range words {
		if named, ok := entries[word]; ok && seats[word].Entrant == nil {
			entrant, err := r.Load(ctx, named.Entry, named.Args...)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", named.Place, err)
			}
			seats[word] = kalam.Seat{Entrant: entrant, Label: WithArgs(named.Label, named.Args)}
			wordsOf[seats[word].Label]++
		}
	}
	inOrder := make([]kalam.Seat, len(words))
	for i, word := range words {
		if inOrder[i] = seats[word]; wordsOf[inOrder[i].Label] > 1 {
			inOrder[i].Label = WithArgs(shortPath(entries[word].Place), entries[word].Args)
		}
	}
	return inOrder, nil
}

// shortPath keeps the folders above the working one out of a replay, which is for sharing.
func shortPath(path string) string {
	here, _ := filepath.Abs(".")
	if relative, err := filepath.Rel(here, path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

// WithArgs is the label of a seat that has arguments.
func WithArgs(label string, args []string) string {
	return strings.TrimSpace(label + " " + shellquote.Join(args...))
}

func (r *Roster) command(word string) (kalam.Seat, error) {
	args, err := shellquote.Split(strings.TrimPrefix(word, commandPrefix))
	if err == nil && len(args) == 0 {
		err = errors.New("no command follows")
	}
	if err != nil {
		return kalam.Seat{}, fmt.Errorf("%s: %w", word, err)
	}
	return kalam.Seat{Entrant: command{r.Stderr, args[0], args[1:]}, Label: filepath.Base(args[len(args)-1])}, nil
}

// Load compiles an entry and keeps its files.
func (r *Roster) Load(ctx context.Context, files entry.Entry, args ...string) (kalam.Entrant, error) {
	loaded, _, err := r.Shelf.LendFiles(ctx, nil, files, terms.Terms{Runtimes: r.Runtimes}, args...)
	if err != nil {
		return nil, err
	}
	return loaded, r.keep(files)
}
