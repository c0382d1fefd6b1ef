package shelf

import (
	"crypto/ed25519"
	"fmt"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/games"
	"github.com/rung-ladder/rung/internal/digest"
)

func TestAnArchiveMustHaveItsDigestAndATrustedSignature(t *testing.T) {
	public, private, _ := ed25519.GenerateKey(nil)
	bundle, err := cartridge.Read(games.Builtins()[1].Files)
	if err != nil {
		t.Fatal(err)
	}
	archive, err := bundle.Sign(private).Archive()
	if err != nil {
		t.Fatal(err)
	}
	trusted := []ed25519.PublicKey{public}
	if _, err := Check(archive, digest.Of(archive), trusted); err != nil {
		t.Error(err)
	}
	if _, err := Check(archive, digest.Of(nil), trusted); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("under another digest: %v", err)
	}
	if _, err := Check(archive, digest.Of(archive), nil); err == nil {
		t.Error("it passed with no key")
	}
}

func TestOtherGamesAreBoundedUnlessTheyAreInUse(t *testing.T) {
	s := New(nil, nil, nil)
	lend := func(key string) (release func()) {
		_, release, _ = s.LendOther(key, func() (*cartridge.Game, error) { return nil, nil })
		return release
	}
	defer lend("in use")()
	for i := range 3 * idleOthers {
		lend(fmt.Sprint(i))()
	}
	if len(s.others) > idleOthers+2 || s.others["in use"] == nil || s.others["0"] != nil {
		t.Errorf("the shelf keeps %v", s.others)
	}
}
