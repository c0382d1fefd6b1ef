package fileset

import (
	"bytes"
	"io/fs"
	"strings"
	"text/template"
)

// Render adds the files of a folder of ours. Those named *.tmpl are templates, and lose that ending.
func (s Set) Render(fsys fs.FS, folder string, funcs template.FuncMap, values any) error {
	return fs.WalkDir(fsys, folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		name, isTemplate := strings.CutSuffix(strings.TrimPrefix(path, folder+"/"), ".tmpl")
		if !isTemplate {
			s[name], err = fs.ReadFile(fsys, path)
			return err
		}
		var text bytes.Buffer
		err = template.Must(template.New(entry.Name()).Funcs(funcs).ParseFS(fsys, path)).Execute(&text, values)
		s[name] = text.Bytes()
		return err
	})
}
