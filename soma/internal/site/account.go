package site

import (
	"strconv"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/page"
)

func (s *site) addAccount(pages *page.Site) {
	pages.Handle("GET /me/account", with(plain((*client.Client).Me), s.account))
	pages.Handle("POST /me/account/name", says("Saved.", func(r *page.Request) (client.User, error) {
		return r.API.ChangeMe(r.Context(), client.ProfileChange{DisplayName: new(r.Field("name"))})
	}))
	pages.Handle("POST /me/account/password", func(r *page.Request) (page.Answer, error) {
		change := client.PasswordChange{Current: r.FormValue("current"), Password: r.FormValue("password")}
		return done("Your password is changed, and your other sessions and your Arcade keys have ended. Your API tokens still work, so revoke any that you do not know.", r.API.ChangePassword(r.Context(), change))
	})
	pages.Handle("POST /me/account/sessions/{id}/end", func(r *page.Request) (page.Answer, error) {
		return done("The session has ended.", r.API.RevokeSession(r.Context(), r.PathValue("id")))
	})
	pages.Handle("POST /me/account/delete", func(r *page.Request) (page.Answer, error) {
		if r.Field("handle") != r.Caller.Handle {
			return nil, refusal.Invalid.New("not_confirmed", "type your handle to confirm")
		}
		if err := r.API.DeleteMe(r.Context()); err != nil {
			return nil, err
		}
		return signedOut(r, "Your account is deleted."), nil
	})

	pages.Handle("GET /me/tokens", func(r *page.Request) (page.Answer, error) { return s.tokens(r, nil) })
	pages.Handle("POST /me/tokens", with(createToken, s.tokens))
	pages.Handle("POST /me/tokens/{id}/revoke", func(r *page.Request) (page.Answer, error) {
		return done("The token is revoked.", r.API.RevokeToken(r.Context(), r.PathValue("id")))
	})

	pages.Handle("GET /me/teams", func(r *page.Request) (page.Answer, error) {
		teams, err := r.API.Teams(r.Context())
		return s.view("teams", "Teams", data{"Handle": r.Caller.Handle, "Teams": teams}), err
	})
	pages.Handle("POST /me/teams", says("The team is made.", func(r *page.Request) (client.Team, error) {
		return r.API.CreateTeam(r.Context(), client.NewTeam{Handle: r.Field("handle"), DisplayName: r.Field("name")})
	}))
	pages.Handle("POST /me/teams/{team}/add", says("Saved.", func(r *page.Request) (client.Team, error) {
		return r.API.AddMember(r.Context(), r.PathValue("team"), r.Field("handle"))
	}))
	pages.Handle("POST /me/teams/{team}/remove", func(r *page.Request) (page.Answer, error) {
		return done("Saved.", r.API.RemoveMember(r.Context(), r.PathValue("team"), r.Field("handle")))
	})
}

func (s *site) account(r *page.Request, me client.User) (_ page.Answer, err error) {
	dot := data{"Handle": me.Handle, "Me": me}
	if dot["Ways"], err = r.API.AuthProviders(r.Context()); err != nil {
		return nil, err
	}
	if dot["Storage"], err = r.API.MyStorage(r.Context()); err != nil {
		return nil, err
	}
	dot["Sessions"], err = r.API.Sessions(r.Context())
	return s.view("account", "Account", dot), err
}

// tokens lists the caller's tokens, under the secret of one that was just made.
func (s *site) tokens(r *page.Request, made *client.Token) (page.Answer, error) {
	tokens, err := r.API.Tokens(r.Context())
	return s.view("tokens", "Tokens", data{
		"Handle": r.Caller.Handle, "Tokens": tokens, "Made": made, "Administers": r.Caller.Require(auth.SeasonAdmin) == nil,
	}), err
}

func createToken(r *page.Request) (*client.Token, error) {
	days, err := wholeNumber(r, "days")
	if err != nil {
		return nil, err
	}
	scopes := append([]string{auth.ScopeRead}, r.Form["scope"]...)
	token, err := r.API.CreateToken(r.Context(), client.NewToken{Name: r.Field("name"), Scopes: scopes, Days: days})
	return &token, err
}

func wholeNumber(r *page.Request, field string) (int, error) {
	n, err := strconv.Atoi(r.Field(field))
	if err != nil {
		return 0, refusal.Invalid.New("invalid_request", "%s must be a whole number", field)
	}
	return n, nil
}
