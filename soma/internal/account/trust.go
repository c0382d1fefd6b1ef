package account

import (
	"context"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/blobs"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/internal/trustkey"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/web"
)

func keyID(key []byte) string {
	sum := sha256.Sum256(key)
	return hex.EncodeToString(sum[:8])
}

func describeKey(row db.TrustKey) client.TrustKey {
	return client.TrustKey{
		KeyID: keyID(row.PublicKey), PublicKey: trustkey.EncodePublic(row.PublicKey), Label: row.Label,
		AddedAt: row.AddedAt, RetiredAt: row.RetiredAt,
	}
}

func (s *Service) trustKeys(ctx context.Context, _ *route.None) (client.TrustKeyList, error) {
	rows, err := s.q.TrustKeys(ctx)
	return client.TrustKeyList{Keys: route.Each(rows, describeKey)}, err
}

// Trust adds a key that the operator has configured. One that an admin has
// retired stays retired, so that a restart does not undo a rotation.
func (s *Service) Trust(ctx context.Context, key ed25519.PublicKey, label string) error {
	return s.write(ctx, func(t txn) error {
		if added, err := t.TrustIfNew(ctx, key, oneLine(label)); added == 0 {
			return err
		}
		return t.audit(ctx, "trust_key.add", keyID(key), nil)
	})
}

func (s *Service) trustKey(ctx context.Context, in *route.JSON[client.NewTrustKey]) (client.TrustKey, error) {
	key, err := trustkey.ParsePublic("public_key", []byte(in.Body.PublicKey))
	if err != nil {
		return client.TrustKey{}, refusal.Invalid.New("invalid_key", "%v", err)
	}
	return answer(ctx, s, func(t txn) (client.TrustKey, error) {
		row, err := t.Trust(ctx, key, oneLine(in.Body.Label))
		if err == nil {
			err = t.audit(ctx, "trust_key.add", keyID(key), nil)
		}
		return describeKey(row), err
	})
}

func (s *Service) retireKey(ctx context.Context, in *struct {
	web.ByID
	Force bool `query:"force" doc:"Retire it even though cartridges depend on it. They are quarantined until they are signed again."`
}) error {
	return s.write(ctx, func(t txn) error {
		keys, err := t.LockTrustedKeys(ctx)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(keys, func(key []byte) bool { return strings.EqualFold(keyID(key), in.ID) })
		if i < 0 {
			return refusal.Unknown("trust_key")
		}
		stranded, err := t.dependents(ctx, blobs.New(s.api.DB), keys, i)
		if err != nil {
			return err
		}
		if len(stranded) > 0 && !in.Force {
			return refusal.Conflict.New("key_in_use", "no other trusted key has signed %s; sign and upload those again first, or force it",
				strings.Join(stranded, ", "))
		}
		if err := t.RetireKey(ctx, keys[i]); err != nil {
			return err
		}
		return t.audit(ctx, "trust_key.retire", keyID(keys[i]), map[string]any{"quarantined": stranded})
	})
}

// dependents names the cartridges that pass with all the keys and fail without one of them.
func (t txn) dependents(ctx context.Context, files *blobs.Store, keys [][]byte, without int) ([]string, error) {
	all := route.Each(keys, func(key []byte) ed25519.PublicKey { return key })
	rest := slices.Delete(slices.Clone(all), without, without+1)
	rows, err := t.AcceptedCartridges(ctx)
	names := []string{}
	for _, row := range rows {
		archive, err := files.In(t.tx).Get(ctx, row.ArchiveDigest)
		if errors.Is(err, blobs.ErrDamaged) {
			continue // It is in quarantine already.
		}
		if err != nil {
			return nil, err
		}
		if bundle, err := cartridge.ReadArchive(archive); err == nil && bundle.Verify(all) == nil && bundle.Verify(rest) != nil {
			names = append(names, row.Game+" "+row.EngineDigest)
		}
	}
	return names, err
}
