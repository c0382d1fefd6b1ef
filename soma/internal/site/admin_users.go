package site

import (
	"net/http"
	"strconv"

	"github.com/rung-ladder/rung/internal/pagetext"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/page"
)

func (s *site) addAdminUsers(pages *page.Site) {
	pages.Handle("GET /admin/users", func(r *page.Request) (page.Answer, error) { return s.users(r, client.Link{}) })
	pages.Handle("POST /admin/users", with(func(r *page.Request) (client.Link, error) {
		return r.API.InviteUser(r.Context(), client.Invitee{Handle: r.Field("handle"), DisplayName: r.Field("name")})
	}, s.users))
	pages.Handle("POST /admin/users/{user}/reset", with(byPath("user", (*client.Client).ResetLink), s.users))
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

	pages.Handle("GET /admin/storage", s.storage)
	pages.Handle("POST /admin/storage", func(r *page.Request) (page.Answer, error) {
		bytes, err := quotaField(r)
		if err == nil {
			_, err = r.API.SetQuota(r.Context(), client.QuotaChange{Handle: r.Field("handle"), Bytes: bytes})
		}
		return done("Saved.", err)
	})
}

// users lists accounts, under a link that was just made, which can be seen only once.
func (s *site) users(r *page.Request, link client.Link) (page.Answer, error) {
	list, err := r.API.Users(r.Context(), client.UserQuery{Search: r.Field("q"), Page: pageOf(r)})
	next := ""
	if list.NextCursor != "" {
		next = pagetext.Query("/admin/users", "q", r.Field("q"), "cursor", list.NextCursor)
	}
	return s.adminView(r, "admin-users", "Users", data{"Me": r.Caller.Handle, "Users": list.Users, "Search": r.Field("q"), "Link": link, "Next": next}), err
}

const gib, maxQuotaGiB = 1 << 30, 1 << 20

func (s *site) storage(r *page.Request) (page.Answer, error) {
	all, err := r.API.Storage(r.Context(), "")
	if err != nil {
		return nil, err
	}
	dot := data{"Handle": r.Field("handle"), "AllGiB": inGiB(all.QuotaBytes), "Use": nil, "OwnGiB": "", "Missing": ""}
	if r.Field("handle") == "" {
		return s.adminView(r, "admin-storage", "Storage", dot), nil
	}
	use, err := r.API.Storage(r.Context(), r.Field("handle"))
	switch client.StatusOf(err) {
	case http.StatusNotFound:
		dot["Missing"], err = "No account has that handle.", nil
	case http.StatusUnprocessableEntity:
		dot["Missing"], err = "That is not a person's handle. A team's entry counts toward the member who sends it.", nil
	default:
		dot["Use"] = use
	}
	if use.OwnQuota {
		dot["OwnGiB"] = inGiB(use.QuotaBytes)
	}
	return s.adminView(r, "admin-storage", "Storage", dot), err
}

func inGiB(bytes int64) string { return strconv.FormatFloat(float64(bytes)/gib, 'f', -1, 64) }

// quotaField gives nil for an empty field, which stands for the default.
func quotaField(r *page.Request) (*int64, error) {
	if r.Field("gib") == "" {
		return nil, nil
	}
	size, err := strconv.ParseFloat(r.Field("gib"), 64)
	if inRange := size >= 0 && size <= maxQuotaGiB; err != nil || !inRange {
		return nil, refusal.Invalid.New("invalid_request", "the quota is a number of GiB from 0 to %d, such as 2.5", maxQuotaGiB)
	}
	return new(int64(size * gib)), nil
}
