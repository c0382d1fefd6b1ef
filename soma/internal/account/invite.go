package account

import (
	"context"
	"errors"

	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/classlist"
	"github.com/rung-ladder/rung/soma/internal/web"
)

type inviteInput struct {
	web.InSeason
	client.ListOptions
	RawBody []byte `contentType:"text/csv"`
}

var errDryRun = errors.New("a dry run is rolled back")

// invite takes a whole list or none of it. Sending it again changes nothing,
// but gives a further link for each account that nobody has taken over.
func (s *Service) invite(ctx context.Context, in *inviteInput) (*route.JSON[client.Enrolment], error) {
	list, err := classlist.Read(in.RawBody, in.ListOptions)
	if errors.Is(err, classlist.ErrLogin) {
		return nil, refusal.Invalid.New("handle_invalid", "%v", err)
	} else if err != nil {
		return nil, refusal.Invalid.New("invalid_csv", "%v", err)
	}
	var result client.Enrolment
	err = s.editList(ctx, web.SeasonID(ctx), func(l *listEdit) (err error) {
		if result, err = l.take(ctx, list, in.ListOptions); err == nil && in.DryRun {
			return errDryRun
		}
		return err
	})
	if errors.Is(err, errDryRun) {
		err = nil
	}
	return route.Reply(result, err)
}

// atLine puts a line's number before the detail of a refusal.
func atLine(line int, err error) error {
	if refused, ok := refusal.As(err); ok {
		return refused.Class.New(refused.Code, "line %d: %s", line, refused.Detail)
	}
	return err
}

func eachRow(ctx context.Context, rows []*listRow, step func(context.Context, *listRow) error) error {
	for _, row := range rows {
		if err := step(ctx, row); err != nil {
			return atLine(row.Line, err)
		}
	}
	return nil
}

func (l *listEdit) take(ctx context.Context, list classlist.List, opts client.ListOptions) (result client.Enrolment, err error) {
	before, err := l.ClassList(ctx, l.season)
	if err != nil {
		return result, err
	}
	rows := matchRows(list.People, before)
	if err := l.keepAccounts(ctx, rows); err != nil {
		return result, err
	}
	if err := l.freeHandles(ctx, rows); err != nil {
		return result, err
	}
	// Every handle that a row asks for is given out before any is made up.
	for _, step := range []func(context.Context, *listRow) error{l.takeHandle, l.takeNearHandle, l.saveRow} {
		if err := eachRow(ctx, rows, step); err != nil {
			return result, err
		}
	}
	if err := l.DropReplacedRows(ctx, l.season); err != nil {
		return result, err
	}
	if list.HasTeams {
		if err := l.placeInTeams(ctx, rows, before); err != nil {
			return result, err
		}
	}
	if opts.Confirm {
		if err := l.confirmRows(ctx, rows); err != nil {
			return result, err
		}
	}
	if !opts.DryRun {
		if err := l.giveLinks(ctx, rows); err != nil {
			return result, err
		}
	}
	return l.report(ctx, rows, list.Report)
}
