package ladderapi

import (
	"context"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season/admission"
	"github.com/rung-ladder/rung/soma/internal/web"
)

func (r *Routes) listCopies(ctx context.Context, _ *web.InSeason) (*route.JSON[client.CopyList], error) {
	rows, err := r.db.Copies(ctx, web.SeasonID(ctx))
	if err != nil {
		return nil, err
	}
	seen, err := r.versions(ctx, each(rows, func(row db.CopiesRow) uuid.UUID { return row.OriginalID }))
	originals := map[string]*client.Version{}
	for _, v := range seen {
		originals[v.VersionID] = &v
	}
	return route.Reply(client.CopyList{Copies: each(rows, func(row db.CopiesRow) client.Copy {
		return client.Copy{Owner: row.Owner, OwnerName: row.OwnerName, SentAt: row.SentAt, Original: originals[row.OriginalID.String()]}
	})}, err)
}

// nameOriginals adds, to the verdict on each copy in a season that the caller administers, whose entry it matched.
func (r *Routes) nameOriginals(ctx context.Context, rows []db.DescribeVersionsRow, versions []client.Version) error {
	var copies []uuid.UUID
	for _, row := range rows {
		if v := row.Version; v.RejectCode == admission.CodeCopy && auth.From(ctx).AdminOf(v.SeasonID) {
			copies = append(copies, v.ID)
		}
	}
	if len(copies) == 0 {
		return nil
	}
	originals, err := r.db.Originals(ctx, copies)
	for _, o := range originals {
		i := slices.IndexFunc(versions, func(v client.Version) bool { return v.VersionID == o.ID.String() })
		versions[i].RejectDetail += fmt.Sprintf(" (they match %s v%d of %s)", o.Model, o.Number, o.Owner)
	}
	return err
}
