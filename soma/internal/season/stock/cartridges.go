package stock

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/auditlog"
	"github.com/rung-ladder/rung/internal/blobs"
	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/runtime/model"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/queue"
)

// UploadCartridge checks a bundle's signatures, stores it, and has a worker hold
// it to the contract. Head is for a cartridge that declares none, and may be nil.
func UploadCartridge(ctx context.Context, s *season.Service, actor uuid.UUID, archive []byte, head *model.Head) (db.Cartridge, error) {
	bundle, err := s.Shelf.Open(ctx, archive)
	if err != nil {
		return db.Cartridge{}, err
	}
	if head != nil && bundle.Manifest.Head != nil {
		return db.Cartridge{}, refusal.Invalid.New("head_declared", "the cartridge declares a head of its own")
	}
	known, same, err := sameFiles(ctx, s, bundle)
	if err != nil {
		return db.Cartridge{}, err
	}
	if same && head == nil { // Only its signatures are new, as when a key is rotated.
		if head, err = model.CompileHead(known.Terms.Head); err != nil {
			return db.Cartridge{}, err
		}
		return storeCartridge(ctx, s, actor, archive, bundle.WithHead(head), func(conn pgx.Tx, row db.Cartridge) error {
			return accept(ctx, db.New(conn), row)
		})
	}
	if head != nil {
		bundle = bundle.WithHead(head)
	}
	return storeCartridge(ctx, s, actor, archive, bundle, func(conn pgx.Tx, row db.Cartridge) error {
		return queue.OrderAs(ctx, s, conn, db.InsertCheckParams{Kind: lifecycle.CartridgeCheck, SubjectID: row.ID, EngineDigest: row.EngineDigest},
			store.Check{Cartridge: &store.CartridgeCheck{ArchiveDigest: row.ArchiveDigest}})
	})
}

// sameFiles finds the accepted cartridge that differs from a bundle in no more than its signatures.
func sameFiles(ctx context.Context, s *season.Service, bundle *cartridge.Bundle) (known db.Cartridge, same bool, err error) {
	if known, err = s.DB.AcceptedCartridge(ctx, bundle.Digest); errors.Is(err, pgx.ErrNoRows) {
		return known, false, nil
	} else if err != nil {
		return known, false, err
	}
	archive, err := s.Blobs.Get(ctx, known.ArchiveDigest)
	if errors.Is(err, blobs.ErrDamaged) {
		return known, false, nil
	}
	stored, damaged := cartridge.ReadArchive(archive)
	return known, damaged == nil && stored.FilesDigest() == bundle.FilesDigest(), err
}

// InstallCartridge accepts a signed bundle that was tested with this binary,
// unless the database has its engine. So it never undoes an admin's upload, nor
// hides that a stored bundle was tampered with. New seasons take it only if its
// game is new, or is on one of the former engines, which came with earlier releases.
func InstallCartridge(ctx context.Context, s *season.Service, bundle *cartridge.Bundle, former []string) error {
	if _, err := s.DB.AcceptedCartridge(ctx, bundle.Digest); !errors.Is(err, pgx.ErrNoRows) {
		return err
	}
	archive, err := bundle.Archive()
	if err != nil {
		return err
	}
	if bundle, err = s.Shelf.Open(ctx, archive); err != nil {
		return err
	}
	_, err = storeCartridge(ctx, s, season.Server, archive, bundle, func(conn pgx.Tx, row db.Cartridge) error {
		q := db.New(conn)
		game, err := q.Game(ctx, row.Game)
		if errors.Is(err, pgx.ErrNoRows) || err == nil && slices.Contains(former, game.ActiveEngineDigest) {
			return accept(ctx, q, row)
		}
		if err != nil {
			return err
		}
		return q.DecideCartridge(ctx, row.ID, lifecycle.Accepted, "", "")
	})
	return err
}

func storeCartridge(ctx context.Context, s *season.Service, actor uuid.UUID, archive []byte, bundle *cartridge.Bundle, then func(pgx.Tx, db.Cartridge) error) (row db.Cartridge, err error) {
	manifest, err := json.Marshal(bundle.Manifest)
	if err != nil {
		return row, err
	}
	file := blobs.FileOf(archive)
	if err := s.Blobs.PutFile(ctx, file); err != nil {
		return row, err
	}
	defer s.Wake()
	err = pgx.BeginFunc(ctx, s.Pool, func(conn pgx.Tx) error {
		row, err = db.New(conn).InsertCartridge(ctx, db.InsertCartridgeParams{
			ID: season.NewID(), Game: bundle.Slug, Name: store.Text(bundle.Manifest.Name), EngineDigest: bundle.Digest,
			ArchiveDigest: file.Digest, SizeBytes: file.Size(), Manifest: manifest, Terms: bundle.Terms(),
		})
		if err != nil {
			return err
		}
		if err := auditlog.Write(ctx, conn, actor, "cartridge.upload", uuid.Nil, bundle.Slug, map[string]any{"engine_digest": bundle.Digest}); err != nil {
			return err
		}
		return then(conn, row)
	})
	return row, err
}

// JudgeCartridges accepts or refuses the cartridges that workers have reported on.
func JudgeCartridges(ctx context.Context, s *season.Service) error {
	if due, err := s.DB.CartridgesReported(ctx); err != nil || !due {
		return err
	}
	return pgx.BeginFunc(ctx, s.Pool, func(conn pgx.Tx) error {
		q := db.New(conn)
		checks, err := q.TakeReports(ctx, nil)
		return season.Each(checks, err, func(check db.Check) error { return judgeCartridge(ctx, q, check) })
	})
}

func judgeCartridge(ctx context.Context, q *db.Queries, check db.Check) error {
	row, err := q.CartridgeByID(ctx, check.SubjectID)
	if err != nil {
		return err
	}
	if refused := queue.ReportOf(check).Refusal; refused != nil {
		return q.DecideCartridge(ctx, row.ID, lifecycle.Refused, store.Text(refused.Code), store.Text(refused.Detail))
	}
	return accept(ctx, q, row)
}

// accept makes a new engine the one that new seasons take. A bundle of a known
// engine, such as one signed again, only takes the older bundle's place.
func accept(ctx context.Context, q *db.Queries, row db.Cartridge) error {
	replaced, err := q.ReplaceCartridge(ctx, row.EngineDigest)
	if err != nil {
		return err
	}
	if err := q.DecideCartridge(ctx, row.ID, lifecycle.Accepted, "", ""); err != nil || replaced > 0 {
		return err
	}
	return q.ActivateEngine(ctx, row.Game, row.Name, row.EngineDigest)
}

// ActivateCartridge makes an accepted engine the one that new seasons of its game take.
func ActivateCartridge(ctx context.Context, s *season.Service, actor uuid.UUID, engine string) error {
	return pgx.BeginFunc(ctx, s.Pool, func(conn pgx.Tx) error {
		q := db.New(conn)
		row, err := q.AcceptedCartridge(ctx, engine)
		if err != nil {
			return store.OrUnknown(err, "cartridge")
		}
		game, err := q.Game(ctx, row.Game)
		if err != nil {
			return err
		}
		if err := q.ActivateEngine(ctx, row.Game, row.Name, engine); err != nil {
			return err
		}
		change := auditlog.Change{Field: "engine", From: game.ActiveEngineDigest, To: engine}
		return auditlog.Write(ctx, conn, actor, "cartridge.activate", uuid.Nil, row.Game, map[string]any{"changes": []auditlog.Change{change}})
	})
}
