// Package kalam plays matches. A [Referee] steps a game and keeps its record;
// [Play] is the loop that asks seats for their actions; a [Shelf] lends verified
// games, runtimes and entries, and [Shelf.Measure] tries an entry for admission.
package kalam
