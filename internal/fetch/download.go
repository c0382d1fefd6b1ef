package fetch

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sethvargo/go-retry"
	"golang.org/x/net/http/httpproxy"
)

const (
	// maxBytes bounds a download.
	maxBytes = 256 << 20
	// stallTime is how long a download may bring nothing. A slow one may take any time.
	stallTime = time.Minute
	retries   = 3
)

// Download gets a file that is in no registry, with the user's proxy, a progress
// bar under that title, and retries. The caller checks its hash, and keeps it.
func (f *Fetcher) Download(ctx context.Context, address, title string) ([]byte, error) {
	way, err := f.route(access{})
	if err != nil {
		return nil, err
	}
	data, _, err := way.get(ctx, address, title)
	return data, err
}

// environment is a process's variables.
type environment map[string]string

func readEnvironment(environ []string) environment {
	env := environment{}
	for _, pair := range environ {
		if name, value, _ := strings.Cut(pair, "="); name != "" {
			env[name] = value
		}
	}
	return env
}

// either reads a variable that may be in lower or upper case.
func (e environment) either(name string) string { return cmp.Or(e[name], e[strings.ToUpper(name)]) }

func (e environment) home() string { return cmp.Or(e["HOME"], e["USERPROFILE"], "/") }

func (e environment) configHome() string {
	return cmp.Or(e["XDG_CONFIG_HOME"], filepath.Join(e.home(), ".config"))
}

// expandHome reads a path that may start with "~/".
func (e environment) expandHome(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.Join(e.home(), rest)
	}
	return name
}

// access is what a package tool's settings say about reaching its registry.
type access struct {
	proxy, noProxy string
	// caFile has the only certificates to trust, and may be a folder of them. Empty means the system's.
	caFile string
	// clientCert is a file with the user's own certificate and its key. It may be empty.
	clientCert string
	// unverified lists hosts, with or without a port, whose certificates the user has said not to check.
	unverified []string
	// authorize adds the credentials that are meant for a request's URL. It may be nil.
	authorize func(*http.Request)
}

// A route downloads under one tool's settings.
type route struct {
	*Fetcher
	access
	transport *http.Transport
}

func (f *Fetcher) route(a access) (*route, error) {
	proxyFor := (&httpproxy.Config{
		HTTPProxy:  cmp.Or(a.proxy, f.env.either("http_proxy")),
		HTTPSProxy: cmp.Or(a.proxy, f.env.either("https_proxy")),
		NoProxy:    cmp.Or(a.noProxy, f.env.either("no_proxy")),
	}).ProxyFunc()
	transport := &http.Transport{
		Proxy:             func(r *http.Request) (*url.URL, error) { return proxyFor(r.URL) },
		DialContext:       (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
		DisableKeepAlives: true,
	}
	var err error
	transport.TLSClientConfig, err = a.certificates()
	return &route{f, a, transport}, err
}

func (a access) certificates() (*tls.Config, error) {
	config := new(tls.Config)
	if a.clientCert != "" {
		pair, err := tls.LoadX509KeyPair(a.clientCert, a.clientCert)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", a.clientCert, err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	if a.caFile == "" {
		return config, nil
	}
	config.RootCAs = x509.NewCertPool()
	inside, _ := filepath.Glob(filepath.Join(a.caFile, "*"))
	found := false
	for _, name := range append(inside, a.caFile) {
		certificates, _ := os.ReadFile(name)
		found = config.RootCAs.AppendCertsFromPEM(certificates) || found
	}
	if !found {
		return nil, fmt.Errorf("no certificate could be read from %s", a.caFile)
	}
	return config, nil
}

// RoundTrip chooses credentials for each request, so that a redirect takes none to another host.
func (r *route) RoundTrip(request *http.Request) (*http.Response, error) {
	if r.authorize != nil {
		request = request.Clone(request.Context())
		r.authorize(request)
	}
	transport := r.transport
	if slices.Contains(r.unverified, request.URL.Host) || slices.Contains(r.unverified, request.URL.Hostname()) {
		transport = transport.Clone()
		transport.TLSClientConfig.InsecureSkipVerify = true // The file's hash is still checked.
	}
	return transport.RoundTrip(request)
}

// get downloads, and tries again after a failure that may pass. It also returns the URL that answered.
func (r *route) get(ctx context.Context, address, title string) (data []byte, from *url.URL, err error) {
	err = retry.Do(ctx, retry.WithMaxRetries(retries, retry.NewExponential(r.pause)), func(ctx context.Context) (err error) {
		if data, from, err = r.once(ctx, address, title); err == nil || errors.As(err, new(final)) {
			return err
		}
		return retry.RetryableError(err)
	})
	return data, from, err
}

// final is a failure that trying again will not mend.
type final struct{ error }

// once downloads, and shows its progress if it has a title.
func (r *route) once(ctx context.Context, address, title string) ([]byte, *url.URL, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallTime, func() { cancel(fmt.Errorf("nothing came for %v", stallTime)) })
	defer stall.Stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil { // Its text would repeat a password in the address.
		return nil, nil, final{errors.New("the registry's address is not a URL")}
	}
	response, err := (&http.Client{Transport: r}).Do(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	place := *request.URL
	place.User, place.Fragment = nil, ""
	if status := response.StatusCode; status != http.StatusOK {
		err := fmt.Errorf("%s answered %s", &place, response.Status)
		if status < http.StatusInternalServerError && status != http.StatusTooManyRequests {
			err = final{err}
		}
		return nil, nil, err
	}
	var body bytes.Buffer
	sink := io.MultiWriter(&body, lively{stall})
	if r.options.Progress != nil && title != "" {
		bar := r.options.Progress(title, response.ContentLength)
		defer bar.Close()
		sink = io.MultiWriter(sink, bar)
	}
	if _, err := io.Copy(sink, io.LimitReader(response.Body, maxBytes+1)); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", &place, err)
	}
	if body.Len() > maxBytes {
		return nil, nil, final{fmt.Errorf("%s is larger than %d MiB", &place, maxBytes>>20)}
	}
	return body.Bytes(), response.Request.URL, nil
}

// lively puts a stall's timer back whenever bytes arrive.
type lively struct{ stall *time.Timer }

func (l lively) Write(data []byte) (int, error) {
	l.stall.Reset(stallTime)
	return len(data), nil
}
