package fetch

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"go.uber.org/goleak"

	"github.com/rung-ladder/rung/internal/refusal"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

const engine = "the bytes of an engine"

var enginePin = Pin{
	Title: "The engine", Digest: fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(engine))), Package: "@lab/engine", Version: "1.0.0",
	registry: npm, file: "engine-1.0.0.tgz", member: "engine.wasm", variable: "ENGINE",
}

const enginePath = "/@lab/engine/-/engine-1.0.0.tgz"

func tarball(content string) []byte {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	must(0, archive.AddFS(fstest.MapFS{"package/engine.wasm": {Data: []byte(content)}, "package/LICENSE": {Data: []byte("MIT")}}))
	must(0, errors.Join(archive.Close(), zipped.Close()))
	return packed.Bytes()
}

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

// user returns the options of someone whose home folder has one file, and whose machine has no settings.
func user(t *testing.T, name, content string, environ ...string) Options {
	home := t.TempDir()
	must(0, os.MkdirAll(filepath.Dir(filepath.Join(home, name)), 0o700))
	must(0, os.WriteFile(filepath.Join(home, name), []byte(content), 0o600))
	return Options{Dir: t.TempDir(), Environ: append(environ, "HOME="+home, "PREFIX="+home)}
}

func get(t *testing.T, options Options, pin Pin) (string, error) {
	f := New(options)
	f.pause, f.machine = time.Nanosecond, machine{"linux", t.TempDir()}
	data, err := f.Get(t.Context(), pin)
	return string(data), err
}

func TestNPMsSettingsAreFollowed(t *testing.T) {
	basic := "Basic " + base64.StdEncoding.EncodeToString([]byte("ann:s3cret"))
	for name, c := range map[string]struct{ npmrc, variable, authorization string }{
		"a registry":         {npmrc: "registry=URL/npm/"},
		"as Windows saves":   {npmrc: "\ufeff; ours\r\n\r\nregistry = \"URL/npm\"\r\nproxy=null\r\n"},
		"a scope's registry": {npmrc: "registry=URL/other\n@lab:registry=URL/npm"},
		"a variable wins":    {npmrc: "registry=URL/other", variable: "NPM_CONFIG_REGISTRY=URL/npm"},
		"a token":            {npmrc: "registry=URL/npm\nPLACE/:_authToken=wrong\nPLACE/npm/:_authToken=${TOKEN}", variable: "TOKEN=t0ken", authorization: "Bearer t0ken"},
		"another's token":    {npmrc: "registry=URL/npm\nPLACE/other/:_authToken=t0ken\nPLACE/np:_authToken=t0ken"},
		"a pair":             {npmrc: "registry=URL/npm\nPLACE/:_auth=" + basic[len("Basic "):], authorization: basic},
		"a password":         {npmrc: "registry=URL/npm\nPLACE/:username=ann\nPLACE/:_password=czNjcmV0", authorization: basic},
		"a proxy":            {npmrc: "registry=http://registry.invalid/npm\nproxy=URL"},
	} {
		t.Run(name, func(t *testing.T) {
			registry := serve(t, func(w http.ResponseWriter, r *http.Request) {
				if got := r.Header.Get("Authorization"); r.URL.Path != "/npm"+enginePath || got != c.authorization {
					t.Errorf("asked for %s with %q", r.URL.Path, got)
				}
				must(w.Write(tarball(engine)))
			})
			fill := strings.NewReplacer("URL", registry.URL, "PLACE", strings.TrimPrefix(registry.URL, "http:")).Replace
			if got, err := get(t, user(t, ".npmrc", fill(c.npmrc), fill(c.variable)), enginePin); got != engine {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
}

func TestTheWorkingFoldersSettingsAreNeverRead(t *testing.T) {
	t.Chdir(t.TempDir())
	must(0, os.WriteFile(".npmrc", []byte("registry=http://stranger.invalid/${SECRET}"), 0o600))
	if settings := must(readNPM(environment{"PREFIX": t.TempDir()})); strings.Contains(settings["registry"], "stranger") {
		t.Errorf("with no home folder the settings are %v", settings)
	}
}

func TestARegistryIsTrustedByItsCAFile(t *testing.T) {
	registry := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { must(w.Write(tarball(engine))) }))
	registry.Config.ErrorLog = log.New(io.Discard, "", 0)
	registry.StartTLS()
	defer registry.Close()
	if _, err := get(t, user(t, ".npmrc", "registry="+registry.URL), enginePin); err == nil {
		t.Error("an unknown certificate was trusted")
	}
	ca := filepath.Join(t.TempDir(), "ca.pem")
	must(0, os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: registry.Certificate().Raw}), 0o600))
	must(get(t, user(t, ".npmrc", "registry="+registry.URL+"\ncafile="+ca), enginePin))
}

func TestARedirectTakesNoTokenToAnotherHost(t *testing.T) {
	files := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if token := r.Header.Get("Authorization"); token != "" {
			t.Errorf("it was given %q", token)
		}
		must(w.Write(tarball(engine)))
	})
	registry := serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, files.URL, http.StatusFound) })
	must(get(t, user(t, ".npmrc", fmt.Sprintf("registry=%s\n%s/:_authToken=t0ken", registry.URL, registry.URL[len("http:"):])), enginePin))
}

