package site

import (
	"github.com/rung-ladder/rung/internal/pagetext"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/page"
)

func (s *site) addAdminUsers(pages *page.Site) {
	pages.Handle("GET /admin/users", func(r *page.Request) (page.Answer, error) { return s.users(r, nil) })
	pages.Handle("POST /admin/users", s.showsLink(func(r *page.Request) (client.Link, error) {
		return r.API.InviteUser(r.Context(), client.Invitee{Handle: r.Field("handle"), DisplayName: r.Field("name")})
	}))
	pages.Handle("POST /admin/users/{user}/reset", s.showsLink(func(r *page.Request) (client.Link, error) {
		return r.API.ResetLink(r.Context(), r.PathValue("user"))
	}))
	pages.Handle("POST /admin/users/{user}", func(r *page.Request) (page.Answer, error) {
		change := client.UserChange{Role: r.Field("role")}
		if r.Form.Has("suspended") {
			change.Suspended = new(r.Checked("suspended"))
		}
		_, err := r.API.ChangeUser(r.Context(), r.PathValue("user"), change)
		return done("Saved.", err)
	})
	pages.Handle("POST /admin/users/{user}/delete", func(r *page.Request) (page.Answer, error) {
		return done("The account is deleted.", r.API.DeleteUser(r.Context(), r.PathValue("user")))
	})
}

// showsLink makes a form's handler of a call whose link can be seen only once.
func (s *site) showsLink(call func(*page.Request) (client.Link, error)) page.Handler {
	return func(r *page.Request) (page.Answer, error) {
		link, err := call(r)
		if err != nil {
			return nil, err
		}
		return s.users(r, &link)
	}
}

func (s *site) users(r *page.Request, link *client.Link) (page.Answer, error) {
	list, err := r.API.Users(r.Context(), client.UserQuery{Search: r.Field("q"), Page: pageOf(r)})
	next := ""
	if list.NextCursor != "" {
		next = pagetext.Query("/admin/users", "q", r.Field("q"), "cursor", list.NextCursor)
	}
	return s.adminView(r, "admin-users", "Users", data{"Me": r.Caller.Handle, "Users": list.Users, "Search": r.Field("q"), "Link": link, "Next": next}), err
}
