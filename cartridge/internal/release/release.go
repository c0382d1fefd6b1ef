// Package release downloads the assets of GitHub releases.
package release

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
)

// Download returns a release's file, which may be at most maxBytes long.
func Download(ctx context.Context, client *http.Client, repo, tag, file string, maxBytes int) ([]byte, error) {
	address := url.URL{Scheme: "https", Host: "github.com", Path: "/" + repo + "/releases/download/" + tag + "/" + file}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", &address, response.Status)
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, int64(maxBytes)+1))
	if len(data) > maxBytes {
		return nil, fmt.Errorf("%s is larger than %d MiB", &address, maxBytes>>20)
	}
	return data, err
}
