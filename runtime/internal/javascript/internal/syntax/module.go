package syntax

// A binding is an item of an import or an export, with the comma after it.
type binding struct {
	start, end int
	local      string
	isType     bool
}

// bindings passes a list in braces. local is the name after "as" in an import, and the one before it in an export.
func (p *parser) bindings(importing bool) (list []binding) {
	for p.need("{"); !p.take("}"); {
		b := binding{start: p.start}
		var words []string
		for len(words) < 4 && (p.kind == word || p.kind == quoted) {
			words = append(words, p.next())
		}
		if b.isType = p.typed && len(words) > 0 && len(words)%2 == 0 && words[0] == "type"; b.isType {
			words = words[1:]
		}
		if len(words) == 0 {
			p.expected("a name")
		}
		if !p.take(",") && !p.is("}") {
			p.expected(`"," or "}"`)
		}
		if b.end, b.local = p.previousEnd, words[0]; importing {
			b.local = words[len(words)-1]
		}
		list = append(list, b)
	}
	return list
}

// moduleName passes the end of an import. It erases any attributes, since a file's name says what it holds.
func (p *parser) moduleName() Import {
	wanted := Import{offset: p.start}
	name := p.needKind(quoted, "a module's name in quotes")
	wanted.Name = name[1 : len(name)-1]
	if p.is("with", "assert") && p.peek().text == "{" {
		p.erase(func() {
			p.next()
			p.skipBrackets()
		})
	}
	p.semicolon()
	return wanted
}

// importDeclaration is true if the caller must erase it.
func (p *parser) importDeclaration() (typeOnly bool) {
	from := p.here()
	p.next()
	if p.typed && p.is("type") {
		next := p.peek()
		if typeOnly = next.text != "," && next.text != "=" && p.after(next).kind != quoted; typeOnly {
			p.next()
		}
	}
	if p.typed && p.isName() && p.peek().text == "=" { // import name = require("name")
		p.replace(from, "const")
		p.next()
		p.initializer()
		p.semicolon()
		return typeOnly
	}
	p.isModule = true
	if p.kind == quoted {
		p.imports = append(p.imports, p.moduleName())
		return false
	}
	names, wanted := p.importClause(), p.moduleName()
	for _, b := range names {
		if typeOnly || b.isType {
			p.types[b.local] = true
		}
	}
	if typeOnly {
		return true
	}
	span := edit{from.start, p.previousEnd, ";"}
	p.imported = append(p.imported, func() { p.keepUsed(span, wanted, names) })
	return false
}

// importClause gives no span to a name for the whole module, which can stay even if it is not used.
func (p *parser) importClause() (names []binding) {
	if p.isName() {
		b := binding{start: p.start, local: p.text}
		p.next()
		p.take(",")
		b.end = p.previousEnd
		names = append(names, b)
	}
	if p.take("*") {
		p.need("as")
		names = append(names, binding{local: p.needKind(word, "a name")})
	} else if p.is("{") {
		names = append(names, p.bindings(true)...)
	}
	p.need("from")
	return names
}

// keepUsed erases the imported names that TypeScript never uses as values, since
// they may be types. If that is all of them, it erases the declaration.
func (p *parser) keepUsed(declaration edit, wanted Import, names []binding) {
	used := !p.typed
	var unused []edit
	for _, b := range names {
		if !p.typed || !b.isType && p.values[b.local] {
			used = true
		} else if b.end > 0 {
			unused = append(unused, edit{b.start, b.end, " "})
		}
	}
	if used {
		p.edits, p.imports = append(p.edits, unused...), append(p.imports, wanted)
	} else {
		p.edits = append(p.edits, declaration)
	}
}

// export is true if the caller must erase it.
func (p *parser) export() (typeOnly bool) {
	from := p.here()
	p.next()
	if p.typed && p.is("=") {
		p.replace(from, "module.exports")
		p.initializer()
		p.semicolon()
		return false
	}
	p.isModule = true
	if next := p.peek().text; p.typed && p.is("type") && (next == "{" || next == "*") {
		p.next()
		p.exportList(true)
		return true
	}
	if p.is("{", "*") {
		p.exportList(false)
		return false
	}
	isDefault := p.take("default")
	found, typeOnly := p.declaration()
	if found {
		return typeOnly
	}
	if !isDefault {
		p.expected("a declaration")
	}
	first := p.token
	if p.assignment(); first.isName() && p.previousEnd == first.end { // only a name, which may be a type's
		p.uses = p.uses[:from.uses]
		p.exportOwn(binding{start: from.start, end: first.end, local: first.text})
	}
	p.semicolon()
	return false
}

// exportOwn will erase the export of a type, and count any other as a use.
func (p *parser) exportOwn(b binding) {
	p.exported = append(p.exported, func() {
		if b.isType || p.types[b.local] && !p.values[b.local] {
			p.edits = append(p.edits, edit{b.start, b.end, " "})
		} else {
			p.values[b.local] = true
		}
	})
}

func (p *parser) exportList(typeOnly bool) {
	var list []binding
	if !p.take("*") {
		list = p.bindings(false)
	} else if p.take("as") {
		p.next()
	}
	own := !p.take("from")
	if own {
		p.semicolon()
	} else {
		p.imports = append(p.imports, p.moduleName())
	}
	for _, b := range list {
		if !typeOnly && (own || b.isType) {
			p.exportOwn(b)
		}
	}
}

// importCall passes "import" or "require" in an expression, and notes the module if it is named outright.
func (p *parser) importCall() {
	keyword := p.next()
	p.isModule = p.isModule || keyword == "import" && p.is(".")
	if !p.is("(") {
		return
	}
	if name := p.peek(); name.kind == quoted && p.after(name).text == ")" {
		optional := p.functions > 0 || p.statements > 1
		p.imports = append(p.imports, Import{Name: name.text[1 : len(name.text)-1], Optional: optional, offset: name.start})
	}
}
