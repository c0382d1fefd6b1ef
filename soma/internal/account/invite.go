package account

import (
	"context"
	"errors"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/account/db"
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
func (s *Service) invite(ctx context.Context, in *inviteInput) (*web.JSON[client.Enrolment], error) {
	list, err := classlist.Read(in.RawBody, in.ListOptions)
	if errors.Is(err, classlist.ErrLogin) {
		return nil, web.Invalid("handle_invalid", "%v", err)
	} else if err != nil {
		return nil, web.Invalid("invalid_csv", "%v", err)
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
	return web.Reply(result, err)
}

// atLine puts a line's number before the detail of a refusal.
func atLine(line int, err error) error {
	if refusal, ok := errors.AsType[*client.Error](err); ok {
		return web.Refuse(refusal.Status, refusal.Code, "line %d: %s", line, refusal.Detail)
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
	before, err := l.Participants(ctx, l.season)
	if err != nil {
		return result, err
	}
	rows := matchRows(list.People, before)
	// Every handle that a row asks for is given out before any is made up.
	for _, step := range []func(context.Context, *listRow) error{l.keepAccount, l.freeHandle, l.takeHandle, l.takeNearHandle, l.saveRow} {
		if err := eachRow(ctx, rows, step); err != nil {
			return result, err
		}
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
		if err := eachRow(ctx, rows, l.giveLink); err != nil {
			return result, err
		}
	}
	return l.report(ctx, rows, list.Report)
}

// reach returns the seasons in which the caller may hold an account's link.
func (l *listEdit) reach(ctx context.Context) []uuid.UUID {
	return append([]uuid.UUID{l.season}, web.From(ctx).Administers...)
}

// keepAccount leaves a known row with its account, unless nobody has taken that
// over and it cannot serve: its login was mistyped, or another season has a claim on it.
func (l *listEdit) keepAccount(ctx context.Context, row *listRow) error {
	if row.was == nil {
		return nil
	}
	user, err := l.UserByID(ctx, row.was.ID)
	if err != nil {
		return web.OrNotFound(err, "user")
	}
	stakes, err := l.stakesOf(ctx, l.reach(ctx), user.ID)
	if err != nil {
		return err
	}
	waits := !stakes.Joined && !stakes.Powerful && user.InvitedTo != nil && user.SuspendedAt == nil
	shared := stakes.Elsewhere && !web.From(ctx).Admin
	if !waits || !shared && !row.loginDiffers(row.was) {
		row.user = user
	}
	return nil
}

func (l *listEdit) newAccount(row *listRow) db.CreateUserParams {
	return db.CreateUserParams{Handle: row.handle, Role: roleCompetitor, DisplayName: row.Name, InvitedTo: &l.season}
}

// freeHandle drops what is left of a row that was removed before its person joined.
func (l *listEdit) freeHandle(ctx context.Context, row *listRow) error {
	holder, err := l.UserByHandle(ctx, row.handle)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return nil
	case err != nil || row.user.ID != uuid.Nil || holder.InvitedTo == nil || *holder.InvitedTo != l.season:
		return err
	}
	return l.dropIfUnused(ctx, holder)
}

// takeHandle makes the account that a row asks for, if its handle is free.
// Whoever holds it already may be a stranger, so it is never given the row.
func (l *listEdit) takeHandle(ctx context.Context, row *listRow) (err error) {
	if row.user.ID != uuid.Nil {
		return nil
	}
	if row.user, err = l.createUser(ctx, l.newAccount(row)); client.StatusOf(err) != 0 {
		row.user, err = db.User{}, nil
	}
	return err
}

func (l *listEdit) takeNearHandle(ctx context.Context, row *listRow) (err error) {
	if row.user.ID != uuid.Nil {
		return nil
	}
	account := l.newAccount(row)
	if checkHandle(account.Handle) != nil {
		account.Handle = "participant"
	}
	row.user, err = l.createNear(ctx, account)
	return err
}

func (l *listEdit) saveRow(ctx context.Context, row *listRow) (err error) {
	switch {
	case row.was == nil:
		err = l.AddParticipant(ctx, l.season, row.user.ID, "")
	case row.was.ID != row.user.ID:
		err = l.moveRow(ctx, row.was.ID, row.user)
	}
	if err != nil {
		return err
	}
	listing := db.SetListingParams{SeasonID: l.season, UserID: row.user.ID, Name: row.Name, ParticipantID: row.ID}
	// A file that we wrote has the handle that we made up, which is not the person's login.
	ours := row.was != nil && row.was.ListedHandle != "" && strings.EqualFold(row.Login, row.was.Handle)
	if row.was == nil || row.Login != "" && !ours {
		listing.ListedHandle, listing.LoginHash = row.handle, row.loginHash
	}
	return l.SetListing(ctx, listing)
}

func (l *listEdit) confirmRows(ctx context.Context, rows []*listRow) error {
	listed, err := l.participantsByID(ctx)
	if err != nil {
		return err
	}
	return eachRow(ctx, rows, func(ctx context.Context, row *listRow) (err error) {
		// Of two rows that ask for one handle, the teacher must say which is meant.
		if waiting := listed[row.user.ID]; waiting.Existing != "" && !row.handleIsContested {
			row.user, err = l.confirmRow(ctx, waiting)
		}
		return err
	})
}

// giveLink makes a link for an account that awaits its person, if the caller may hold one.
func (l *listEdit) giveLink(ctx context.Context, row *listRow) error {
	stakes, err := l.stakesOf(ctx, l.reach(ctx), row.user.ID)
	if err != nil || stakes.Joined || stakes.Powerful || stakes.Elsewhere && !web.From(ctx).Admin {
		return err
	}
	link, err := l.makeBoundLink(ctx, row.user, kindInvitation, &l.season, nil)
	row.link = link.URL
	return err
}
