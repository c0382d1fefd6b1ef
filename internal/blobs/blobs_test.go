package blobs_test

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"reflect"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/internal/blobs"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/store/storetest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func noise(size int) []byte {
	data := make([]byte, size)
	must(rand.NewChaCha8([32]byte{}).Read(data))
	return data
}

func TestWhatIsPutComesBackWholeAndInParts(t *testing.T) {
	s, ctx := blobs.New(storetest.New(t).Pool), t.Context()
	const part = 256 << 10
	for _, size := range []int{0, 1, part, part + 1, 3*part - 1} {
		data := noise(size)
		file := blobs.FileOf(data)
		if _, err := s.Get(ctx, file.Digest); !errors.Is(err, pgx.ErrNoRows) || must(s.Hold(ctx, file.Digest)) {
			t.Fatalf("%d bytes, before they are put: %v", size, err)
		}
		var senders sync.WaitGroup
		for range 3 {
			senders.Go(func() { must(0, s.PutFile(ctx, file)) })
		}
		senders.Wait()
		download := must(s.Open(ctx, file.Digest))
		if !bytes.Equal(must(s.Get(ctx, file.Digest)), data) || !bytes.Equal(must(io.ReadAll(download)), data) || download.Size != int64(size) {
			t.Errorf("%d bytes came back changed", size)
		}
	}
	for _, files := range []entry.Entry{entry.Program(noise(1)), entry.Model(noise(part), noise(1))} {
		if got := must(s.Entry(ctx, files.Listing())); !reflect.DeepEqual(got, files) {
			t.Errorf("a %s came back changed", files.Kind)
		}
	}
}

func TestADamagedFileIsRefusedUntilItIsPutAgain(t *testing.T) {
	pool, ctx, file := storetest.New(t).Pool, t.Context(), blobs.FileOf([]byte("an entry"))
	s := blobs.New(pool)
	must(0, s.PutFile(ctx, file))
	must(pool.Exec(ctx, "UPDATE artifacts SET body = 'an entrY'"))
	if body, err := s.Get(ctx, file.Digest); !errors.Is(err, blobs.ErrDamaged) || must(s.Hold(ctx, file.Digest)) {
		t.Fatalf("got %q, %v", body, err)
	}
	must(0, s.PutFile(ctx, file))
	if body := must(s.Get(ctx, file.Digest)); string(body) != "an entry" {
		t.Errorf("got %q", body)
	}
}

func TestOnlyWhatIsOldAndUnpinnedIsCollected(t *testing.T) {
	pool, ctx := storetest.New(t).Pool, t.Context()
	s := blobs.New(pool)
	var files []blobs.File
	for size := range 40 {
		files = append(files, blobs.FileOf(noise(size)))
		must(0, s.PutFile(ctx, files[size]))
	}
	const makeOld = "UPDATE artifacts SET stored_at = now() - interval '2 hours'"
	stored := func() int64 { return must(pool.Exec(ctx, "SELECT FROM artifacts")).RowsAffected() }
	must(pool.Exec(ctx, makeOld))
	must(0, s.PutFile(ctx, files[0]))
	must(s.Hold(ctx, files[1].Digest))
	must(0, s.Collect(ctx, []string{files[2].Digest}))
	for _, file := range files[:3] {
		must(s.Get(ctx, file.Digest))
	}
	if stored() != 3 {
		t.Errorf("%d files are left, want 3", stored())
	}
	must(pool.Exec(ctx, makeOld))
	if must(0, s.Collect(ctx, nil)); stored() != 0 {
		t.Errorf("with nothing pinned, %d files are left", stored())
	}
}
