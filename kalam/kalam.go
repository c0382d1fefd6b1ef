// Package kalam plays matches. A [Referee] steps a game and keeps its record;
// [Play] is the loop that asks seats for their actions; [Measure] tries an
// entry for admission.
package kalam
