package fetch

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bgentry/go-netrc/netrc"
	"golang.org/x/net/html"

	"github.com/rung-ladder/rung/internal/userfile"
)

var pyPI = registry{fromPyPI, "the index and its credentials in your pip.conf"}

// fromPyPI asks each place where pip or uv would look, until one has the wheel. The hash makes their order harmless.
func fromPyPI(ctx context.Context, f *Fetcher, pin Pin) ([]byte, error) {
	pip, err := readPip(f.env, f.machine)
	if err != nil {
		return nil, err
	}
	uv, err := readUV(f.env, f.machine)
	if err != nil {
		return nil, err
	}
	places := wheelPlaces(pip, uv, pin.Package)
	way, err := f.route(access{
		proxy:      withScheme(pip["proxy"]),
		caFile:     f.env.expandHome(cmp.Or(pip["cert"], f.env["REQUESTS_CA_BUNDLE"], f.env["CURL_CA_BUNDLE"])),
		clientCert: f.env.expandHome(cmp.Or(pip["client-cert"], f.env["SSL_CLIENT_CERT"])),
		unverified: strings.Fields(pip["trusted-host"] + " " + f.env["UV_INSECURE_HOST"]),
		authorize:  indexCredentials(places, f.env),
	})
	if err != nil {
		return nil, err
	}
	failures := []string{"pip is set to no-index"}
	for i, place := range places {
		data, err := way.wheel(ctx, place, pin)
		if err = cmp.Or(err, pin.check(data)); err == nil {
			return data, nil
		}
		failures = append(failures[:i], err.Error())
	}
	return nil, errors.New(strings.Join(failures, "; "))
}

// withScheme completes a proxy, which pip lets one write as user:password@host:port.
func withScheme(proxy string) string {
	if proxy == "" || strings.Contains(proxy, "://") {
		return proxy
	}
	return "http://" + proxy
}

// wheelPlaces lists the folders and pages that may have a project's files.
func wheelPlaces(pip pipSettings, uv []uvIndex, project string) []string {
	places := strings.Fields(pip["find-links"])
	if pip.on("no-index") {
		return places
	}
	indexes := strings.Fields(pip["index-url"] + " " + pip["extra-index-url"])
	replaced := pip["index-url"] != ""
	for _, index := range uv {
		indexes, replaced = append(indexes, index.URL), replaced || index.Default
	}
	if !replaced {
		indexes = append(indexes, "https://pypi.org/simple")
	}
	for _, index := range indexes {
		if page := strings.TrimRight(index, "/") + "/" + project + "/"; !slices.Contains(places, page) {
			places = append(places, page)
		}
	}
	return places
}

// wheel gets a pin's file from a folder, or by the link to it on a page.
func (r *route) wheel(ctx context.Context, place string, pin Pin) ([]byte, error) {
	address, err := url.Parse(place)
	switch {
	case !strings.Contains(place, "://"):
		return userfile.Read(filepath.Join(r.env.expandHome(place), pin.file), maxBytes)
	case err != nil: // Its text would repeat a password in the address.
		return nil, errors.New("the index's address is not a URL")
	case address.Scheme == "file":
		return userfile.Read(filepath.Join(address.Path, pin.file), maxBytes)
	}
	page, from, err := r.get(ctx, place, "")
	if err != nil {
		return nil, err
	}
	from.User = nil
	for _, link := range links(page) {
		if target, err := from.Parse(link); err == nil && path.Base(target.Path) == pin.file {
			data, _, err := r.get(ctx, target.String(), pin.Title)
			return data, err
		}
	}
	return nil, fmt.Errorf("%s does not list %s", from, pin.file)
}

// simpleAPI is the Accept header for a page of an index, in either of its forms.
const simpleAPI = "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html;q=0.2, text/html;q=0.1, */*;q=0.01"

// links lists the files' URLs on a page of the simple API, in JSON or HTML. They may be relative to the page.
func links(page []byte) (found []string) {
	var project struct{ Files []struct{ URL string } }
	if json.Unmarshal(page, &project) == nil {
		for _, file := range project.Files {
			found = append(found, file.URL)
		}
		return found
	}
	base := new(url.URL)
	for tokens := html.NewTokenizer(bytes.NewReader(page)); tokens.Next() != html.ErrorToken; {
		tag := tokens.Token()
		for _, attribute := range tag.Attr {
			target, err := url.Parse(attribute.Val)
			switch {
			case attribute.Key != "href" || err != nil:
			case tag.Data == "base":
				base = target
			case tag.Data == "a" && base.String() != "":
				found = append(found, base.ResolveReference(target).String())
			case tag.Data == "a":
				found = append(found, attribute.Val)
			}
		}
	}
	return found
}

// indexCredentials gives a request the credentials in the URL of an index on its host, or else those in the user's netrc.
func indexCredentials(places []string, env environment) func(*http.Request) {
	return func(r *http.Request) {
		r.Header.Set("Accept", simpleAPI)
		if r.URL.User != nil { // The client has made the header.
			return
		}
		for _, place := range places {
			if index, err := url.Parse(place); err == nil && index.User != nil && index.Scheme == r.URL.Scheme && index.Host == r.URL.Host {
				password, _ := index.User.Password()
				r.SetBasicAuth(index.User.Username(), password)
				return
			}
		}
		if login := netrcLogin(env, r.URL.Hostname()); login != nil {
			r.SetBasicAuth(login.Login, login.Password)
		}
	}
}

// netrcLogin is nil if the user's netrc does not name the host. Like pip, it passes over a file that it cannot read.
func netrcLogin(env environment, host string) *netrc.Machine {
	names := []string{filepath.Join(env.home(), ".netrc"), filepath.Join(env.home(), "_netrc")}
	if env["NETRC"] != "" {
		names = []string{env.expandHome(env["NETRC"])}
	}
	for _, name := range names {
		// A default login is left out: it would go to any host that a page links to.
		if login, err := netrc.FindMachine(name, host); err == nil && login != nil && !login.IsDefault() {
			return login
		}
	}
	return nil
}
