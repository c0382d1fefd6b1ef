package syntax

import "fmt"

// strictlyReserved are the words, besides the reserved ones, that a module cannot declare.
var strictlyReserved = setOf("arguments await eval implements interface let package private protected public static yield")

// enum writes an enum as an object that maps each name to its value, and each number back to its name.
func (p *parser) enum() {
	from := p.here()
	p.take("const")
	p.need("enum")
	name := p.variable()
	p.need("{")
	p.replace(from, "const "+name+" = {}; (($enum) => {")
	p.uses = append(p.uses, name)
	for value := "0"; !p.is("}"); {
		value = "$enum[" + p.enumMember(value) + "] + 1"
	}
	p.next()
	p.insert(")(" + name + ");")
}

// enumMember returns the member's name, quoted. The later members may use it as a variable.
func (p *parser) enumMember(otherwise string) (key string) {
	if p.enumMembers++; p.enumMembers > maxEnumMembers {
		p.refuse(fmt.Sprintf("the file's enums have more than %d members", maxEnumMembers))
	}
	from, declaration := p.here(), ""
	if p.isName() && !strictlyReserved[p.text] {
		declaration = "const " + p.text + " = "
	}
	if p.kind == quoted {
		key = p.next()
	} else {
		key = `"` + p.needKind(word, "a member's name") + `"`
	}
	member := "$enum[" + key + "]"
	if p.take("=") {
		p.replace(from, declaration+member+" =")
		p.assignment()
	} else {
		p.replace(from, declaration+member+" = "+otherwise)
	}
	p.insert("; if (typeof " + member + ` === "number") $enum[` + member + "] = " + key + ";")
	if !p.eraseIf(",") && !p.is("}") {
		p.expected(`"," or "}"`)
	}
	return key
}
