//go:build linux

package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"io/fs"
	"mime/multipart"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rung-ladder/rung/internal/store/storetest"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

// uploadPadded sends a model by the API or the site, with padding as its doc string, and wants it taken.
func uploadPadded(t *testing.T, url, token string, n int, model client.Files, padding []byte) error {
	path, weights, manifest := "/v1/submissions", "weights", "manifest"
	if n%2 == 1 {
		path, weights, manifest = "/submit", "files", "files"
	}
	const docString = 6<<3 | 2
	name := fmt.Sprint("entry ", n)
	var head bytes.Buffer
	form := multipart.NewWriter(&head)
	succeed(0, form.WriteField("game", "cycles"))
	succeed(0, form.WriteField("model", name))
	succeed(succeed(form.CreateFormFile(manifest, "manifest.json")).Write(model.Manifest))
	length := binary.AppendUvarint([]byte{docString}, uint64(len(name)+len(padding)))
	succeed(succeed(form.CreateFormFile(weights, "model.onnx")).Write(slices.Concat(model.Model, length, []byte(name))))
	tail := "\r\n--" + form.Boundary() + "--\r\n"

	body := io.MultiReader(&head, bytes.NewReader(padding), strings.NewReader(tail))
	request := succeed(http.NewRequestWithContext(t.Context(), http.MethodPost, url+path, body))
	request.ContentLength = int64(head.Len() + len(padding) + len(tail))
	request.Header.Set("Content-Type", form.FormDataContentType())
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusBadRequest {
		return fmt.Errorf("%s: %s: %.2000s", path, response.Status, succeed(io.ReadAll(response.Body)))
	}
	return nil
}

// TestAFloodOfLargeUploads sends half from one account, and the rest from eight others.
func TestAFloodOfLargeUploads(t *testing.T) {
	const uploads, size, mostMemory = 32, 63 << 20, 1 << 30
	db, data, temporary, ctx := storetest.New(t), t.TempDir(), t.TempDir(), t.Context()
	t.Setenv("TMPDIR", temporary)
	up := spawn(t, "up", "--no-demo", "--workers", "2", "--db", db.URL, "--data", data, "--listen", "127.0.0.1:0")
	url := up.printed(t, "Site and API")
	admin := client.New(url, client.Options{Token: succeed(readSecret(filepath.Join(data, "admin.token")))})
	(&somatest.Ladder{DB: db, Admin: admin}).Season(t, "cycles", nil, client.Shipped{})
	var tokens []string
	for i := range 9 {
		user := client.NewUser{Credentials: client.Credentials{Handle: fmt.Sprint("sender", i), Password: somatest.Password}}
		tokens = append(tokens, succeed(client.New(url, client.Options{}).SignUp(ctx, user)).Token)
	}

	model, padding, began := somatest.Files(t, "cycles", "swerver"), bytes.Repeat([]byte{'.'}, size), time.Now()
	var senders errgroup.Group
	for n := range uploads {
		senders.Go(func() error { return uploadPadded(t, url, tokens[max(0, n-14)/2], n, model, padding) })
	}
	sent := make(chan error, 1)
	go func() { sent <- senders.Wait() }()
	db.Await(t, "every upload to be judged", func() bool {
		if health, err := admin.Health(ctx); err != nil || health.Status != "ok" {
			t.Fatalf("after %v: %+v, %v", time.Since(began), health, err)
		}
		return len(sent) > 0 && countRows(db.Pool, "versions WHERE status = 'testing'") == 0
	})
	if err := <-sent; err != nil {
		t.Fatal(err)
	}
	if admitted := countRows(db.Pool, "versions WHERE status = 'verified' AND size_bytes > $1", size); admitted != uploads {
		t.Errorf("%d entries were admitted", admitted)
	}

	process := fmt.Sprint("/proc/", up.Process.Pid)
	peakKiB := succeed(strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(succeed(os.ReadFile(process + "/status")))[1])))
	t.Logf("all were stored and admitted in %v, with at most %d MiB of memory", time.Since(began), peakKiB>>10)
	if peakKiB<<10 >= mostMemory {
		t.Errorf("the server took %d MiB", peakKiB>>10)
	}
	for _, fd := range succeed(filepath.Glob(process + "/fd/*")) {
		if target, _ := os.Readlink(fd); strings.HasPrefix(target, data) || strings.HasPrefix(target, temporary) {
			t.Errorf("%s is still open", target)
		}
	}
	left := slices.Concat(succeed(os.ReadDir(data)), succeed(os.ReadDir(temporary)))
	if left = slices.DeleteFunc(left, func(file fs.DirEntry) bool { return succeed(file.Info()).Size() < 1000 }); len(left) > 0 {
		t.Errorf("%v are left", left)
	}
}
