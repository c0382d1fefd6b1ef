package ladderapi

import (
	"context"
	"fmt"
	"slices"

	"github.com/google/uuid"
	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/admission"
	"github.com/rung-ladder/rung/soma/internal/season/roster"
	"github.com/rung-ladder/rung/soma/internal/web"
)

func describeDisqualification(row db.DisqualificationsRow) client.Disqualification {
	d := row.Disqualification
	out := client.Disqualification{
		DisqualificationID: d.ID.String(), Scope: "participant", Owner: row.Owner, OwnerName: row.OwnerName,
		Model: row.Model, Version: row.Number, Reason: d.Reason, MadeAt: d.MadeAt,
	}
	if d.ModelID != nil {
		out.Scope, out.ModelID = "entry", d.ModelID.String()
	}
	if d.VersionID != nil {
		out.Scope, out.VersionID = "version", d.VersionID.String()
	}
	return out
}

func (r *Routes) listDisqualifications(ctx context.Context, _ *web.InSeason) (client.DisqualificationList, error) {
	rows, err := r.db.Disqualifications(ctx, web.SeasonID(ctx))
	return client.DisqualificationList{Disqualifications: route.Each(rows, describeDisqualification)}, err
}

func (r *Routes) addDisqualification(ctx context.Context, in *web.SeasonBody[client.NewDisqualification]) (client.DisqualificationList, error) {
	if err := r.edit(ctx, func(t *season.Tx) error { return roster.Disqualify(ctx, t, in.Body) }); err != nil {
		return client.DisqualificationList{}, err
	}
	return r.listDisqualifications(ctx, nil)
}

func (r *Routes) liftDisqualification(ctx context.Context, in *struct {
	web.InSeason
	web.ByID
}) error {
	return r.edit(ctx, func(t *season.Tx) error { return roster.Reinstate(ctx, t, in.ID) })
}

func (r *Routes) listCopies(ctx context.Context, _ *web.InSeason) (client.CopyList, error) {
	rows, err := r.db.Copies(ctx, web.SeasonID(ctx))
	if err != nil {
		return client.CopyList{}, err
	}
	seen, err := r.versions(ctx, route.Each(rows, func(row db.CopiesRow) uuid.UUID { return row.OriginalID }))
	originals := lo.Associate(seen, func(v client.Version) (string, *client.Version) { return v.VersionID, &v })
	return client.CopyList{Copies: route.Each(rows, func(row db.CopiesRow) client.Copy {
		return client.Copy{Owner: row.Owner, OwnerName: row.OwnerName, SentAt: row.SentAt, Original: originals[row.OriginalID.String()]}
	})}, err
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
