package fetch

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const wheel = "lab_engine-1.0+a-py3-none-any.whl"

var wheelPin = Pin{Title: "The engine", Digest: enginePin.Digest, Package: "lab-engine", Version: "1.0+a", registry: pyPI, file: wheel}

// index answers as an index at /simple does, to requests that have that authorization.
func index(page, authorization string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != authorization:
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/simple/lab-engine/":
			fmt.Fprint(w, page)
		case r.URL.Path == "/files/"+wheel:
			fmt.Fprint(w, engine)
		default:
			http.NotFound(w, r)
		}
	}
}

const plainPage = `<a href="../../files/lab_engine-0.9-py3-none-any.whl">old</a><a href="../../files/lab_engine-1.0%2Ba-py3-none-any.whl#sha256=00">it</a>`

// pipUser returns the options of someone who has those files and variables, in which <home> is their folder and <url> the index.
// What they have not set leads to a proxy that has nothing.
func pipUser(t *testing.T, address string, files map[string]string, variables string) Options {
	home, nowhere := t.TempDir(), serve(t, http.NotFound).URL
	fill := strings.NewReplacer("<url>", address, "<host>", address[strings.Index(address, "//")+2:], "<home>", home).Replace
	for name, content := range files {
		must(0, os.MkdirAll(filepath.Dir(filepath.Join(home, name)), 0o700))
		must(0, os.WriteFile(filepath.Join(home, name), []byte(fill(content)), 0o600))
	}
	environ := []string{"HOME=" + home, "XDG_CONFIG_DIRS=" + filepath.Join(home, "etc"), "https_proxy=" + nowhere}
	return Options{Environ: append(environ, strings.Fields(fill(variables))...)}
}

