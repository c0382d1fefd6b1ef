package page

import (
	"bytes"
	"cmp"
	"errors"
	"html/template"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/pagetext"
)

// Templates are the pages of one package, by the stem of their file.
type Templates struct{ pages map[string]*template.Template }

// Templates parses templates/*.html of fsys. Each file is what goes inside
// <main>, but for those named *.part.html, which define templates for all. It
// panics on a mistake, as these are embedded sources.
func (s *Site) Templates(fsys fs.FS, funcs template.FuncMap) *Templates {
	all := pagetext.Funcs(s.clock.Now)
	all["asset"] = s.asset
	all["include"] = include(nil) // Each page binds its own.
	maps.Copy(all, funcs)
	base := template.Must(template.New("").Funcs(all).ParseFS(files, "templates/*.part.html"))
	names, _ := fs.Glob(fsys, "templates/*.html") // It fails only for a bad pattern.
	isPart := func(name string) bool { return strings.HasSuffix(name, ".part.html") }
	if slices.ContainsFunc(names, isPart) {
		template.Must(base.ParseFS(fsys, "templates/*.part.html"))
	}
	t := &Templates{map[string]*template.Template{}}
	for _, name := range slices.DeleteFunc(names, isPart) {
		file := path.Base(name)
		page := template.Must(template.Must(base.Clone()).ParseFS(fsys, name)).Lookup(file)
		t.pages[strings.TrimSuffix(file, ".html")] = page.Funcs(template.FuncMap{"include": include(page)})
	}
	return t
}

// include is {{template}} for a name that is not a constant.
func include(page *template.Template) func(name string, data any) (template.HTML, error) {
	return func(name string, data any) (template.HTML, error) {
		var escaped strings.Builder
		err := page.ExecuteTemplate(&escaped, name, data)
		return template.HTML(escaped.String()), err
	}
}

// View returns a page with data as its template's dot.
func (t *Templates) View(name, title string, data any) *View {
	return &View{Title: title, template: t.pages[name], data: data}
}

// A View is a page in the site's layout.
type View struct {
	// Title names the page in the browser.
	Title string
	// Section is the path of the navigation item to mark. Default: the one that the page's path starts with.
	Section string
	// Assets name further .css and .js files given to [Site.Static]. Scripts are modules.
	Assets []string
	// Allow adds sources to directives of the Content-Security-Policy, such as {"img-src": "blob:"}.
	Allow map[string]string

	status   int // Default 200.
	template *template.Template
	data     any
}

func (v *View) policy() string {
	sources := map[string]string{
		"default-src": "'none'", "base-uri": "'none'", "frame-ancestors": "'none'", "form-action": "'self'",
		"script-src": "'self'", "style-src": "'self'", "img-src": "'self' data:", "connect-src": "'self'", "frame-src": "'self'",
	}
	for directive, more := range v.Allow {
		sources[directive] = strings.TrimSpace(sources[directive] + " " + more)
	}
	directives := lo.Map(slices.Sorted(maps.Keys(sources)), func(directive string, _ int) string { return directive + " " + sources[directive] })
	return strings.Join(directives, "; ")
}

func (v *View) write(s *Site, w http.ResponseWriter, r *Request) error {
	var main, whole bytes.Buffer
	if err := v.template.Execute(&main, v.data); err != nil {
		return err
	}
	theme := ""
	if cookie, err := r.Cookie("rung_theme"); err == nil && (cookie.Value == "light" || cookie.Value == "dark") {
		theme = cookie.Value
	}
	section, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	err := s.own.pages["layout"].Execute(&whole, map[string]any{
		"Title": v.Title, "Main": template.HTML(main.String()), "Assets": v.Assets, "Theme": theme,
		"Nav": s.nav, "Section": cmp.Or(v.Section, "/"+section), "Notice": r.takeNotice(),
		"Caller": r.Caller, "SignIn": signInPath(r),
	})
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", v.policy())
	w.WriteHeader(cmp.Or(v.status, http.StatusOK))
	_, _ = whole.WriteTo(w) // It fails only if the browser has gone.
	return nil
}

// signInPath leads to signing in, and from there back to this page.
func signInPath(r *Request) string {
	if r.Method != http.MethodGet || r.URL.Path == "/" || strings.HasPrefix(r.URL.Path, "/sign") {
		return "/signin"
	}
	return "/signin?next=" + url.QueryEscape(r.URL.RequestURI())
}

// A formError can show its form again, as it was filled in and with the refusal in it. Form is nil if it cannot.
type formError interface {
	error
	Form(code, detail string) *View
}

func (s *Site) writeError(w http.ResponseWriter, r *Request, err error) {
	if r.scripted() {
		s.api.Refuse(w, r.Request, err)
		return
	}
	refusal := s.api.Explain(r.Context(), err)
	title := cmp.Or(errorTitles[refusal.Status], "That did not work")
	view := s.own.View("error", title, map[string]any{"Title": title, "Refusal": refusal, "Form": r.Method == http.MethodPost})
	if refused, ok := errors.AsType[formError](err); ok && refusal.Status < http.StatusInternalServerError {
		view = cmp.Or(refused.Form(refusal.Code, refusal.Detail), view)
	}
	view.status = refusal.Status
	var answer Answer = view
	if refusal.Status == http.StatusUnauthorized && r.Method == http.MethodGet && r.Caller.Require(auth.Reader) != nil {
		answer = Redirect{To: signInPath(r)}
	}
	if err := answer.write(s, w, r); err != nil {
		s.api.Refuse(w, r.Request, err)
	}
}

var errorTitles = map[int]string{
	http.StatusForbidden:           "This is not yours to see or do",
	http.StatusNotFound:            "There is nothing here",
	http.StatusTooManyRequests:     "Too fast",
	http.StatusInternalServerError: "Something broke on our side",
	http.StatusInsufficientStorage: "The server has no room",
	http.StatusServiceUnavailable:  "Back in a moment",
}
