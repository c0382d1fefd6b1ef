package storage_test

import (
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rung-ladder/rung/internal/bottest"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const game = "cycles"

type table = map[string]any

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// refused takes a call's results, and returns a check of its refusal's code and a part of its detail.
func refused[T any](_ T, err error) func(t *testing.T, code, detail string) {
	return func(t *testing.T, code, detail string) {
		t.Helper()
		if refusal, ok := errors.AsType[*client.Error](err); !ok || refusal.Code != code || !strings.Contains(refusal.Detail, detail) {
			t.Fatalf("got %v, want %s: %s", err, code, detail)
		}
	}
}

// A ladder has one open season, and one competitor with her token.
type ladder struct {
	*somatest.Ladder
	t         *testing.T
	season    client.SeasonID
	ada       *client.Client
	token     string
	uploadDir string
}

// start gives a ladder with no worker unless something is shipped, which one must check.
func start(t *testing.T, shipped client.Shipped, settings table, configure func(*config.File)) ladder {
	t.Parallel()
	l := ladder{t: t, uploadDir: t.TempDir()}
	l.Ladder = somatest.Start(t, somatest.Options{Games: []string{game}, NoWorker: len(shipped.Boards) == 0, Configure: func(config *config.File) {
		if config.UploadDir = l.uploadDir; configure != nil {
			configure(config)
		}
	}})
	l.season = l.Season(t, game, settings, shipped)
	l.token = must(l.Anonymous.SignUp(t.Context(), client.NewUser{Credentials: client.Credentials{Handle: "ada", Password: somatest.Password}})).Token
	l.ada = client.New(l.URL, client.Options{Token: l.token})
	return l
}

func (l ladder) submit(user *client.Client, model string, files client.Files) (client.Version, error) {
	target := client.SubmissionTarget{Season: l.season.Slug, Model: model}
	return user.Submit(l.t.Context(), client.Submission{Game: game, SubmissionTarget: target, Files: files})
}

// verdict submits an entry of ada's, and returns it once it is on the ladder or rejected.
func (l ladder) verdict(model string, files client.Files) (v client.Version) {
	_, _ = l.submit(l.ada, model, files) // A rejection may come at once, or later.
	l.DB.Await(l.t, "a verdict on "+model, func() bool {
		v = must(l.ada.MyVersions(l.t.Context(), client.Page{})).Versions[0]
		return v.Decided()
	})
	return v
}

func (l ladder) count(query string, args ...any) (n int) {
	must(0, l.DB.Pool.QueryRow(l.t.Context(), "SELECT count(*) FROM "+query, args...).Scan(&n))
	return n
}

func (l ladder) exec(statement string, args ...any) {
	must(l.DB.Pool.Exec(l.t.Context(), statement, args...))
}

// age makes every stored file older by so much.
func (l ladder) age(by time.Duration) {
	l.exec("UPDATE artifacts SET stored_at = stored_at - $1::interval", by)
	l.exec("UPDATE holdings SET claimed_at = claimed_at - $1::interval", by)
}

func noise(seed byte, size int) []byte {
	data := make([]byte, size)
	must(rand.NewChaCha8([32]byte{seed}).Read(data))
	return data
}

// padded is a program that plays, with a custom section of noise.
func padded(seed byte, padding int) client.Files {
	section := binary.AppendUvarint([]byte{0}, uint64(1+padding))
	return client.Files{Program: slices.Concat(bottest.Bot{Answer: `["N"]`}.Wasm(), section, []byte{0}, noise(seed, padding))}
}

var (
	duel  = client.Shipped{Boards: []string{"duel-2p"}, Baselines: []string{"swerver"}}
	brief = table{"rules": table{"execution": table{"max_turns": 12}, "pairing": table{"burst": 1, "steady_cap": 0, "forfeit_strikes": 1}}}
)
