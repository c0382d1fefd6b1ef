package site

import (
	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/page"
)

func (s *site) addAdminKeys(pages *page.Site) {
	pages.Handle("GET /admin/keys", s.keys)
	pages.Handle("POST /admin/keys", func(r *page.Request) (page.Answer, error) {
		_, err := r.API.Trust(r.Context(), client.NewTrustKey{PublicKey: r.Field("key"), Label: r.Field("label")})
		return done("The key is trusted.", err)
	})
	pages.Handle("POST /admin/keys/{id}/retire", func(r *page.Request) (page.Answer, error) {
		return done("The key is retired.", r.API.RetireKey(r.Context(), r.PathValue("id"), r.Checked("force")))
	})
}

func (s *site) keys(r *page.Request) (page.Answer, error) {
	// Anyone may list the keys, but the page is of use only to those who can change them.
	if err := r.Caller.Require(auth.Admin); err != nil {
		return nil, err
	}
	keys, err := r.API.TrustKeys(r.Context())
	return s.adminView(r, "admin-keys", "Trusted keys", data{"Keys": keys}), err
}
