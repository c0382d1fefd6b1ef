package intake

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/url"
)

// A form may hold a whole folder's files, but only short text.
const (
	maxParts     = 1000
	maxTextBytes = 1 << 20
)

// A File is one of a form's, inside its [Upload].
type File struct {
	// Field is the name of the form's input, and Name that of the file.
	Field, Name string
	// Digest is "sha256:" and the hash of the bytes.
	Digest string
	*io.SectionReader
}

// Bytes reads the whole file into memory.
func (f File) Bytes() ([]byte, error) {
	data := make([]byte, f.Size())
	_, err := io.ReadFull(io.NewSectionReader(f, 0, f.Size()), data)
	return data, err
}

// ReadForm writes the files of a form to the upload, hashing them as they come, and returns its text.
func (u *Upload) ReadForm(parts *multipart.Reader) (text url.Values, files []File, err error) {
	// Text is spooled too, so that a form which never ends holds little memory.
	var fields []File
	textBytes := 0
	for {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // A form that breaks off gives an error that wraps it.
			break
		}
		if err != nil {
			return nil, nil, err
		}
		file, err := u.readPart(part)
		switch {
		case err != nil:
			return nil, nil, err
		case file.Name != "":
			files = append(files, file)
		default:
			fields, textBytes = append(fields, file), textBytes+int(file.Size())
		}
		if textBytes += len(file.Field) + len(file.Name); textBytes > maxTextBytes || len(files)+len(fields) > maxParts {
			return nil, nil, fmt.Errorf("a form has at most %d parts, and %d bytes of text", maxParts, maxTextBytes)
		}
	}
	text = url.Values{}
	for _, field := range fields {
		value, failure := field.Bytes()
		if err = errors.Join(err, failure); field.Field != "" {
			text.Add(field.Field, string(value))
		}
	}
	return text, files, err
}

func (u *Upload) readPart(part *multipart.Part) (File, error) {
	start, hash := u.size, sha256.New()
	size, err := io.Copy(io.MultiWriter(u, hash), part)
	return File{part.FormName(), part.FileName(), fmt.Sprintf("sha256:%x", hash.Sum(nil)), io.NewSectionReader(u, start, size)}, err
}
