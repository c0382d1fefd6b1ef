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

func (r *Routes) disqualificationRoutes() {
	const tag web.Tag = "Participants"
	web.Route(r.web, tag.Op(auth.SeasonAdmin, "GET S/disqualifications", "list-disqualifications", "The disqualifications in force"), r.listDisqualifications)
	web.Route(r.web, tag.Op(auth.SeasonAdmin, "POST S/disqualifications", "add-disqualification", "Disqualify a version, an entry or a participant"), r.addDisqualification)
	web.Route(r.web, tag.Op(auth.SeasonAdmin, "DELETE S/disqualifications/{id}", "lift-disqualification", "Lift a disqualification"), r.liftDisqualification)
	web.Route(r.web, tag.Op(auth.SeasonAdmin, "GET S/copies", "list-copies", "Who sent another's weights, and whose"), r.listCopies)
}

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

func (r *Routes) listDisqualifications(ctx context.Context, _ *web.InSeason) (*route.JSON[client.DisqualificationList], error) {
	rows, err := r.db.Disqualifications(ctx, web.SeasonID(ctx))
	return route.Reply(client.DisqualificationList{Disqualifications: route.Each(rows, describeDisqualification)}, err)
}

func (r *Routes) addDisqualification(ctx context.Context, in *seasonBody[client.NewDisqualification]) (*route.JSON[client.DisqualificationList], error) {
	if err := r.edit(ctx, func(t *season.Tx) error { return roster.Disqualify(ctx, t, in.Body) }); err != nil {
		return nil, err
	}
	return r.listDisqualifications(ctx, nil)
}

func (r *Routes) liftDisqualification(ctx context.Context, in *struct {
	web.InSeason
	ID string `path:"id" maxLength:"100"`
}) (*route.None, error) {
	return nil, r.edit(ctx, func(t *season.Tx) error { return roster.Reinstate(ctx, t, in.ID) })
}

func (r *Routes) listCopies(ctx context.Context, _ *web.InSeason) (*route.JSON[client.CopyList], error) {
	rows, err := r.db.Copies(ctx, web.SeasonID(ctx))
	if err != nil {
		return nil, err
	}
	seen, err := r.versions(ctx, route.Each(rows, func(row db.CopiesRow) uuid.UUID { return row.OriginalID }))
	originals := lo.Associate(seen, func(v client.Version) (string, *client.Version) { return v.VersionID, &v })
	return route.Reply(client.CopyList{Copies: route.Each(rows, func(row db.CopiesRow) client.Copy {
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
