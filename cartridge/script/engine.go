package script

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/rung-ladder/rung/internal/digest"
)

// EngineDigest pins QuickJS: quickjs.wasm of the npm package quickjs-wasi 3.7.1.
const EngineDigest = "sha256:4dc2ff0d041a35fa89e2b08158c4fd4b625aafd134a297eb8da33a99f776ee21"

const (
	enginePackage  = "/quickjs-wasi/-/quickjs-wasi-3.7.1.tgz"
	maxEngineBytes = 16 << 20
)

// Engine returns QuickJS: the file that $RUNG_QUICKJS names, else the copy in
// Rung's cache folder, which is fetched from the user's npm registry on first use.
func Engine(ctx context.Context) ([]byte, error) {
	if name := os.Getenv("RUNG_QUICKJS"); name != "" {
		engine, err := os.ReadFile(name)
		if err == nil && digest.Of(engine) != EngineDigest {
			err = fmt.Errorf("%s is not quickjs.wasm of quickjs-wasi 3.7.1", name)
		}
		if err != nil {
			return nil, fmt.Errorf("RUNG_QUICKJS: %w", err)
		}
		return engine, nil
	}
	cache := os.Getenv("RUNG_HOME")
	if general, err := os.UserCacheDir(); cache == "" && err == nil {
		cache = filepath.Join(general, "rung")
	}
	kept := filepath.Join(cache, "quickjs", strings.TrimPrefix(EngineDigest, "sha256:")+".wasm")
	if engine, _ := os.ReadFile(kept); cache != "" && digest.Of(engine) == EngineDigest {
		return engine, nil
	}
	engine, err := fetchEngine(ctx, strings.TrimRight(registry(ctx), "/")+enginePackage)
	if err != nil {
		return nil, fmt.Errorf("fetching QuickJS: %w; without a registry, set RUNG_QUICKJS to quickjs.wasm of quickjs-wasi 3.7.1", err)
	}
	if cache == "" {
		return engine, nil
	}
	if err := os.MkdirAll(filepath.Dir(kept), 0o755); err != nil {
		return nil, err
	}
	return engine, os.WriteFile(kept, engine, 0o644) // A torn file fails its digest, and is fetched again.
}

// registry asks npm, if it is installed, since it has many places for the setting.
func registry(ctx context.Context) string {
	if set := cmp.Or(os.Getenv("npm_config_registry"), os.Getenv("NPM_CONFIG_REGISTRY")); set != "" {
		return set
	}
	answer, _ := exec.CommandContext(ctx, "npm", "config", "get", "registry").Output()
	return cmp.Or(strings.TrimSpace(string(answer)), "https://registry.npmjs.org")
}

func fetchEngine(ctx context.Context, url string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := (&http.Client{Timeout: time.Minute}).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %s", request.URL.Redacted(), response.Status)
	}
	unzipped, err := gzip.NewReader(response.Body)
	if err != nil {
		return nil, err
	}
	archive := tar.NewReader(io.LimitReader(unzipped, maxEngineBytes))
	for {
		header, err := archive.Next()
		if err != nil {
			return nil, fmt.Errorf("the package has no quickjs.wasm: %w", err)
		}
		if header.Name != "package/quickjs.wasm" {
			continue
		}
		engine, err := io.ReadAll(archive)
		if err == nil && digest.Of(engine) != EngineDigest {
			return nil, fmt.Errorf("the package's quickjs.wasm is not %s", EngineDigest)
		}
		return engine, err
	}
}
