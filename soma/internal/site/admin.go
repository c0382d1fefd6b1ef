package site

import (
	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/page"
)

func (s *site) addAdmin(pages *page.Site) {
	pages.Handle("GET /admin/cartridges", s.cartridges)
	pages.HandleUpload("POST /admin/cartridges", maxUploadBytes, uploadCartridge)
	pages.Handle("POST /admin/cartridges/{digest}/activate", func(r *page.Request) (page.Answer, error) {
		_, err := r.API.ActivateCartridge(r.Context(), r.PathValue("digest"))
		return done("New seasons will take this engine.", err)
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
	// Anyone may list cartridges, but the page is of use only to those who can upload one.
	if err := r.Caller.Require(auth.Admin); err != nil {
		return nil, err
	}
	cartridges, err := r.API.Cartridges(r.Context())
	return s.adminView(r, "admin-cartridges", "Cartridges", data{"Cartridges": cartridges}), err
}

func uploadCartridge(r *page.Request) (page.Answer, error) {
	files, err := readFiles(r, "bundle")
	if err != nil {
		return nil, err
	}
	uploaded, err := r.API.UploadCartridge(r.Context(), files[0].Data)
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
