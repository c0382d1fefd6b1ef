package admission

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/runtime/model"
	"github.com/rung-ladder/rung/soma/internal/season"
)

// CodeCopy rejects a version whose tensors have been entered before.
const CodeCopy = "WEIGHTS_ALREADY_ENTERED"

// A weighing is an owner's weights: by the [Fingerprint] of their files when they arrive,
// and by that of their tensors once admission has read them.
type weighing struct {
	owner          uuid.UUID
	kind           string
	files, tensors string
}

// Fingerprint is what the column of that name holds: the digest of a model's weights, or else of all the files.
func Fingerprint(d entry.Digests) string { return cmp.Or(d.WeightsHash, d.FilesHash, d.ProgramHash) }

func (w weighing) matches(v db.Version) bool {
	return v.Fingerprint == w.files || w.tensors != "" && v.TensorsHash == w.tensors
}

// objectionTo says why weights cannot be entered, if they cannot. It never says whose
// they are: a copy is noted for the season's admins, so the caller must commit.
func (d *Desk) objectionTo(ctx context.Context, t *season.Tx, w weighing) (string, error) {
	own, err := t.DB.VersionsOfOwner(ctx, w.owner, t.ID)
	if err != nil {
		return "", err
	}
	these := "these files"
	if w.kind == entry.KindModel {
		these = "these weights"
	}
	if slices.ContainsFunc(own, func(v db.Version) bool { return v.Status == lifecycle.Disqualified && w.matches(v) }) {
		return these + " have been entered before, and were disqualified", nil
	}
	original, err := d.originalOf(ctx, t, w)
	switch {
	case err != nil || original == nil:
		return "", err
	case original.OwnerID == w.owner:
		return "you have entered " + these + " before", nil
	}
	return these + " have been entered before, by someone else", noteCopy(ctx, t, w.owner, *original)
}

// originalOf returns the version that weights repeat under unique_weights, or nil.
// What the game ships is everyone's, and so is no copy.
func (d *Desk) originalOf(ctx context.Context, t *season.Tx, w weighing) (*db.Version, error) {
	rule := t.Rules().UniqueWeights
	if !rule.Enabled {
		return nil, nil
	}
	first, err := t.DB.FirstWithWeights(ctx, db.FirstWithWeightsParams{
		Fingerprint: w.files, TensorsHash: w.tensors, OwnerID: w.owner, Scope: rule.Scope, Game: t.Game, SeasonID: t.ID,
	})
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if entry.IsScript(first.Kind) && !rule.Scripts {
		return nil, nil
	}
	if first.Kind == entry.KindModel && first.TensorsHash == "" {
		return nil, nil // Whether it is a starter is not known until admission has read it.
	}
	shipped, err := d.shippedWeights(ctx, t)
	if err != nil || slices.Contains(shipped, first.Fingerprint) || slices.Contains(shipped, first.TensorsHash) {
		return nil, err
	}
	return &first, nil
}

func noteCopy(ctx context.Context, t *season.Tx, owner uuid.UUID, original db.Version) error {
	if noted, err := t.DB.InsertCopy(ctx, t.ID, owner, original.ID); err != nil || noted == 0 {
		return err
	}
	if original.SeasonID != t.ID { // That season may be private to this one's admins.
		return t.Audit(ctx, "entry.copy", owner.String(), map[string]any{"matched": "an entry of another season"})
	}
	author, err := t.DB.Handle(ctx, original.OwnerID)
	if err != nil {
		return err
	}
	return t.Audit(ctx, "entry.copy", owner.String(), map[string]any{"matched": original.ID, "sent_first_by": author})
}

// shippedWeights returns the digests, as admission finds them, of the baselines in
// the season's bundle. The starter model is one of those.
func (d *Desk) shippedWeights(ctx context.Context, t *season.Tx) ([]string, error) {
	engine, err := t.DB.AcceptedCartridge(ctx, t.EngineDigest)
	if err != nil {
		return nil, err
	}
	if known, ok := d.shipped.Load(engine.ArchiveDigest); ok {
		return known.([]string), nil
	}
	// The shelf would take a second connection, and all may be waiting for this season's lock.
	archive, err := t.Service.Blobs.In(t.Conn).Get(ctx, engine.ArchiveDigest)
	if err != nil {
		return nil, err
	}
	bundle, err := cartridge.ReadArchive(archive)
	if err != nil {
		return nil, err
	}
	digests := weightsOf(bundle)
	d.shipped.Store(engine.ArchiveDigest, digests)
	return digests, nil
}

func weightsOf(bundle *cartridge.Bundle) (digests []string) {
	for _, name := range bundle.Baselines() {
		files, _ := bundle.Baseline(name)
		if files.Kind != entry.KindModel {
			digests = append(digests, Fingerprint(files.Digests()))
		} else if stats, err := model.Inspect(files.Graph(), files.Manifest()); err == nil { // One that cannot be read cannot be entered.
			digests = append(digests, stats.TensorsDigest)
		}
	}
	return digests
}