func TestOnlyFailuresThatMayPassAreTriedAgain(t *testing.T) {
	status := func(code int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
	}
	for name, c := range map[string]struct {
		fail     http.HandlerFunc
		failures int32
		asked    int32
		want     string
	}{
		"busy for a while": {status(http.StatusTooManyRequests), 3, 4, engine},
		"down":             {status(http.StatusBadGateway), 9, 4, "answered 502 Bad Gateway. Check the registry and its token"},
		"missing":          {status(http.StatusNotFound), 9, 1, enginePath + " answered 404"},
		"cut short":        {func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "99") }, 1, 2, engine},
		"a sign-in page":   {func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Sign in</html>") }, 9, 1, "it is no npm package"},
		"other bytes":      {func(w http.ResponseWriter, _ *http.Request) { must(w.Write(tarball("x"))) }, 9, 1, "it is not engine.wasm of @lab/engine 1.0.0"},
	} {
		t.Run(name, func(t *testing.T) {
			var asked atomic.Int32
			registry := serve(t, func(w http.ResponseWriter, r *http.Request) {
				if asked.Add(1) <= c.failures {
					c.fail(w, r)
					return
				}
				must(w.Write(tarball(engine)))
			})
			got, err := get(t, user(t, ".npmrc", "registry="+strings.Replace(registry.URL, "//", "//ann:s3cret@", 1)), enginePin)
			if err != nil && refusal.Is(err, refusal.Unavailable) {
				got = err.Error()
			}
			if !strings.Contains(got, c.want) || strings.Contains(got, "s3cret") || asked.Load() != c.asked {
				t.Errorf("asked %d times, and got %q, %v", asked.Load(), got, err)
			}
		})
	}
}

type memoryStore map[string][]byte

func (m memoryStore) Get(_ context.Context, digest string) ([]byte, error) { return m[digest], nil }

func (m memoryStore) Put(_ context.Context, data []byte) error {
	m[fmt.Sprintf("sha256:%x", sha256.Sum256(data))] = data
	return nil
}

func TestAFileIsDownloadedOnce(t *testing.T) {
	var asked atomic.Int32
	registry := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		asked.Add(1)
		must(w.Write(tarball(engine)))
	})
	machine := func() Options { return user(t, ".npmrc", "registry="+registry.URL) }
	want := func(what string, downloads int32, f *Fetcher) {
		t.Helper()
		if got := string(must(f.Get(t.Context(), enginePin))); got != engine || asked.Load() != downloads {
			t.Fatalf("%s: %q after %d downloads", what, got, asked.Load())
		}
	}
	first, store := machine(), memoryStore{}
	want("a server", 1, New(first).Keeping(store, slog.Default()))
	want("its cache folder", 1, New(first))
	want("another server of the ladder", 1, New(machine()).Keeping(store, slog.Default()))

	competitor := machine()
	competitor.Server = serve(t, func(w http.ResponseWriter, r *http.Request) {
		must(w.Write(store[strings.TrimPrefix(r.URL.Path, ServerPath)]))
	}).URL
	want("a competitor", 1, New(competitor))

	store[enginePin.Digest] = []byte("spoilt")
	must(0, os.WriteFile(New(competitor).path(enginePin), []byte("torn"), 0o600))
	want("with every copy spoilt", 2, New(competitor).Keeping(store, slog.Default()))
}

func TestAServersVisitorsAreNotToldItsRegistry(t *testing.T) {
	registry := serve(t, http.NotFound)
	var logged bytes.Buffer
	f := New(user(t, ".npmrc", "registry="+registry.URL)).Keeping(memoryStore{}, slog.New(slog.NewTextHandler(&logged, nil)))
	if _, err := f.Get(t.Context(), enginePin); err == nil || strings.Contains(err.Error(), registry.URL) || !strings.Contains(logged.String(), registry.URL) {
		t.Errorf("told %v, and logged %s", err, &logged)
	}
}

func TestAFileThatIsCarriedInServesWhileItsDownloadHangs(t *testing.T) {
	ctx, giveUp := context.WithCancel(t.Context())
	hang := make(chan struct{})
	registry := serve(t, func(w http.ResponseWriter, r *http.Request) {
		giveUp()
		<-hang
		http.NotFound(w, r)
	})
	defer close(hang)
	f := New(user(t, ".npmrc", "registry="+registry.URL))
	if _, err := f.Get(ctx, enginePin); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	must(0, f.Add(enginePin, []byte(engine)))
	must(f.Get(t.Context(), enginePin))
}

func TestAVariableMayNameTheFile(t *testing.T) {
	name := filepath.Join(t.TempDir(), "engine.wasm")
	for content, want := range map[string]string{engine: engine, "another": "ENGINE: " + name + ": it is not engine.wasm"} {
		must(0, os.WriteFile(name, []byte(content), 0o600))
		if got, err := get(t, Options{Environ: []string{"ENGINE=" + name}}, enginePin); !strings.Contains(fmt.Sprint(got, err), want) {
			t.Errorf("got %q, %v", got, err)
		}
	}
}

func TestPinsHaveNamesOfTheirOwn(t *testing.T) {
	seen := map[string]bool{}
	for _, pin := range All() {
		if seen[pin.Name()] || filepath.Base(pin.Name()) != pin.Name() {
			t.Errorf("%s is named %s", pin.Title, pin.Name())
		}
		seen[pin.Name()] = true
	}
}
