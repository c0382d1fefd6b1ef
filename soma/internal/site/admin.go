package site

import (
	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/page"
)

func (s *site) addAdmin(pages *page.Site) {
	// Anyone may list cartridges and keys, but their pages are of use only to those who can change them.
	pages.Handle("GET /admin/cartridges", only(auth.Admin, s.cartridges))
	pages.HandleUpload("POST /admin/cartridges", maxUploadBytes, uploadCartridge)
	pages.Handle("POST /admin/cartridges/{digest}/activate",
		says("New seasons will take this engine.", byPath("digest", (*client.Client).ActivateCartridge)))
	s.addAdminRuntimes(pages)
	pages.Handle("GET /admin/keys", only(auth.Admin, s.keys))
	pages.Handle("POST /admin/keys", says("The key is trusted.", func(r *page.Request) (client.TrustKey, error) {
		return r.API.Trust(r.Context(), client.NewTrustKey{PublicKey: r.Field("key"), Label: r.Field("label")})
	}))
	pages.Handle("POST /admin/keys/{id}/retire", func(r *page.Request) (page.Answer, error) {
		return done("The key is retired.", r.API.RetireKey(r.Context(), r.PathValue("id"), r.Checked("force")))
	})
	pages.Handle("GET /admin/workers", func(r *page.Request) (page.Answer, error) {
		workers, err := r.API.Workers(r.Context())
		return s.adminView(r, "admin-workers", "Workers", data{"Workers": workers}), err
	})
	pages.Handle("POST /admin/workers/{id}", func(r *page.Request) (page.Answer, error) {
		return done("Saved.", r.API.SidelineWorker(r.Context(), r.PathValue("id"), r.Checked("sidelined")))
	})
	pages.Handle("GET /admin/queue", s.queue)
	pages.Handle("GET /admin/audit", func(r *page.Request) (page.Answer, error) {
		log, err := r.API.AuditLog(r.Context(), pageOf(r))
		return s.adminView(r, "admin-audit", "Audit log", data{"Lines": log.Lines, "Next": nextPage(r, &log.NextCursor)}), err
	})
}

// adminView is a page under the admin's tabs, of which title names one.
func (s *site) adminView(r *page.Request, name, title string, dot data) *page.View {
	dot["Tab"], dot["Admin"] = title, r.Caller.Admin
	return s.view(name, title, dot)
}

func (s *site) cartridges(r *page.Request) (page.Answer, error) {
	cartridges, err := r.API.Cartridges(r.Context())
	return s.adminView(r, "admin-cartridges", "Cartridges", data{"Cartridges": cartridges}), err
}

func (s *site) keys(r *page.Request) (page.Answer, error) {
	keys, err := r.API.TrustKeys(r.Context())
	return s.adminView(r, "admin-keys", "Trusted keys", data{"Keys": keys}), err
}

func uploadCartridge(r *page.Request) (page.Answer, error) {
	archive, err := readFile(r, "bundle")
	if err != nil {
		return nil, err
	}
	uploaded, err := r.API.UploadCartridge(r.Context(), archive)
	if uploaded.Status == client.Checking {
		return done("Uploaded. It is being held to the contract now.", err)
	}
	return done("The cartridge is accepted.", err)
}

func (s *site) queue(r *page.Request) (page.Answer, error) {
	queue, err := r.API.Queue(r.Context(), pageOf(r))
	if err != nil {
		return nil, err
	}
	status, err := r.API.Status(r.Context())
	return s.adminView(r, "admin-queue", "Queue", data{"Status": status, "Matches": queue.Matches, "Next": nextPage(r, queue.NextCursor)}), err
}
