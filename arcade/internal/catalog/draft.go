package catalog

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/cartridge/arcade"
)

var draftID = regexp.MustCompile(`^rel_draft_([0-9a-f]{24})_(\d{1,9})_[0-9a-f]{32}$`)

// DraftID returns a release id under which tables can play an unpublished
// revision. It cannot be guessed, and shows that revision to whoever has it.
func (c *Catalog) DraftID(projectID string, revision int) string {
	name := fmt.Sprintf("rel_draft_%s_%d", arcade.Suffix(projectID), revision)
	mac := hmac.New(sha256.New, c.key.Seed())
	mac.Write([]byte(name))
	return fmt.Sprintf("%s_%.16x", name, mac.Sum(nil))
}

// draft returns the release that a draft's id stands for. It has no row, and is in no list.
func (c *Catalog) draft(ctx context.Context, id string) (*release, error) {
	parts := draftID.FindStringSubmatch(id)
	revision, _ := strconv.Atoi(parts[2])
	p := arcade.Project{ID: "prj_" + parts[1], Revision: revision}
	if !hmac.Equal([]byte(id), []byte(c.DraftID(p.ID, revision))) {
		return nil, orNotFound(pgx.ErrNoRows, "release")
	}
	text, err := c.queries.ProjectDocument(ctx, p.ID, revision)
	if err := cmp.Or(err, decode(text, &p.Document)); err != nil {
		return nil, orNotFound(err, "release")
	}
	row, err := c.seal(id, projectManifest(&p))
	r := &release{document: &p.Document}
	return r, cmp.Or(err, decode(row.Manifest, &r.signed.Manifest), decode(row.Signature, &r.signed.Signature))
}

func (r *release) isDraft() bool { return r.ID == "" }
