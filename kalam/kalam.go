// Package kalam plays matches. A [Referee] steps a game and keeps its record;
// [Play] is the loop that asks seats for their actions; [Measure] tries an
// entry for admission; a [Shelf] lends the verified games and entries of a ladder.
package kalam
