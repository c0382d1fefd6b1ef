package cartridge

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/userfile"
)

const (
	bundleSignatureFile = "bundle.sig"
	// bundlePrefix keeps a signature of one kind from passing as the other.
	bundlePrefix = "rung-bundle:"
)

// FilesDigest names the whole bundle, signed or not. It is the digest of what
// sha256sum prints for every file but the two signatures, in byte order.
func (b *Bundle) FilesDigest() string {
	var listing bytes.Buffer
	for _, name := range b.files.Names() {
		if name != bundleSignatureFile && name != b.component+".sig" {
			fmt.Fprintf(&listing, "%x  %s\n", sha256.Sum256(b.files[name]), name)
		}
	}
	return digest.Of(listing.Bytes())
}

// signed is one signature's file and the message that it covers.
type signed struct{ file, message, subject string }

func (b *Bundle) signatures() []signed {
	return []signed{
		{b.component + ".sig", b.Digest, "the component"},
		{bundleSignatureFile, bundlePrefix + b.FilesDigest(), "the bundle's files"},
	}
}

// Sign returns the bundle with <component>.sig and bundle.sig made by key, in
// place of any that it had.
func (b *Bundle) Sign(key ed25519.PrivateKey) *Bundle {
	out := *b
	out.files = maps.Clone(b.files)
	for _, s := range b.signatures() {
		out.files[s.file] = []byte(base64.StdEncoding.EncodeToString(ed25519.Sign(key, []byte(s.message))) + "\n")
	}
	return &out
}

// Verify returns a refusal unless both signatures are there and each was
// made by one of the trusted keys. With no keys, nothing passes.
func (b *Bundle) Verify(trusted []ed25519.PublicKey) error {
	for _, s := range b.signatures() {
		data, ok := b.files[s.file]
		if !ok {
			return refuse(codeSignatureMissing, "there is no %s; `rung cartridge sign` writes it", s.file)
		}
		signature, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(string(userfile.Text(data))), ""))
		if err != nil || len(signature) != ed25519.SignatureSize {
			return refuse(codeSignatureWrong, "%s is not %d bytes in base64", s.file, ed25519.SignatureSize)
		}
		madeBy := func(key ed25519.PublicKey) bool {
			return len(key) == ed25519.PublicKeySize && ed25519.Verify(key, []byte(s.message), signature)
		}
		if !slices.ContainsFunc(trusted, madeBy) {
			return refuse(codeSignatureWrong, "%s: its key is not trusted, or %s changed after signing", s.file, s.subject)
		}
	}
	return nil
}
