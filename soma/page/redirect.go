package page

import (
	"net/http"
	"net/url"
	"strings"
	"unicode"
)

const noticeCookie = "rung_notice"

// A Redirect sends the browser on, as after a form.
type Redirect struct {
	// To is a path on this site. Default: the page that held the form.
	To string
	// Notice is shown once on that page.
	Notice string
}

func (d Redirect) write(_ *Site, w http.ResponseWriter, r *Request) error {
	if from, err := url.Parse(r.Referer()); d.To == "" && err == nil {
		d.To = from.RequestURI()
	}
	if !strings.HasPrefix(d.To, "/") || strings.HasPrefix(d.To, "//") || strings.ContainsFunc(d.To, unsafeInPath) {
		d.To = "/"
	}
	if d.Notice != "" {
		r.SetCookie(&http.Cookie{Name: noticeCookie, Value: url.QueryEscape(d.Notice), Path: "/", MaxAge: 60, HttpOnly: true, SameSite: http.SameSiteLaxMode})
	}
	w.Header().Set("Location", d.To)
	if r.scripted() {
		w.WriteHeader(http.StatusNoContent) // A script's request would follow a 303 and use up the notice.
	} else {
		w.WriteHeader(http.StatusSeeOther)
	}
	return nil
}

// unsafeInPath holds for what a browser drops or reads as a slash, which could make a host of a path.
func unsafeInPath(r rune) bool { return r == '\\' || unicode.IsControl(r) }

// takeNotice returns the notice that a redirect left, and clears it.
func (r *Request) takeNotice() string {
	cookie, err := r.Cookie(noticeCookie)
	if err != nil || r.Header.Get("Rung-Live") != "" {
		return ""
	}
	r.SetCookie(&http.Cookie{Name: noticeCookie, Path: "/", MaxAge: -1})
	notice, _ := url.QueryUnescape(cookie.Value) // A mangled notice is no notice.
	return notice
}
