package account

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/web"
)

const (
	defaultTokenDays = 90
	maxTokenDays     = 366
)

func (s *Service) mountTokens() {
	web.Route(s.api, web.Op{Access: auth.Reader, Op: route.Op{Pattern: "GET /v1/sessions", ID: "list-sessions", Summary: "Your sessions", Tag: tagAccount}}, s.sessions)
	web.Route(s.api, web.Op{Access: auth.Submitter, Op: route.Op{Pattern: "DELETE /v1/sessions/{id}", ID: "revoke-session", Summary: "End a session of yours",
		Tag: tagAccount}}, s.revoke(kindSession))
	web.Route(s.api, web.Op{Access: auth.Reader, Op: route.Op{Pattern: "GET /v1/tokens", ID: "list-tokens", Summary: "Your API tokens, and then your access keys to the Arcade", Tag: tagAccount}}, s.tokens)
	web.Route(s.api, web.Op{Access: auth.InPerson, Op: route.Op{Pattern: "POST /v1/tokens", ID: "create-token", Summary: "Make an API token",
		Tag: tagAccount, Status: http.StatusCreated}}, s.createToken)
	web.Route(s.api, web.Op{Access: auth.Submitter, Op: route.Op{Pattern: "DELETE /v1/tokens/{id}", ID: "revoke-token", Summary: "Revoke an access key of yours, or an API token and the keys that it made",
		Tag: tagAccount}}, s.revoke(kindToken, kindAccessKey))
}

func (s *Service) sessions(ctx context.Context, _ *route.None) (*route.JSON[client.SessionList], error) {
	caller := auth.From(ctx)
	rows, err := s.q.Credentials(ctx, caller.UserID, kindSession)
	sessions := make([]client.Session, len(rows))
	for i, row := range rows {
		sessions[i] = client.Session{
			SessionID: row.ID.String(), UserAgent: row.Name, Current: row.ID == caller.CredentialID,
			CreatedAt: row.CreatedAt, LastUsedAt: *cmp.Or(row.LastUsedAt, &row.CreatedAt), ExpiresAt: row.ExpiresAt,
		}
	}
	return route.Reply(client.SessionList{Sessions: sessions}, err)
}

func describeToken(row db.Credential) client.Token {
	return client.Token{
		TokenID: row.ID.String(), Kind: row.Kind, Name: row.Name, Scopes: row.Scopes,
		CreatedAt: row.CreatedAt, LastUsedAt: row.LastUsedAt, ExpiresAt: row.ExpiresAt,
	}
}

func (s *Service) tokens(ctx context.Context, _ *route.None) (*route.JSON[client.TokenList], error) {
	rows, err := s.q.Credentials(ctx, auth.From(ctx).UserID, kindToken)
	if err != nil {
		return nil, err
	}
	keys, err := s.q.Credentials(ctx, auth.From(ctx).UserID, kindAccessKey)
	tokens := []client.Token{}
	for _, row := range append(rows, keys...) {
		tokens = append(tokens, describeToken(row))
	}
	return route.Reply(client.TokenList{Tokens: tokens}, err)
}

func (s *Service) createToken(ctx context.Context, in *body[client.NewToken]) (*route.JSON[client.Token], error) {
	caller := auth.From(ctx)
	scopes := slices.Compact(slices.Sorted(slices.Values(in.Body.Scopes)))
	powerful := slices.Contains(scopes, auth.ScopeAdmin)
	if powerful && caller.Require(auth.SeasonAdmin) != nil {
		return nil, refusal.Forbidden.New("forbidden", "only an admin may make a token with the admin scope")
	}
	var token client.Token
	err := s.write(ctx, func(t txn) error {
		if _, err := t.LockUser(ctx, caller.UserID); err != nil {
			return err
		}
		if held, err := t.Credentials(ctx, caller.UserID, kindToken); err != nil {
			return err
		} else if len(held) >= maxCredentials {
			return refusal.Conflict.New("too_many_tokens", "an account holds at most %d tokens; revoke one", maxCredentials)
		}
		secret, row, err := t.issue(ctx, caller.UserID, kindToken, in.Body.Name, cmp.Or(in.Body.Days, defaultTokenDays), scopes...)
		token = describeToken(row)
		token.Token = secret
		if err != nil || !powerful {
			return err
		}
		return t.audit(ctx, "token.create", caller.Handle, map[string]string{"name": row.Name})
	})
	return route.Reply(token, err)
}

type byID struct {
	ID string `path:"id" maxLength:"100"`
}

// revoke ends a credential of the kind, by which refusals name it, or of one of the others.
func (s *Service) revoke(kind string, others ...string) func(context.Context, *byID) (*route.None, error) {
	return func(ctx context.Context, in *byID) (*route.None, error) {
		id, err := store.ParseID(in.ID, kind)
		if err == nil {
			_, err = s.q.Revoke(ctx, id, auth.From(ctx).UserID, append([]string{kind}, others...))
		}
		return nil, store.OrUnknown(err, kind)
	}
}
