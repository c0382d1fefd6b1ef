package catalog

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/cartridge/script"
	"github.com/rung-ladder/rung/internal/rawjson"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/internal/userfile"
)

// exampleOwner is no possible actor: an account's id is longer, and others have a prefix.
const exampleOwner = "rung"

// listingFile is optional in an example's folder.
const listingFile = "listing.json"

// A listing is what an example declares about its place in the catalog.
type listing struct {
	// Project is the project's id. Default prj_example_<folder>.
	Project string `json:"project"`
	// FirstRelease, if set, is the id of the first revision's release.
	FirstRelease string `json:"firstRelease"`
	// Unlisted leaves the game out of the list of games. It can still be played.
	Unlisted bool `json:"unlisted"`
	// DefaultTestRun makes FirstRelease the one that a test run plays if it names none.
	DefaultTestRun bool `json:"defaultTestRun"`
}

func readListing(folder fs.FS, name string) (listing, error) {
	declared := listing{Project: "prj_example_" + name}
	text, err := fs.ReadFile(folder, listingFile)
	if errors.Is(err, fs.ErrNotExist) {
		return declared, nil
	}
	if err == nil {
		err = userfile.JSON(listingFile, text, &declared)
	}
	return declared, err
}

// DefaultTestRun returns the release that a test run plays if it names none, or "".
func (c *Catalog) DefaultTestRun() string {
	for _, declared := range c.listings {
		if declared.DefaultTestRun {
			return declared.FirstRelease
		}
	}
	return ""
}

// listingOf finds a project's listing by its id or its game's. Most have none.
func (c *Catalog) listingOf(id string) listing {
	for _, declared := range c.listings {
		if arcade.Suffix(declared.Project) == arcade.Suffix(id) {
			return declared
		}
	}
	return listing{}
}

// PublishExamples releases each game folder of examples, unless it is released
// as it stands. Their rules are built when they are first played. Call it
// before the catalog is shared.
func (c *Catalog) PublishExamples(ctx context.Context, examples fs.FS) error {
	folders, err := fs.ReadDir(examples, ".")
	for i := 0; i < len(folders) && err == nil; i++ {
		if err = c.publishExample(ctx, examples, folders[i].Name()); err != nil {
			err = fmt.Errorf("the example %s: %w", folders[i].Name(), err)
		}
	}
	return err
}

func (c *Catalog) publishExample(ctx context.Context, examples fs.FS, name string) error {
	folder, err := fs.Sub(examples, name)
	if err != nil {
		return err
	}
	doc, err := script.ReadFolder(folder)
	if err != nil {
		return err
	}
	declared, err := readListing(folder, name)
	if err != nil {
		return err
	}
	c.listings = append(c.listings, declared)
	id := declared.Project
	if _, err := c.queries.InsertProject(ctx, rawjson.Of(doc), id, exampleOwner, nil); err != nil {
		return err
	}
	_, err = c.change(ctx, exampleOwner, id, owner, func(q *db.Queries, p *arcade.Project) error {
		if p.Digest != doc.Digest() {
			p.Revision, p.Document, p.Digest = p.Revision+1, doc, doc.Digest()
			if err := q.ReviseProject(ctx, rawjson.Of(doc), id); err != nil {
				return err
			}
		}
		_, err := c.insertRelease(ctx, q, p, nil)
		return err
	})
	return err
}
