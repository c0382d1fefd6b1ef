package postgres

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"

	embedded "github.com/fergusstrange/embedded-postgres/v2"
)

// oldestMajor is the oldest Postgres that the schema and River run on.
const oldestMajor = 14

// installPatterns are where packages put Postgres when it is not on the PATH.
var installPatterns = []string{
	"/usr/lib/postgresql/*/bin",
	"/usr/pgsql-*/bin",
	"/usr/libexec/postgresql*",
	"/opt/homebrew/opt/postgresql@*/bin",
	"/usr/local/opt/postgresql@*/bin",
	"/Applications/Postgres.app/Contents/Versions/*/bin",
}

// downloads are the releases that can be fetched, by the major version of the
// data that they open. A new cluster has none yet.
var downloads = map[string]embedded.PostgresVersion{
	"": embedded.V17, "15": embedded.V15, "16": embedded.V16, "17": embedded.V17, "18": embedded.V18,
}

// findPrograms returns the folder of a Postgres that can open the cluster.
func (c *cluster) findPrograms(ctx context.Context) (string, error) {
	need, err := c.major()
	if err != nil {
		return "", err
	}
	fits := func(major int) bool { return need == strconv.Itoa(major) || need == "" && major >= oldestMajor }
	if c.Bin != "" {
		switch major := majorOf(ctx, c.Bin); {
		case major == 0:
			return "", fmt.Errorf("%s holds no working postgres and initdb", c.Bin)
		case fits(major):
			return filepath.Abs(c.Bin)
		case need == "":
			return "", fmt.Errorf("%s is Postgres %d; Rung needs %d or later", c.Bin, major, oldestMajor)
		default:
			return "", fmt.Errorf("%s was made by Postgres %s, but %s is Postgres %d", c.Dir, need, c.Bin, major)
		}
	}
	for _, dir := range installed() {
		if fits(majorOf(ctx, dir)) {
			return dir, nil
		}
	}
	dir, err := c.download(ctx, need)
	switch {
	case err != nil && need != "":
		return "", fmt.Errorf("%s was made by Postgres %s, which is not installed; install it (%w)", c.Dir, need, err)
	case err != nil:
		return "", fmt.Errorf("no Postgres is installed and none could be downloaded; install one, or name a server with --db (%w)", err)
	}
	return dir, nil
}

// installed lists the folders that may hold Postgres: the PATH's, then the newest first.
func installed() []string {
	var dirs []string
	for _, pattern := range installPatterns {
		found, _ := filepath.Glob(pattern)
		dirs = append(dirs, found...)
	}
	if path, err := exec.LookPath("postgres"); err == nil {
		dirs = append(dirs, filepath.Dir(path))
	}
	slices.Reverse(dirs)
	return dirs
}

var versionLine = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// majorOf returns the major version of the Postgres in dir, or 0 if there is none.
func majorOf(ctx context.Context, dir string) int {
	if _, err := os.Stat(filepath.Join(dir, "initdb")); err != nil {
		return 0
	}
	out, _ := exec.CommandContext(ctx, filepath.Join(dir, "postgres"), "--version").Output()
	found := versionLine.FindSubmatch(out)
	if found == nil {
		return 0
	}
	major, _ := strconv.Atoi(string(found[1]))
	return major
}

func (c *cluster) download(ctx context.Context, major string) (string, error) {
	version, ok := downloads[major]
	if !ok {
		return "", fmt.Errorf("no download of version %s is known", major)
	}
	provider := embedded.DownloadProvider{BaseURL: c.Mirror}
	if c.user.dropped {
		provider.CacheDir = "/var/cache/rung-postgres" // root's own cache is closed to the server's user
	}
	request := embedded.BinaryRequest{Version: version, GOOS: runtime.GOOS, GOARCH: runtime.GOARCH}
	installation, err := provider.Acquire(ctx, request)
	if err != nil {
		return "", err
	}
	if c.user.dropped {
		if out, err := exec.CommandContext(ctx, "chmod", "-R", "a+rX", provider.CacheDir).CombinedOutput(); err != nil {
			return "", fmt.Errorf("chmod: %w: %s", err, out)
		}
	}
	return filepath.Join(installation.Dir, "bin"), installation.Release()
}
