package site

import (
	"cmp"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/pagetext"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/web"
	"github.com/rung-ladder/rung/soma/page"
)

func (s *site) addSignIn(pages *page.Site) {
	pages.Handle("GET /signin", s.signInForm("signin", "Sign in"))
	pages.Handle("GET /signup", s.signInForm("signup", "Make an account"))
	pages.Handle("GET /join", s.joinForm)
	pages.Handle("POST /signin", with(func(r *page.Request) (client.SignedIn, error) {
		return r.API.SignIn(r.Context(), r.Field("handle"), r.FormValue("password"))
	}, signedIn))
	pages.Handle("POST /signup", with(func(r *page.Request) (client.SignedIn, error) {
		credentials := client.Credentials{Handle: r.Field("handle"), Password: r.FormValue("password")}
		return r.API.SignUp(r.Context(), client.NewUser{Credentials: credentials, DisplayName: r.Field("name")})
	}, signedIn))
	pages.Handle("POST /join", with(func(r *page.Request) (client.SignedIn, error) {
		return r.API.RedeemLink(r.Context(), r.Field("token"), r.FormValue("password"))
	}, signedIn))
	pages.Handle("POST /join/accept", func(r *page.Request) (page.Answer, error) {
		link, err := r.API.AcceptLink(r.Context(), r.Field("token"))
		return page.Redirect{To: "/me", Notice: "You are now in " + link.SeasonName + "."}, err
	})
	pages.Handle("POST /signin/operator", s.claimOperator)
	pages.Handle("POST /signout", func(r *page.Request) (page.Answer, error) {
		if err := r.API.SignOut(r.Context()); err != nil && client.StatusOf(err) != http.StatusUnauthorized {
			return nil, err
		}
		return signedOut(r, "You are signed out."), nil
	})
}

// claimOperator lets whoever holds an admin's token set that admin's password,
// which is how the first admin of a new server gets in.
func (s *site) claimOperator(r *page.Request) (page.Answer, error) {
	holder, err := s.api.Authenticate(r.Context(), r.Field("token"))
	if err != nil {
		return nil, err
	}
	if !holder.Admin {
		return nil, refusal.Forbidden.New("forbidden", "that is not an admin's token; it is in the file admin.token of the data folder")
	}
	link, err := r.API.ResetLink(auth.As(r.Context(), holder), holder.Handle)
	return page.Redirect{To: strings.TrimPrefix(link.URL, r.Caller.BaseURL) + "&next=/admin"}, err
}

func signedOut(r *page.Request, notice string) page.Redirect {
	r.SetCookie(web.SessionCookie(r.Context(), "", time.Time{}))
	return page.Redirect{To: "/", Notice: notice}
}

func signedIn(r *page.Request, session client.SignedIn) (page.Answer, error) {
	r.SetCookie(web.SessionCookie(r.Context(), session.Token, session.ExpiresAt))
	return page.Redirect{To: cmp.Or(r.Field("next"), "/me")}, nil
}

// errorCode is all that a link may put on the sign-in page.
var errorCode = regexp.MustCompile(`^[a-z_]{1,40}$`)

func (s *site) signInForm(name, title string) page.Handler {
	return func(r *page.Request) (page.Answer, error) {
		ways, err := r.API.AuthProviders(r.Context())
		return s.view(name, title, data{"Ways": ways, "Next": r.Field("next"), "Failure": errorCode.FindString(r.Field("error"))}), err
	}
}

func (s *site) joinForm(r *page.Request) (page.Answer, error) {
	link, err := r.API.InspectLink(r.Context(), r.Field("token"))
	return s.view("join", "Choose a password", data{
		"Link": link, "Token": r.Field("token"), "Next": r.Field("next"), "Me": r.Caller.Handle, "Here": pagetext.Query("/join", "token", r.Field("token")),
	}), err
}