func TestPipsAndUVsSettingsAreFollowed(t *testing.T) {
	type files = map[string]string
	const (
		conf, right, wrong = ".config/pip/pip.conf", "[global]\nindex-url = <url>/simple", "[global]\nindex-url = <url>/other"
		uv                 = ".config/uv/uv.toml"
	)
	basic := "Basic " + base64.StdEncoding.EncodeToString([]byte("ann:s3#cr@t"))
	for name, c := range map[string]struct {
		files                    files
		variables, authorization string
	}{
		"a variable":             {files: files{conf: wrong}, variables: "PIP_INDEX_URL=<url>/simple/"},
		"an empty variable":      {files: files{conf: right}, variables: "PIP_INDEX_URL="},
		"the system's file":      {files: files{"etc/pip/pip.conf": right}},
		"a folder of the system": {files: files{"x/pip/pip.conf": right}, variables: "XDG_CONFIG_DIRS=<home>/etc:<home>/x"},
		"the legacy file":        {files: files{"etc/pip/pip.conf": wrong, ".pip/pip.conf": right}},
		"the user's file":        {files: files{".pip/pip.conf": wrong, conf: right}},
		"another config home":    {files: files{conf: wrong, "x/pip/pip.conf": right}, variables: "XDG_CONFIG_HOME=<home>/x"},
		"an environment's":       {files: files{conf: wrong, "venv/pip.conf": right}, variables: "VIRTUAL_ENV=<home>/venv"},
		"a chosen file":          {files: files{conf: "[install]\nno-index = yes", "my.conf": right}, variables: "PIP_CONFIG_FILE=<home>/my.conf"},
		"no files":               {files: files{conf: "[global]\nno-index = 1"}, variables: "PIP_CONFIG_FILE=" + os.DevNull + " PIP_INDEX_URL=<url>/simple"},
		"install beats global":   {files: files{".pip/pip.conf": "[install]\nindex-url = <url>/simple", conf: wrong}},
		"as Windows saves":       {files: files{conf: "\ufeff# ours\r\n\r\n[global]\r\nIndex_URL: <url>/simple\r\n"}},
		"extra indexes":          {files: files{conf: wrong + "\nextra-index-url =\n    <url>/third\n    <url>/simple\n"}},
		"a page of links":        {files: files{conf: "[global]\nno-index = true\nfind-links = <url>/simple/lab-engine/"}},
		"a folder of wheels":     {files: files{conf: "[global]\nno-index = true\nfind-links = ~/w", "w/" + wheel: engine}},
		"a spoilt wheel there":   {files: files{conf: right + "\nfind-links = file://<home>/w", "w/" + wheel: "torn"}},
		"an index on disk":       {files: files{"i/lab-engine/" + wheel: engine}, variables: "PIP_INDEX_URL=file://<home>/i"},
		"a password in a URL":    {variables: "PIP_INDEX_URL=http://ann:s3%23cr%40t@<host>/simple", authorization: basic},
		"a token in a URL":       {variables: "PIP_INDEX_URL=http://t0ken@<host>/simple", authorization: "Basic dDBrZW46"},
		"a netrc":                {files: files{conf: right, ".netrc": "# ours\nmachine 127.0.0.1\n  login ann\n  password s3#cr@t\n"}, authorization: basic},
		"a chosen netrc":         {files: files{conf: right, "n": "machine 127.0.0.1 login ann password s3#cr@t"}, variables: "NETRC=~/n", authorization: basic},
		"another's netrc":        {files: files{conf: right, ".netrc": "machine elsewhere login ann password x\ndefault login ann password x"}},
		"a torn netrc":           {files: files{conf: right, ".netrc": "machine"}},
		"a proxy":                {files: files{conf: "[global]\nindex-url = http://index.invalid/simple\nproxy = <host>"}},
		"uv's variable":          {variables: "UV_DEFAULT_INDEX=<url>/simple"},
		"uv's older key":         {files: files{uv: "[pip]\nindex-url = '<url>/simple'"}},
		"uv's system file":       {files: files{"etc/uv/uv.toml": "\ufeffindex-url = '<url>/simple'"}},
		"uv's named index": {
			files:     files{uv: "[[index]]\nname = 'our-lab'\nurl = '<url>/simple'\ndefault = true"},
			variables: "UV_INDEX_OUR_LAB_USERNAME=ann UV_INDEX_OUR_LAB_PASSWORD=s3#cr@t", authorization: basic,
		},
	} {
		t.Run(name, func(t *testing.T) {
			server := serve(t, index(plainPage, c.authorization))
			if got, err := get(t, pipUser(t, server.URL, c.files, c.variables), wheelPin); got != engine {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
}

func TestPyPIIsAskedOnlyIfNothingReplacesIt(t *testing.T) {
	for _, c := range []struct {
		pip   pipSettings
		uv    []uvIndex
		asked bool
	}{
		{asked: true},
		{pip: pipSettings{"extra-index-url": "a"}, uv: []uvIndex{{URL: "b"}}, asked: true},
		{pip: pipSettings{"index-url": "a"}},
		{pip: pipSettings{"no-index": "Yes"}},
		{uv: []uvIndex{{URL: "b", Default: true}}},
	} {
		if places := wheelPlaces(c.pip, c.uv, "x"); slices.Contains(places, "https://pypi.org/simple/x/") != c.asked {
			t.Errorf("%v and %v give %v", c.pip, c.uv, places)
		}
	}
}

func TestPipsFilesOnOtherSystems(t *testing.T) {
	home := t.TempDir()
	env := environment{"HOME": home, "APPDATA": "/roaming", "ProgramData": "/all", "VIRTUAL_ENV": "/venv"}
	want := func(system string, names ...string) {
		t.Helper()
		if got := pipFiles(env, machine{system: system}); !slices.Equal(got, names) {
			t.Errorf("%s: %q", system, got)
		}
	}
	want("windows", "/all/pip/pip.ini", home+"/pip/pip.ini", "/roaming/pip/pip.ini", "/venv/pip.ini")
	const library = "/Library/Application Support/pip"
	want("darwin", library+"/pip.conf", home+"/.pip/pip.conf", home+"/.config/pip/pip.conf", "/venv/pip.conf")
	must(0, os.MkdirAll(home+library, 0o700))
	want("darwin", library+"/pip.conf", home+"/.pip/pip.conf", home+library+"/pip.conf", "/venv/pip.conf")
}

func TestEachFormOfAnIndexsPageIsRead(t *testing.T) {
	for page, want := range map[string]string{
		`{"meta": {"api-version": "1.1"}, "files": [{"filename": "` + wheel + `", "url": "/files/` + wheel + `"}]}`: engine,
		`<!DOCTYPE html><BASE href="/files/"><A data-yanked HREF='` + wheel + `?a=1&amp;b=2'>it</A>`:                engine,
		`<html>Sign in</html>`:                 "/simple/lab-engine/ does not list " + wheel + ". Check the index",
		`<a href="/gone/` + wheel + `">it</a>`: "/gone/" + wheel + " answered 404",
	} {
		server := serve(t, index(page, "Basic YW5uOnMzY3JldA=="))
		got, err := get(t, pipUser(t, server.URL, nil, "PIP_INDEX_URL=http://ann:s3cret@<host>/simple"), wheelPin)
		if got = fmt.Sprint(got, err); !strings.Contains(got, want) || strings.Contains(got, "s3cret") {
			t.Errorf("%s: %s", page, got)
		}
	}
}

func TestAnIndexsPasswordGoesToNoOtherHost(t *testing.T) {
	files := serve(t, index("", ""))
	server := serve(t, index(`<a href="`+files.URL+`/files/`+wheel+`">`, "Basic YW5uOnMzY3JldA=="))
	must(get(t, pipUser(t, server.URL, nil, "PIP_INDEX_URL=http://ann:s3cret@<host>/simple"), wheelPin))
}

func TestPipsCertificatesAreFollowed(t *testing.T) {
	server := httptest.NewUnstartedServer(index(plainPage, ""))
	server.Config.ErrorLog, server.TLS = log.New(io.Discard, "", 0), &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	server.StartTLS()
	defer server.Close()
	certificate := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	key := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey))})
	files := map[string]string{"certs/ca.pem": certificate, "me.pem": certificate + string(key)}
	for variables, want := range map[string]string{
		"PIP_CERT=~/certs/ca.pem":                  engine,
		"REQUESTS_CA_BUNDLE=<home>/certs":          engine,
		"PIP_TRUSTED_HOST=<host>":                  engine,
		"PIP_TRUSTED_HOST=elsewhere":               "certificate",
		"PIP_CERT=~/gone.pem":                      "no certificate could be read from",
		"PIP_CERT=~/certs PIP_CLIENT_CERT=~/certs": "/certs: ",
	} {
		options := pipUser(t, server.URL, files, "PIP_INDEX_URL=<url>/simple PIP_CLIENT_CERT=~/me.pem "+variables)
		if got, err := get(t, options, wheelPin); !strings.Contains(fmt.Sprint(got, err), want) {
			t.Errorf("%s: got %q, %v", variables, got, err)
		}
	}
}

func TestAnUploadedBuildComesOnlyFromItsLadder(t *testing.T) {
	ladder := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == ServerPath+enginePin.Digest {
			fmt.Fprint(w, engine)
		}
	})
	home := t.TempDir()
	want := func(server, digest, text string) {
		t.Helper()
		got, err := New(Options{Dir: home, Server: server}).Runtime(t.Context(), "python", digest)
		if !strings.Contains(fmt.Sprint(string(got), err), text) {
			t.Errorf("%s from %q: %q, %v", digest, server, got, err)
		}
	}
	want("", enginePin.Digest, "rung login")
	want(ladder.URL, enginePin.Digest, engine)
	want("", enginePin.Digest, engine)
	want(ladder.URL, "sha256:"+strings.Repeat("0", 64), "rung login")
	want(ladder.URL, "sha256:../../x", "is not the digest of a runtime")
}
