package account

import (
	"context"
	"crypto/rand"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/web"
)

// The kinds of credential.
const (
	kindSession    = "session"
	kindToken      = "token"
	kindInvitation = "invitation"
	kindReset      = "reset"
)

var linkKinds = []string{kindInvitation, kindReset}

const (
	sessionDays    = 30
	invitationDays = 30
	resetDays      = 2

	// maxCredentials is how many of each kind an account may hold.
	maxCredentials = 100
)

// issue makes a credential, and returns the secret that only its holder will have.
func (t txn) issue(ctx context.Context, user uuid.UUID, kind, name string, days int, scopes ...string) (string, db.Credential, error) {
	return t.issueAs(ctx, db.CreateCredentialParams{UserID: user, Kind: kind, Name: oneLine(name), Scopes: scopes, Days: int32(days)})
}

func (t txn) issueAs(ctx context.Context, credential db.CreateCredentialParams) (string, db.Credential, error) {
	secret := "rung_" + credential.Kind + "_" + rand.Text()
	credential.Hash = web.HashSecret(secret)
	credential.Scopes = append([]string{}, credential.Scopes...)
	row, err := t.CreateCredential(ctx, credential)
	if err != nil {
		return "", row, err
	}
	return secret, row, t.KeepNewest(ctx, credential.UserID, credential.Kind, maxCredentials)
}

func (t txn) startSession(ctx context.Context, user db.User) (client.SignedIn, error) {
	if user.SuspendedAt != nil {
		return client.SignedIn{}, refusal.Forbidden.New("suspended", "an admin has suspended this account")
	}
	secret, row, err := t.issue(ctx, user.ID, kindSession, auth.From(ctx).UserAgent, sessionDays)
	if err != nil {
		return client.SignedIn{}, err
	}
	described, err := describeUser(ctx, t.Queries, user.ID)
	return client.SignedIn{Token: secret, ExpiresAt: row.ExpiresAt, User: described}, err
}

func (t txn) makeLink(ctx context.Context, user db.User, kind string) (client.Link, error) {
	return t.makeBoundLink(ctx, user, kind, nil, nil)
}

// makeBoundLink makes a link that gives a row of a season, or that works only
// while its account keeps within some seasons. Either may be nil.
func (t txn) makeBoundLink(ctx context.Context, user db.User, kind string, season *uuid.UUID, reach []uuid.UUID) (client.Link, error) {
	days := invitationDays
	if kind == kindReset {
		days = resetDays
	}
	secret, row, err := t.issueAs(ctx, db.CreateCredentialParams{UserID: user.ID, Kind: kind, SeasonID: season, Reach: reach, Days: int32(days)})
	return client.Link{Handle: user.Handle, Kind: kind, URL: auth.From(ctx).BaseURL + "/join?token=" + secret, ExpiresAt: row.ExpiresAt}, err
}
