// Package lifecycle names the statuses that stored things pass through, the kinds
// whose lives differ, and the changes that are allowed.
package lifecycle

// Texts returns statuses or kinds as a query takes a list of them.
func Texts[Word ~string](words []Word) []string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = string(word)
	}
	return texts
}
