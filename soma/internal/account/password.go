package account

import (
	"context"
	"fmt"
	"unicode/utf8"

	"github.com/alexedwards/argon2id"
	"golang.org/x/text/unicode/norm"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store/db"
)

const minPassword = 8

// argon holds the least that OWASP recommends. A hash carries its own
// parameters, so raising them leaves old passwords working.
var argon = argon2id.Params{Memory: 19 << 10, Iterations: 2, Parallelism: 1, SaltLength: 16, KeyLength: 32}

// hashesAtOnce bounds the memory that sign-ins take.
const hashesAtOnce = 4

func (s *Service) hash(ctx context.Context, password string) (string, error) {
	if utf8.RuneCountInString(password) < minPassword {
		return "", refusal.Invalid.New("password_too_short", "a password has at least %d characters", minPassword)
	}
	if err := s.hashing.Acquire(ctx, 1); err != nil {
		return "", err
	}
	defer s.hashing.Release(1)
	// Keyboards differ in how they compose an accented letter.
	return argon2id.CreateHash(norm.NFKC.String(password), &argon)
}

// matches takes as long with no hash as with one, so its time names no account.
func (s *Service) matches(ctx context.Context, password, hash string) (bool, error) {
	if hash == "" {
		_, err := s.hash(ctx, "no password")
		return false, err
	}
	if err := s.hashing.Acquire(ctx, 1); err != nil {
		return false, err
	}
	defer s.hashing.Release(1)
	return argon2id.ComparePasswordAndHash(norm.NFKC.String(password), hash)
}

// Guesses at one account's password are counted in Postgres, for all servers.
// One address runs out long before all do, so it cannot lock the holder out.
const (
	guessWindowMinutes = 15
	guessesPerAddress  = 10
	guessesInAll       = 100
)

func guessKeys(ctx context.Context, user db.User) []string {
	return []string{fmt.Sprint(user.ID, " ", auth.From(ctx).Network()), user.ID.String()}
}

// checkPassword reports whether password is the user's, within the limits on guesses.
func (s *Service) checkPassword(ctx context.Context, user db.User, password string) (bool, error) {
	keys := guessKeys(ctx, user)
	for i, most := range []int{guessesPerAddress, guessesInAll} {
		tries, err := s.q.CountAttempt(ctx, keys[i], guessWindowMinutes)
		if err != nil {
			return false, err
		}
		if tries.Count > most {
			return false, refusal.TooMany.Until(tries.ResetsAt, "too_many_guesses",
				"too many wrong passwords; wait, or ask an admin for a reset link")
		}
	}
	right, err := s.matches(ctx, password, user.PasswordHash)
	if !right || err != nil {
		return false, err
	}
	return true, s.q.ForgetAttempts(ctx, keys)
}

func (s *Service) limitPasswords(ctx context.Context) error {
	return s.api.Limit("passwords "+auth.From(ctx).Network(), s.api.Rates.Passwords)
}
