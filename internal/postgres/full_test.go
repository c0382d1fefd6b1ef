//go:build linux

package postgres

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// limited returns a folder of Postgres's programs that can write no file past a size.
// Their shared memory is of the kind that is no file.
func limited(t *testing.T, bin string, bytes int) string {
	dir := must(os.MkdirTemp("", "rung-limited-")) // Postgres's user may be shut out of a test's own folder.
	t.Cleanup(func() { os.RemoveAll(dir) })
	script := fmt.Sprintf("#!/bin/sh\nulimit -f %d\nexec '%s/postgres' \"$@\" -c dynamic_shared_memory_type=sysv\n", bytes/512, bin)
	must(0, errors.Join(
		os.Chmod(dir, 0o755),
		os.WriteFile(filepath.Join(dir, "postgres"), []byte(script), 0o755),
		os.Symlink(filepath.Join(bin, "initdb"), filepath.Join(dir, "initdb")),
	))
	return dir
}

// A limit on the size of files stands in for the full disk, and /dev/full for the log on it.
func TestAStartOnAFullDiskShowsPostgresError(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	config := Config{Dir: t.TempDir()}
	c := must(openCluster(ctx, Config{Dir: config.Dir, scratch: true}))
	must(0, c.initialise(ctx))
	c.close()
	must(0, os.Symlink("/dev/full", filepath.Join(config.Dir, "postgres.log")))

	startFails := func(says string) {
		t.Helper()
		server, err := Start(ctx, Config{Dir: config.Dir, Bin: limited(t, c.Bin, 64<<10)})
		if err == nil {
			server.Stop()
		}
		if err == nil || !strings.Contains(err.Error(), says) {
			t.Fatalf("got %v, want %q", err, says)
		}
	}
	startFails("the database cannot start: FATAL: could not write init file") // It runs, and refuses every connection.
	startFails("File too large")                                              // It could not stop cleanly, and now cannot recover.
	must(Start(ctx, config)).Stop()
}

func TestTheLogIsBounded(t *testing.T) {
	log := &serverLog{path: filepath.Join(t.TempDir(), "postgres.log")}
	line := []byte(strings.Repeat(".", 1<<20-1) + "\n")
	for range 2*maxLogBytes/len(line) + 3 {
		must(log.Write(line))
	}
	now, old := must(os.Stat(log.path)).Size(), must(os.Stat(log.path+".old")).Size()
	if now != 3<<20 || old != maxLogBytes || len(log.tail) != tailBytes {
		t.Errorf("%d bytes in the log, %d in the old one, %d in memory", now, old, len(log.tail))
	}
}
