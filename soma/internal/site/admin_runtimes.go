package site

import (
	"fmt"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/fetch"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/page"
)

func (s *site) addAdminRuntimes(pages *page.Site) {
	const formBytes = 1 << 20
	pages.Handle("GET /admin/runtimes", only(auth.Admin, func(r *page.Request) (page.Answer, error) {
		builds, err := r.API.Runtimes(r.Context())
		return s.adminView(r, "admin-runtimes", "Runtimes", data{"Runtimes": builds}), err
	}))
	pages.HandleUpload("POST /admin/runtimes", fetch.MaxRuntimeBytes+formBytes, only(auth.Admin, uploadRuntime))
	pages.Handle("POST /admin/runtimes/{digest}/activate",
		says("New seasons will take this build.", byPath("digest", (*client.Client).ActivateRuntime)))
	pages.Handle("POST /admin/runtimes/{digest}/remove", func(r *page.Request) (page.Answer, error) {
		return done("The build is removed.", r.API.RemoveRuntime(r.Context(), r.PathValue("digest")))
	})
	pages.Handle("POST "+adminSeason+"/runtime", func(r *page.Request) (page.Answer, error) {
		_, err := r.API.PatchRuntime(r.Context(), seasonID(r), client.RuntimePatch{Digest: r.Field("build"), Reason: r.Field("reason")})
		return done("The season's scripts have moved to that build.", err)
	})
}

func uploadRuntime(r *page.Request) (page.Answer, error) {
	sent, err := filesOf(r, "build")
	if err != nil {
		return nil, err
	}
	about := client.NewRuntime{Kind: fetch.KindOfBuild(sent[0].Name), Label: fmt.Sprintf("%.100s", sent[0].Name)}
	if about.Kind == "" {
		return nil, refusal.Invalid.New("RUNTIME_INVALID", "a build is a .whl of Python or a .wasm of QuickJS, and %s is neither", about.Label)
	}
	file, err := sent[0].Bytes()
	if err != nil {
		return nil, err
	}
	build, err := r.API.UploadRuntime(r.Context(), about, file)
	if build.Status == client.Checking {
		return done("Uploaded. A worker checks it by compiling it, which can take a minute.", err)
	}
	return done("The build is accepted.", err)
}
