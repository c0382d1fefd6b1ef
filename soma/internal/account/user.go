package account

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/internal/naming"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
)

const (
	roleCompetitor = "competitor"
	roleAdmin      = "admin"
	roleTeam       = "team"

	// operatorHandle is the account of whoever runs the server.
	operatorHandle = "admin"
	maxHandle      = 39
	// maxStem leaves room for the suffix that makes a handle unique.
	maxStem = maxHandle - 9
)

// Handles are ASCII, so that no two look alike.
var (
	handlePattern  = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]*$`)
	reservedHandle = regexp.MustCompile(`(?i)^(admin$|baseline-|deleted-)`)
	notInHandle    = regexp.MustCompile(`[^A-Za-z0-9._-]+`)
)

func checkHandle(handle string) error {
	switch {
	case len(handle) > maxHandle || !handlePattern.MatchString(handle):
		return refusal.Invalid.New("handle_invalid",
			"%q: a handle has 1 to %d letters, digits, dots, hyphens or underscores, and starts with a letter or digit", handle, maxHandle)
	case reservedHandle.MatchString(handle) || uuid.Validate(handle) == nil:
		return refusal.Invalid.New("handle_reserved", "%q is reserved", handle)
	}
	return nil
}

// handleFrom makes free text into a handle that has room for a suffix. Text with nothing to spell gives fallback.
func handleFrom(text, fallback string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		text = naming.Slug(text, "")
	}
	handle := strings.Trim(notInHandle.ReplaceAllString(text, "-"), "._-")
	handle = strings.TrimRight(handle[:min(len(handle), maxStem)], "._-")
	if checkHandle(handle) != nil || checkHandle(handle+"-2") != nil {
		return fallback
	}
	return handle
}

// oneLine makes a name of at most 100 characters.
func oneLine(text string) string { return fmt.Sprintf("%.100s", naming.Line(text)) }

// createNear makes an account or a team under its handle, or the nearest that is free.
func (t txn) createNear(ctx context.Context, user db.CreateUserParams) (db.User, error) {
	stem := user.Handle[:min(len(user.Handle), maxStem)]
	if checkHandle(stem+"-2") != nil {
		stem = "user"
	}
	for n := 2; ; n++ {
		created, err := t.createUser(ctx, user)
		if !refusal.Is(err, refusal.Conflict) {
			return created, err
		}
		user.Handle = fmt.Sprint(stem, "-", n)
		if n > 9 {
			user.Handle = stem + "-" + strings.ToLower(rand.Text()[:8])
		}
	}
}

func (t txn) createUser(ctx context.Context, user db.CreateUserParams) (db.User, error) {
	user.Handle, user.DisplayName = strings.TrimSpace(user.Handle), oneLine(user.DisplayName)
	if err := checkHandle(user.Handle); err != nil {
		return db.User{}, err
	}
	created, err := t.CreateUser(ctx, user)
	if errors.Is(err, pgx.ErrNoRows) {
		return created, refusal.Conflict.New("handle_taken", "%q is taken", user.Handle)
	}
	return created, err
}

// createTeam makes a team under the handle that is given, or else one derived from its name.
func (t txn) createTeam(ctx context.Context, team db.CreateUserParams) (db.User, error) {
	team.Role = roleTeam
	switch {
	case strings.TrimSpace(team.Handle) != "":
		return t.createUser(ctx, team)
	case oneLine(team.DisplayName) == "":
		return db.User{}, refusal.Invalid.New("name_required", "a team needs a name or a handle")
	}
	team.Handle = handleFrom(team.DisplayName, "team")
	return t.createNear(ctx, team)
}

func isPerson(user db.User) bool { return user.Role == roleCompetitor || user.Role == roleAdmin }

// findPerson returns the account with an id or a handle.
func findPerson(ctx context.Context, q *db.Queries, name string) (user db.User, err error) {
	name = strings.TrimSpace(name)
	if id, notID := uuid.Parse(name); notID == nil {
		user, err = q.UserByID(ctx, id)
	} else {
		user, err = q.UserByHandle(ctx, name)
	}
	if errors.Is(err, pgx.ErrNoRows) || err == nil && !isPerson(user) {
		return user, refusal.NotFound.New("unknown_user", "nobody has the handle %.100q", name)
	}
	return user, err
}

func describeUsers(ctx context.Context, q *db.Queries, ids ...uuid.UUID) ([]client.User, error) {
	rows, err := q.DescribeUsers(ctx, ids)
	return route.Each(rows, func(row db.DescribeUsersRow) client.User { return client.User(row) }), err
}

func describeUser(ctx context.Context, q *db.Queries, id uuid.UUID) (client.User, error) {
	users, err := describeUsers(ctx, q, id)
	if err != nil {
		return client.User{}, err
	}
	return users[0], nil // Rows of users are never deleted.
}

// keepAnAdmin refuses to let the last admin go.
func (t txn) keepAnAdmin(ctx context.Context, leaving uuid.UUID) error {
	admins, err := t.LockAdmins(ctx)
	if err == nil && len(admins) == 1 && admins[0] == leaving {
		return refusal.Conflict.New("last_admin", "the server needs an admin; make another first")
	}
	return err
}

// blankHandle is what a deleted account is called. It says nothing.
func blankHandle(user db.User) string {
	return "deleted-" + strings.ReplaceAll(user.ID.String(), "-", "")[:12]
}

// erase deletes an account. Its results stay under its [blankHandle].
func (s *Service) erase(ctx context.Context, user db.User) error {
	return s.write(ctx, func(t txn) error {
		if err := t.keepAnAdmin(ctx, user.ID); err != nil {
			return err
		}
		if err := t.EraseUser(ctx, blankHandle(user), user.ID, user.Handle); err != nil {
			return err
		}
		if err := t.ForgetListedNames(ctx, user.ID.String()); err != nil {
			return err
		}
		return t.audit(ctx, "user.delete", blankHandle(user), nil)
	})
}
