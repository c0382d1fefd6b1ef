package ladderapi

import (
	"context"

	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/kalam"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/web"
)

func (r *Routes) listAllowances(ctx context.Context, s season.Season, _ *web.InSeason) (client.AllowanceList, error) {
	defaults, err := r.db.DefaultTerms(ctx, s.EngineDigest)
	if err != nil {
		return client.AllowanceList{}, err
	}
	terms := kalam.SeasonTerms(defaults, s.Spec.Rules)
	buys := func(kind string) client.Allowance { return client.Allowance(terms.Buys(kind)) }
	return client.AllowanceList{Allowances: route.Each(s.Spec.Rules.Entries.Kinds, buys)}, nil
}
