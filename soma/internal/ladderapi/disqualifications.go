package ladderapi

import (
	"context"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/roster"
	"github.com/rung-ladder/rung/soma/internal/web"
)

func (r *Routes) disqualificationRoutes() {
	const tag = "Participants"
	web.Route(r.web, op(tag, auth.SeasonAdmin, "GET S/disqualifications", "list-disqualifications", "The disqualifications in force"), r.listDisqualifications)
	web.Route(r.web, op(tag, auth.SeasonAdmin, "POST S/disqualifications", "add-disqualification", "Disqualify a version, an entry or a participant"), r.addDisqualification)
	web.Route(r.web, op(tag, auth.SeasonAdmin, "DELETE S/disqualifications/{id}", "lift-disqualification", "Lift a disqualification"), r.liftDisqualification)
	web.Route(r.web, op(tag, auth.SeasonAdmin, "GET S/copies", "list-copies", "Who sent another's weights, and whose"), r.listCopies)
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
	return route.Reply(client.DisqualificationList{Disqualifications: each(rows, describeDisqualification)}, err)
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
