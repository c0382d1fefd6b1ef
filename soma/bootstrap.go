package soma

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"

	"github.com/rung-ladder/rung/soma/internal/web"
)

// Trust lets a key sign cartridges, unless it has been retired.
func (s *Server) Trust(ctx context.Context, key ed25519.PublicKey, label string) error {
	_, err := s.api.DB.Exec(ctx, "INSERT INTO trust_keys (public_key, label) VALUES ($1, $2) ON CONFLICT DO NOTHING", []byte(key), label)
	return err
}

// AdminToken returns previous if it is still an admin's token, and else makes one.
func (s *Server) AdminToken(ctx context.Context, previous string) (string, error) {
	if caller, err := s.api.Authenticate(ctx, previous); err != nil || caller.Admin {
		return previous, err
	}
	token := "rung_" + rand.Text()
	_, err := s.api.DB.Exec(ctx, `
		WITH admin AS (
			INSERT INTO users (handle, role) VALUES ('admin', 'admin')
			ON CONFLICT (lower(handle)) DO UPDATE SET role = users.role WHERE users.role = 'admin' RETURNING id)
		INSERT INTO credentials (hash, user_id, kind, name, scopes, expires_at)
		SELECT $1, id, 'token', 'admin.token', '{read,submit,admin}', now() + interval '1 year' FROM admin`, web.HashSecret(token))
	return token, err
}
