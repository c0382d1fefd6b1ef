package repack

import (
	"maps"
	"slices"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"
)

// editSubgraphs replaces each graph that g's nodes hold with what edit makes of it.
func editSubgraphs(g message, edit func(message) message) {
	editEach(g, graphNode, func(n message) message {
		editEach(n, nodeAttr, func(a message) message {
			editEach(a, attrGraph, edit)
			return a
		})
		return n
	})
}

// names returns every name of a value in a graph and its subgraphs.
func names(g message) map[string]bool {
	used := map[string]bool{}
	for _, f := range g {
		switch {
		case f.is(graphInput):
			used[parsed(f.bytes).text(infoName)] = true
		case f.is(graphInitializer):
			used[parsed(f.bytes).text(tensorName)] = true
		case f.is(graphNode):
			n := parsed(f.bytes)
			for _, output := range n.all(nodeOutput) {
				used[string(output)] = true
			}
			for _, a := range n.all(nodeAttr) {
				maps.Copy(used, names(parsed(parsed(a).bytes(attrGraph))))
			}
		}
	}
	return used
}

// namer gives short names that a file does not use.
type namer struct {
	used   map[string]bool
	serial int
}

func (n *namer) next() string {
	for {
		name := "h" + strconv.Itoa(n.serial)
		if n.serial++; !n.used[name] {
			return name
		}
	}
}

// Rename gives a new name to what a node gives, in a file from Rewrite. It
// changes nothing if the name is taken, or if no node gives the old one.
func Rename(file []byte, old, name string) []byte {
	top := parsed(file)
	editEach(top, modelGraph, func(g message) message {
		gives := func(n []byte) bool { return parsed(n).has(nodeOutput, old) }
		if slices.ContainsFunc(g.all(graphNode), gives) && !names(g)[name] {
			rename(g, old, name)
		}
		return g
	})
	return top.encode()
}

// rename replaces a name wherever a graph has it, so also where a subgraph has one of its own.
func rename(g message, old, name string) message {
	for number, fields := range map[protowire.Number][]protowire.Number{
		graphNode: {nodeInput, nodeOutput}, graphInput: {infoName}, graphOutput: {infoName}, graphInitializer: {tensorName},
	} {
		editEach(g, number, func(m message) message {
			for i, f := range m {
				if slices.ContainsFunc(fields, f.is) && string(f.bytes) == old {
					m[i].bytes = []byte(name)
				}
			}
			return m
		})
	}
	editSubgraphs(g, func(sub message) message { return rename(sub, old, name) })
	return g
}
