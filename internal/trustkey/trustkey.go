// Package trustkey reads and writes the Ed25519 keys that sign cartridges, in
// the forms that OpenSSL and OpenSSH use.
package trustkey

import (
	"bytes"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/rung-ladder/rung/internal/userfile"
)

// Create makes a key and writes it to a new file that only its owner can read.
// If the file exists, the error wraps fs.ErrExist.
func Create(name string) (ed25519.PrivateKey, error) {
	_, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	_, err = file.Write(EncodePrivate(key))
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return nil, errors.Join(err, os.Remove(name))
	}
	return key, nil
}

// ReadPrivate is ParsePrivate for a file.
func ReadPrivate(name string) (ed25519.PrivateKey, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	return ParsePrivate(name, data)
}

// EncodePrivate returns PKCS #8 in PEM, as `openssl genpkey -algorithm ed25519` does.
func EncodePrivate(key ed25519.PrivateKey) []byte {
	der, _ := x509.MarshalPKCS8PrivateKey(key) // It fails only for other types of key.
	return pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})
}

// EncodePublic returns base64 of the raw 32 bytes, as a trust list holds them.
func EncodePublic(key ed25519.PublicKey) string {
	return base64.StdEncoding.EncodeToString(key)
}

// Public returns the public half of key.
func Public(key ed25519.PrivateKey) ed25519.PublicKey {
	return key.Public().(ed25519.PublicKey)
}

// ParsePrivate reads an OpenSSL or OpenSSH private key that has no passphrase.
func ParsePrivate(name string, data []byte) (ed25519.PrivateKey, error) {
	text := tidy(data)
	block, _ := pem.Decode(text)
	if block == nil || block.Type == "PUBLIC KEY" {
		if _, err := ParsePublic(name, data); err == nil {
			return nil, fmt.Errorf("%s: this is a public key; signing needs the private one", name)
		}
		return nil, fmt.Errorf("%s: not a private key in PEM; `rung keygen` makes one", name)
	}
	parsed, err := ssh.ParseRawPrivateKey(text)
	if block.Type == "ENCRYPTED PRIVATE KEY" || errors.As(err, new(*ssh.PassphraseMissingError)) {
		return nil, fmt.Errorf("%s: the key has a passphrase; give a copy without one", name)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: the key is damaged: %w", name, err)
	}
	switch key := parsed.(type) {
	case ed25519.PrivateKey:
		return key, nil
	case *ed25519.PrivateKey:
		return *key, nil
	}
	return nil, fmt.Errorf("%s: not an Ed25519 key; `rung keygen` makes one", name)
}

// ParsePublic reads a public key as base64 of its 32 bytes, as OpenSSL's PEM,
// or as OpenSSH's one line. It never echoes the text, which may be a secret.
func ParsePublic(name string, data []byte) (ed25519.PublicKey, error) {
	text := tidy(data)
	if raw, err := base64.StdEncoding.DecodeString(string(text)); err == nil && len(raw) == ed25519.PublicKeySize {
		return raw, nil
	}
	var parsed any
	if block, _ := pem.Decode(text); block != nil {
		if strings.HasSuffix(block.Type, "PRIVATE KEY") {
			return nil, fmt.Errorf("%s: this is a private key; keep it secret and give the public one", name)
		}
		parsed, _ = x509.ParsePKIXPublicKey(block.Bytes) // Reported below.
	} else if line, _, _, _, err := ssh.ParseAuthorizedKey(text); err == nil && line.Type() == ssh.KeyAlgoED25519 {
		parsed = line.(ssh.CryptoPublicKey).CryptoPublicKey()
	}
	if key, ok := parsed.(ed25519.PublicKey); ok {
		return key, nil
	}
	return nil, fmt.Errorf("%s: not an Ed25519 public key (32 bytes in base64, PEM, or an ssh-ed25519 line)", name)
}

// tidy undoes what editors and pasting do to a key: a byte-order mark, other
// line ends, indentation and blank lines.
func tidy(data []byte) []byte {
	var text []byte
	for line := range bytes.FieldsFuncSeq(userfile.Text(data), func(r rune) bool { return r == '\r' || r == '\n' }) {
		if line = bytes.TrimSpace(line); len(line) > 0 {
			text = append(append(text, line...), '\n')
		}
	}
	return text
}
