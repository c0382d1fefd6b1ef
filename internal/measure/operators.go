package measure

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// maxListed keeps a refusal short, whatever names a file makes up.
const maxListed = 32

// UsesOutside words each of a report's operators that is not allowed, with a
// node that uses it. It returns "" if there is none.
func UsesOutside(operators map[string]string, allowed func(op string) bool) string {
	refused := slices.DeleteFunc(slices.Sorted(maps.Keys(operators)), allowed)
	var uses []string
	for _, op := range refused[:min(len(refused), maxListed)] {
		uses = append(uses, fmt.Sprintf("node %.100q uses %.100s", operators[op], op))
	}
	if more := len(refused) - len(uses); more > 0 {
		uses = append(uses, fmt.Sprintf("and %d more operators", more))
	}
	return strings.Join(uses, ", ")
}
