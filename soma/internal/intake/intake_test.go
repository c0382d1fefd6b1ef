package intake

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newDesk(t *testing.T, change func(*Limits)) *Desk {
	limits := DefaultLimits
	change(&limits)
	return New(t.TempDir(), limits, func(int64) error { return nil })
}

// send admits an upload and writes all of it. An interrupt closes it, as its request would.
func send(t *testing.T, d *Desk, sender string, size int) (u *Upload, err error) {
	if u, err = d.Admit(t.Context(), sender, int64(size), func() { u.Close() }); err != nil {
		return nil, err
	}
	t.Cleanup(u.Close)
	_, err = u.Write(make([]byte, size))
	return u, err
}

// waits runs work in a bubble, and returns a function that says whether it is still blocked.
func waits(work func()) func() bool {
	done := make(chan struct{})
	go func() {
		work()
		close(done)
	}()
	return func() bool {
		synctest.Wait()
		select {
		case <-done:
			return false
		default:
			return true
		}
	}
}

func TestAFormIsHashedIntoAFileWithNoName(t *testing.T) {
	d, weights := newDesk(t, func(*Limits) {}), bytes.Repeat([]byte("weights "), InMemory)
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	must(0, form.WriteField("before", "one"))
	must(must(form.CreateFormFile("weights", "model.onnx")).Write(weights))
	must(0, errors.Join(form.WriteField("after", "two"), form.Close()))

	u := must(d.Admit(t.Context(), "ada", int64(body.Len()), nil))
	text, files, err := u.ReadForm(multipart.NewReader(&body, form.Boundary()))
	if err != nil || text.Encode() != "after=two&before=one" || len(files) != 1 {
		t.Fatal(text, files, err)
	}
	if files[0].Digest != fmt.Sprintf("sha256:%x", sha256.Sum256(weights)) || !bytes.Equal(must(files[0].Bytes()), weights) {
		t.Error("the file has changed on its way")
	}
	if named := must(os.ReadDir(d.dir)); len(named) > 0 || len(u.memory) > 0 {
		t.Errorf("the folder holds %v, and the memory %d bytes", named, len(u.memory))
	}
	u.Close()
	if _, err := files[0].Bytes(); !errors.Is(err, os.ErrClosed) || d.spooled != 0 || len(d.arriving) != 0 {
		t.Errorf("after closing: %v, %d bytes, %d arriving", err, d.spooled, len(d.arriving))
	}
}

func TestAFormsTextAndPartsAreBounded(t *testing.T) {
	part := func(text string) string {
		return "--b\r\nContent-Disposition: form-data; name=\"a\"\r\n\r\n" + text + "\r\n"
	}
	for _, body := range []string{strings.Repeat(part(""), maxParts+1), part(strings.Repeat(".", maxTextBytes))} {
		_, _, err := new(Upload).ReadForm(multipart.NewReader(strings.NewReader(body+"--b--\r\n"), "b"))
		if err == nil || !strings.Contains(err.Error(), "a form has at most") {
			t.Errorf("got %v", err)
		}
	}
	if _, _, err := new(Upload).ReadForm(multipart.NewReader(strings.NewReader(part("cut off")), "b")); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("a form that breaks off gives %v", err)
	}
}

func TestASenderWaitsForItsOwnUploadsAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDesk(t, func(l *Limits) { l.SpoolEach, l.UploadsEach = stride, 2 })
		first := must(send(t, d, "ada", stride))
		second := waits(func() { must(send(t, d, "ada", stride)) })
		if !second() {
			t.Fatal("a sender has passed its share of the disk")
		}
		if _, err := send(t, d, "ada", 1); !errors.Is(err, ErrTooMany) {
			t.Errorf("a third upload: %v", err)
		}
		must(send(t, d, "bob", stride))
		if first.Close(); second() {
			t.Error("the second upload still waits")
		}
	})
}

func TestOnlyASlowUploadGivesWayWhenTheSpoolIsFull(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDesk(t, func(l *Limits) { l.Spool = 3 * stride })
		whole, slow := must(send(t, d, "ada", 2*stride)), must(send(t, d, "bob", stride))
		must(0, whole.AwaitTurn(t.Context(), 0))
		if _, err := send(t, d, "cy", stride); !errors.Is(err, ErrBusy) {
			t.Errorf("with no room and nobody slow: %v", err)
		}
		time.Sleep(2 * d.limits.Slow)
		if _, err := send(t, d, "cy", stride); err != nil || !slow.CutOff() || whole.CutOff() {
			t.Errorf("%v; the slow one is cut off: %t, and the whole one: %t", err, slow.CutOff(), whole.CutOff())
		}
	})
}

func TestTurnsAreBoundedAndHeldOnlyByWholeBodies(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const large = 64 << 20
		d := newDesk(t, func(*Limits) {})
		turn := func(ctx context.Context, sender string, size int64) (*Upload, func() bool) {
			u := must(send(t, d, sender, 1))
			return u, waits(func() { _ = u.AwaitTurn(ctx, size) })
		}
		for i := range 10 {
			must(d.Admit(t.Context(), fmt.Sprint("stalled ", i), large, nil))
		}
		first, firstWaits := turn(t.Context(), "ada", large)
		if firstWaits() {
			t.Fatal("senders who have sent nothing hold the turns")
		}
		leaving, leave := context.WithCancel(t.Context())
		_, own := turn(leaving, "ada", large)
		if _, other := turn(t.Context(), "bob", large); !own() || other() {
			t.Fatal("one sender can take both turns")
		}
		leave()
		_, third := turn(t.Context(), "cy", large)
		if !third() {
			t.Fatal("three large bodies are handled at once")
		}
		if _, small := turn(t.Context(), "dee", Small); small() {
			t.Error("a small body waits behind large ones")
		}
		if own() {
			t.Error("a request that has ended still waits")
		}
		if first.Close(); third() {
			t.Error("a turn was not passed on")
		}
	})
}
